"""Where the bowl is gripped, and how far the arm can reach for it."""

from viewshift.geometry.arena import TABLETOP, Point
from viewshift.tasks.description import Description

RIM_GRASP_M = 0.0, -0.045, 0.025
"""From the bowl's origin to the point on its rim, in the world frame."""

_CLUTTERED_GRASPS_M = {1: (-0.005, 0.043, 0.03), 4: (-0.03, 0.035, 0.04), 6: (0, 0.045, 0.025)}
"""By task: another point, where the clutter keeps the hand from that one."""

BASE_X_M = TABLETOP.base_m[0]
REACH_M = 0.745
"""A grasp further from the arm's base straightens the elbow, which the controller can't undo."""
OVERSHOOT_M = 0.01
"""How far a grasp at the limit of that reach may pass it."""


def expert_grasp_m(description: Description) -> Point:
    """Return the offset from the bowl's origin at which the expert grips it in a scene."""
    cluttered = description.placement is not None
    return cluttered and _CLUTTERED_GRASPS_M.get(description.task.number) or RIM_GRASP_M
