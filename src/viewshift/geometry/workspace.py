"""Whether a camera sees the part of the work surface where the tasks take place."""

from functools import cache

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.geometry.arena import Arena
from viewshift.geometry.camera import Camera
from viewshift.geometry.pose import Pose

# The room is where a x + b y < c for each (a, b, c), up to the walls' height.
_WALLS = np.array([[1, 0, 3], [-1, 0, 2], [0, 1, 3], [0, -1, 3], [-1, 1, 3.5], [-1, -1, 3.5]])
_WALL_HEIGHT_M = 3
_CLEARANCE_M = 0.02


@cache
def _points(arena: Arena) -> tuple[FloatArray, FloatArray]:
    """Return (n, 3) points all over the workspace, and their centre."""
    xs, ys = arena.centre_x_m + np.linspace(-0.2, 0.1, 7), np.linspace(-0.2, 0.3, 11)
    points = np.array([[x, y, arena.surface_m] for x in xs for y in ys])
    return points, points.mean(axis=0)


def share_in_view(camera: Camera, arena: Arena) -> float:
    """Return the share of the workspace that `camera` has in its frame, and no wall hides."""
    (points, centre), walls = _points(arena), _WALLS[:4] if arena.square else _WALLS
    sight = camera.position - centre
    # The inverse of the share of the line of sight that lies within the room.
    beyond = (walls[:, :2] @ sight[:2] / (walls[:, 2] - walls[:, :2] @ centre[:2])).max()
    if sight[2] <= 0 or beyond > 1 and centre[2] + sight[2] / beyond < _WALL_HEIGHT_M:
        return 0.0
    size = np.array([camera.lens.width, camera.lens.height] if camera.lens else [1, 1])
    local = (points - camera.position) @ camera.axes * [1, -1, -1]
    # Homogeneous pixels from the frame's middle, so that a point behind the camera is outside.
    pixels = local @ camera.intrinsics((size[1], size[0])).T
    offsets = pixels[:, :2] - pixels[:, 2:] * (size - 1) / 2
    return float((np.abs(offsets) < pixels[:, 2:] * size / 2).all(axis=1).mean())


def sunken(pose: Pose, arena: Arena) -> str | None:
    """Return a refusal if the camera at `pose` is not above the work surface."""
    if (height_m := pose.camera(arena).position[2]) >= arena.surface_m + _CLEARANCE_M:
        return None
    surface = "table" if arena.surface_m else "floor"
    return (
        f"camera {pose.name} is inside or below the {surface}: "
        f"its height is {height_m:.2f} m and the {surface}'s {arena.surface_m:.2f} m"
    )


def useless(pose: Pose, arena: Arena) -> str | None:
    """Return a refusal if the camera at `pose` shows nothing of a task in `arena`."""
    blind = not share_in_view(pose.camera(arena), arena)
    return sunken(pose, arena) or blind * f"camera {pose.name} does not see the workspace" or None
