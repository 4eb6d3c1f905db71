"""Errors of calibration, and a bowl that moves during the approach."""

from collections.abc import Callable
from functools import partial

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.geometry.camera import Camera, rotation
from viewshift.geometry.grid import Disturbance
from viewshift.sim.goal import Goal
from viewshift.sim.simulator import Simulator

NUDGE_DISTANCE_M = 0.15
_DIRECTIONS = 100
_PATH_STEP_M = 0.005
_CLEARANCE_M = 0.002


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
    goal, waiting = Goal(sim), disturbance.nudge_m > 0
    shift = _free_shift(sim, disturbance.nudge_m, rng) if waiting else np.zeros(2)

    def nudge() -> None:
        nonlocal waiting
        if waiting and np.linalg.norm(sim.eef_position - goal.bowl_position) < NUDGE_DISTANCE_M:
            sim.slide(sim.description.bowl_body, shift)
            waiting = False

    return nudge


def _free_shift(sim: Simulator, length_m: float, rng: np.random.Generator) -> FloatArray:
    """Return a random shift along which the bowl meets nothing, and stays on what bears it."""
    model, body = sim.model, sim.description.bowl_body
    data, place = mujoco.MjData(model), sim.place_of(body)
    collides = (model.geom_contype | model.geom_conaffinity) != 0
    own = model.body_rootid[model.geom_bodyid] == model.body(body).id
    bowl, others = np.flatnonzero(collides & own), np.flatnonzero(collides & ~own)

    def near(shift: FloatArray) -> set[int]:
        """Return the geoms that the shifted bowl touches, or nearly."""
        data.qpos = sim.qpos
        data.qpos[place] += shift
        mujoco.mj_kinematics(model, data)
        gaps = np.linalg.norm(data.geom_xpos[bowl, None] - data.geom_xpos[others], axis=-1)
        reach = model.geom_rbound[bowl, None] + model.geom_rbound[others] + _CLEARANCE_M
        pairs = ((bowl[i], others[j]) for i, j in np.argwhere(gaps < reach))
        distance = partial(mujoco.mj_geomDistance, model, data, distmax=0.01, fromto=None)
        return {other for geom, other in pairs if distance(geom, other) < _CLEARANCE_M}

    def drop_m(shift: FloatArray) -> float:
        """Return how far it is down from the middle of the shifted bowl's base."""
        start = Goal(sim).bowl_position + [*shift, 2 * _CLEARANCE_M]
        down, hit = np.array([0, 0, -1.0]), np.zeros(1, np.int32)
        return float(mujoco.mj_ray(model, data, start, down, None, 1, model.body(body).id, hit))

    bearers, borne_m = near(np.zeros(2)), drop_m(np.zeros(2)) + _CLEARANCE_M
    shares = np.linspace(1, 0, int(length_m / _PATH_STEP_M) + 1, endpoint=False)
    for _ in range(_DIRECTIONS):
        shift = length_m * _direction(rng, 2)
        if drop_m(shift) <= borne_m and all(near(share * shift) <= bearers for share in shares):
            return shift
    raise ViewshiftError(
        f"nudge_m: the bowl can't slide {length_m:g} m without hitting something or falling"
    )
