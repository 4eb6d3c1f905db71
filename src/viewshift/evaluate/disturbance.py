"""Errors of calibration, and a bowl that moves during the approach."""

from collections.abc import Callable

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.geometry.camera import Camera, rotation
from viewshift.geometry.grid import Disturbance
from viewshift.sim.goal import Goal
from viewshift.sim.simulator import Simulator

NUDGE_DISTANCE_M = 0.15


def _direction(rng: np.random.Generator, dimensions: int) -> FloatArray:
    vector = rng.normal(size=dimensions)
    return vector / np.linalg.norm(vector)


def miscalibrated(camera: Camera, disturbance: Disturbance, rng: np.random.Generator) -> Camera:
    """Return the camera that a policy is told of: off by the full errors, in any direction."""
    shift = disturbance.calibration_error_m * _direction(rng, 3)
    turn = rotation(_direction(rng, 3), disturbance.calibration_error_deg)
    return Camera(camera.position + shift, turn @ camera.axes, camera.fovy_deg)


def nudger(
    sim: Simulator, disturbance: Disturbance, rng: np.random.Generator
) -> Callable[[], None]:
    """Return a function for each step, which slides the bowl when the gripper first comes near."""
    goal, shift = Goal(sim), disturbance.nudge_m * _direction(rng, 2)
    waiting = disturbance.nudge_m > 0

    def nudge() -> None:
        nonlocal waiting
        if waiting and np.linalg.norm(sim.eef_position - goal.bowl_position) < NUDGE_DISTANCE_M:
            sim.slide(sim.description.bowl_body, shift)
            waiting = False

    return nudge
