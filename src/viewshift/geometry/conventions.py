"""Read a camera from a position and a quaternion, or say which convention they seem to be in."""

import itertools
from collections.abc import Iterator

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.geometry.arena import Arena
from viewshift.geometry.camera import Camera, rotation
from viewshift.geometry.pose import PLACEMENT, PlacedPose
from viewshift.geometry.workspace import share_in_view

_FARTHEST_M = 5
_GLIMPSE, _FULL_VIEW = 0.25, 0.75
_CHANGE_DEG = 2
# Each maps to MuJoCo's right, up and backward axes. Ours comes first, and has no name.
_AXES = {
    "": np.eye(3),
    "OpenCV's axes (z forward, y down)": np.diag([1, -1, -1]),
    "a ROS link's axes (x forward, z up)": np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]]),
}
_ORDERS = {"": 0, "the order x, y, z, w": 1}
_DIRECTIONS = "", "the map from the world to the camera"
_ORIGINS = "", "the frame of the robot's base"


def placed_camera(values: FloatArray, arena: Arena) -> Camera:
    """Return the camera of the seven `PLACEMENT` values. One that seems misread is a ValueError."""
    for name, value in zip(PLACEMENT[:3], values, strict=False):
        if not abs(value) <= _FARTHEST_M:
            raise ValueError(f"{name} is {value:g}, and must be in metres, within ±{_FARTHEST_M}")
    if not abs(np.linalg.norm(values[3:]) - 1) < 0.01:
        raise ValueError("the quaternion's length must be 1")
    readings = _readings(values, arena)
    _, camera = next(readings)
    if (share := share_in_view(camera, arena)) >= _GLIMPSE:
        return camera
    others = [(names, other) for names, other in readings if share_in_view(other, arena) > share]
    best = max(
        others, key=lambda reading: _plausibility(reading[0], reading[1], arena), default=None
    )
    if share and not (best and share_in_view(best[1], arena) >= _FULL_VIEW):
        return camera
    fault = f"this camera {'barely sees' if share else 'does not see'} the workspace"
    rule = "Give it in the world frame, in MuJoCo's axes (−z forward, y up), with w first."
    if not best:
        raise ValueError(f"{fault}. {rule}")
    raise ValueError(f"{fault}. It would if the numbers are in {' and '.join(best[0])}. {rule}")


def placed_pose(camera: Camera, arena: Arena) -> PlacedPose:
    """Return the pose of a camera that a file places."""
    if np.abs((camera.position - arena.camera.position) @ arena.camera.axes).max() > 2:
        raise ValueError("cam_x, cam_y and cam_z must be in metres, within 2 of the stock camera")
    return PlacedPose.of(camera, arena)


def _readings(values: FloatArray, arena: Arena) -> Iterator[tuple[list[str], Camera]]:
    """Yield each camera that the values may mean, with how that reading differs from ours."""
    for names in itertools.product(_AXES, _ORDERS, _DIRECTIONS, _ORIGINS):
        axes, order, direction, origin = names
        w, *vector = np.roll(values[3:], _ORDERS[order])
        sine = np.linalg.norm(vector)
        turn = rotation(np.array(vector) / (sine or 1), np.degrees(2 * np.arctan2(sine, w)))
        position, turn = (-turn.T @ values[:3], turn.T) if direction else (values[:3], turn)
        position = position + np.array(arena.base_m) * bool(origin)
        yield list(filter(None, names)), Camera(position, turn @ _AXES[axes])


def _plausibility(names: list[str], camera: Camera, arena: Arena) -> tuple[bool, float]:
    """Prefer a full view, and then a level camera that is aimed at the table, and few changes."""
    sight = camera.position - arena.pivot
    aim = np.arccos(np.clip(camera.axes[:, 2] @ sight / np.linalg.norm(sight), -1, 1))
    roll = abs(np.arctan2(camera.axes[2, 0], camera.axes[2, 1]))
    return share_in_view(camera, arena) >= _FULL_VIEW, -np.degrees(aim + roll) - _CHANGE_DEG * len(
        names
    )
