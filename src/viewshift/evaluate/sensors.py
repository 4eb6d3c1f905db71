"""What a policy is given of the environment."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from viewshift.env.environment import LiberoEnv
from viewshift.env.inputs import NEEDS
from viewshift.geometry.camera import Camera, transform

Sensors = Mapping[str, Callable[[], Any]]
"""How to read each input. An input that nobody asks for, such as a frame, is never computed."""


def sensors(env: LiberoEnv, believed: Camera) -> Sensors:
    """Return each of `NEEDS`, for a policy that is told that the camera is at `believed`."""
    matrix = believed.matrix(env.sensors.resolution)

    def read(name: str) -> Any:
        return env.observe(name)[name]

    return {name: partial(read, name) for name in NEEDS} | {
        "instruction": lambda: env.instruction,
        "camera_matrix": matrix.copy,
        "keypoint": lambda: transform(read("eef_position"), matrix),
    }
