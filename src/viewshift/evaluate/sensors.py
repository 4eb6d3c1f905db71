"""All that a policy may ask for. No object's pose is among it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.geometry.camera import Camera, transform
from viewshift.sim.hand import Hand, gripper_width_m
from viewshift.sim.kernel import ARM
from viewshift.sim.render import Renderer
from viewshift.sim.simulator import Simulator

Sensors = Mapping[str, Callable[[], Any]]
"""How to read each input. An input that nobody asks for, such as a frame, is never computed."""

NEEDS = {
    "eef_position": "nothing",
    "eef_quaternion": "nothing",
    "gripper_qpos": "nothing",
    "gripper_width": "nothing",
    "instruction": "nothing",
    "joint_positions": "nothing",
    "image": "image",
    "wrist_image": "image",
    "camera_matrix": "calibration",
    "keypoint": "calibration",
}
"""Each input, and what a policy that takes it relies on, from least to most."""


def sensors(
    sim: Simulator, renderer: Renderer | None, camera: Camera, believed: Camera, as_libero: bool
) -> Sensors:
    """Return the sensors. They show the state as our caches do, or `as_libero` does, 2 ms older."""
    hand = Hand(sim.model)

    def poses() -> FloatArray:
        return sim.observed_qpos[0] if as_libero else sim.qpos

    def joints() -> FloatArray:
        return sim.observed_qpos[1] if as_libero else sim.qpos

    def eef_position() -> FloatArray:
        return hand.position(poses()) if as_libero else sim.eef_position

    own: dict[str, Callable[[], Any]] = {
        "eef_position": eef_position,
        "eef_quaternion": lambda: hand.quaternion(poses()),
        "gripper_qpos": lambda: joints()[ARM : ARM + 2].copy(),
        "gripper_width": lambda: np.array([gripper_width_m(joints())]),
        "instruction": lambda: sim.description.instruction,
        "joint_positions": lambda: joints()[:ARM].copy(),
    }
    if not renderer:
        return own
    matrix = believed.matrix(renderer.resolution)
    return own | {
        "image": lambda: renderer.render(poses(), camera),
        "wrist_image": lambda: renderer.render(poses(), hand.camera(poses()), still=False),
        "camera_matrix": matrix.copy,
        "keypoint": lambda: transform(eef_position(), matrix),
    }
