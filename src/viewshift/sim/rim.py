"""Where the bowl is gripped, and how far the arm can reach for it."""

import numpy as np

RIM_GRASP_M = np.array([0.0, -0.045, 0.025])
"""From the bowl's origin to the point on its rim, in the world frame."""

BASE_X_M = -0.66
REACH_M = 0.745
"""A grasp further from the arm's base straightens the elbow, which the controller can't undo."""
