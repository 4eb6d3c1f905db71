"""Whether a camera sees the part of the table where the tasks take place."""

import numpy as np

from viewshift.geometry.camera import Camera
from viewshift.geometry.pose import TABLE_HEIGHT_M

ROBOT_BASE = np.array([-0.66, 0, 0.912])
_POINTS = np.array(
    [[x, y, TABLE_HEIGHT_M] for x in np.linspace(-0.2, 0.1, 7) for y in np.linspace(-0.2, 0.3, 11)]
)
_CENTRE = _POINTS.mean(axis=0)
# The room is where a x + b y < c for each (a, b, c), up to the walls' height.
_WALLS = np.array([[1, 0, 3], [-1, 0, 2], [0, 1, 3], [0, -1, 3], [-1, 1, 3.5], [-1, -1, 3.5]])
_WALL_HEIGHT_M = 3


def share_in_view(camera: Camera) -> float:
    """Return the share of the workspace that `camera` has in its frame, and no wall hides."""
    sight = camera.position - _CENTRE
    # The inverse of the share of the line of sight that lies within the room.
    beyond = (_WALLS[:, :2] @ sight[:2] / (_WALLS[:, 2] - _WALLS[:, :2] @ _CENTRE[:2])).max()
    if sight[2] <= 0 or beyond > 1 and _CENTRE[2] + sight[2] / beyond < _WALL_HEIGHT_M:
        return 0.0
    local = (_POINTS - camera.position) @ camera.axes
    half_widths = -local[:, 2] * np.tan(np.radians(camera.fovy_deg) / 2)
    return float((np.abs(local[:, :2]).max(axis=1) < half_widths).mean())
