"""Where the bowl is gripped, and how far the arm can reach for it."""

RIM_GRASP_M = 0.0, -0.045, 0.025
"""From the bowl's origin to the point on its rim, in the world frame."""

CLUTTERED_GRASPS_M = {1: (-0.005, 0.043, 0.03), 4: (-0.03, 0.035, 0.04), 6: (0, 0.045, 0.025)}
"""By task: another point, where the clutter keeps the hand from that one."""

BASE_X_M = -0.66
REACH_M = 0.745
"""A grasp further from the arm's base straightens the elbow, which the controller can't undo."""
OVERSHOOT_M = 0.01
"""How far a grasp at the limit of that reach may pass it."""
