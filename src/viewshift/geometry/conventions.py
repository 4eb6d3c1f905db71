"""Place a camera by a declared convention. If it then sees nothing, say which one would fit."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.geometry.arena import Arena
from viewshift.geometry.camera import Camera, rotation
from viewshift.geometry.lens import Lens
from viewshift.geometry.workspace import share_in_view

_GLIMPSE, _FULL_VIEW = 0.25, 0.75
_CHANGE_DEG = 2
AXES = {
    "mujoco": np.eye(3),
    "opencv": np.diag([1, -1, -1]),
    "ros_link": np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]]),
}
"""Each maps to MuJoCo's right, up and backward axes."""
_WORDS = {
    "mujoco": "MuJoCo's axes (−z forward, y up)",
    "opencv": "OpenCV's axes (z forward, y down)",
    "ros_link": "a ROS link's axes (x forward, z up)",
    "wxyz": "the order w, x, y, z",
    "xyzw": "the order x, y, z, w",
    "matrix": "the map from the camera to the world",
    "inverse_matrix": "the map from the world to the camera",
    "world": "the world frame",
    "base": "the frame of the robot's base",
}


class Convention(NamedTuple):
    """What a position and a rotation mean. The words are the keys of `_WORDS`."""

    axes: str = "mujoco"
    order: str = "wxyz"
    direction: str = "matrix"
    frame: str = "world"

    def camera(self, position: FloatArray, turn: FloatArray) -> Camera:
        """Return the camera within the `frame`. `turn` is a quaternion or a (3, 3) rotation."""
        if turn.ndim == 1:
            w, *vector = np.roll(turn, self.order == "xyzw")
            sine = np.linalg.norm(vector)
            turn = rotation(np.array(vector) / (sine or 1), np.degrees(2 * np.arctan2(sine, w)))
        if self.direction == "inverse_matrix":
            position, turn = -turn.T @ position, turn.T
        return Camera(position, turn @ AXES[self.axes])


def placed_camera(
    position: FloatArray, turn: FloatArray, declared: Convention, lens: Lens | float, arena: Arena
) -> Camera:
    """Return the camera in the world frame. One that seems misread is a ValueError."""
    readings = dict(_readings(position, turn, declared, lens, arena))
    camera = readings[()]
    if (share := share_in_view(camera, arena)) >= _GLIMPSE:
        return camera
    others = [names for names, other in readings.items() if share_in_view(other, arena) > share]
    best = max(others, key=lambda names: _plausibility(names, readings[names], arena), default=None)
    if share and not (best and share_in_view(readings[best], arena) >= _FULL_VIEW):
        return camera
    fault = f"this camera {'barely sees' if share else 'does not see'} the workspace"
    rule = f"It was read in {_WORDS[declared.frame]} and {_WORDS[declared.axes]}"
    rule += ", which `frame` and `camera_axes` declare."
    if not best:
        raise ValueError(f"{fault}. {rule}")
    raise ValueError(f"{fault}. It would if the numbers are in {' and '.join(best)}. {rule}")


def _readings(
    position: FloatArray, turn: FloatArray, declared: Convention, lens: Lens | float, arena: Arena
) -> Iterator[tuple[tuple[str, ...], Camera]]:
    """Yield each camera that the numbers may mean, after how that differs from the declared."""
    orders = ("wxyz", "xyzw") if turn.ndim == 1 else [declared.order]
    for words in itertools.product(AXES, orders, ("matrix", "inverse_matrix"), ("world", "base")):
        convention = Convention(*words)
        camera = convention.camera(position, turn)
        origin = np.array(arena.base_m) * (convention.frame == "base")
        camera = replace(camera, position=camera.position + origin)
        camera = (
            replace(camera, lens=lens) if isinstance(lens, Lens) else replace(camera, fovy_deg=lens)
        )
        yield tuple(_WORDS[word] for word in words if word not in declared), camera


def _plausibility(names: tuple[str, ...], camera: Camera, arena: Arena) -> tuple[bool, float]:
    """Prefer a full view, and then a level camera that is aimed at the table, and few changes."""
    sight = camera.position - arena.pivot
    aim = np.arccos(np.clip(camera.axes[:, 2] @ sight / np.linalg.norm(sight), -1, 1))
    roll = abs(np.arctan2(camera.axes[2, 0], camera.axes[2, 1]))
    oddness_deg = np.degrees(aim + roll) + _CHANGE_DEG * len(names)
    return share_in_view(camera, arena) >= _FULL_VIEW, -oddness_deg
