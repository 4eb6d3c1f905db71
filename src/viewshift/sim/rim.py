"""Where the bowl is gripped: by the expert, and in the failure rules."""

import numpy as np

RIM_GRASP_M = np.array([0.0, -0.045, 0.025])
"""From the bowl's origin to the point on its rim, in the world frame."""
