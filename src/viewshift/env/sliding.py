"""Where objects can stand, and where one can slide to."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray, IntArray
from viewshift.common.errors import ViewshiftError
from viewshift.sim.objects import colliding_geoms
from viewshift.sim.simulator import Simulator

_TRIES = 100
_PATH_STEP_M = 0.005
_CLEARANCE_M = 0.002


def _within(
    model: mujoco.MjModel, data: mujoco.MjData, parts: IntArray, others: IntArray, gap_m: float
) -> set[int]:
    """Return those of the geoms `others` that are less than `gap_m` from one of `parts`.

    MuJoCo's own list of contacts would depend on which objects the last episode left frozen.
    """
    gaps = np.linalg.norm(data.geom_xpos[parts, None] - data.geom_xpos[others], axis=-1)
    reach = model.geom_rbound[parts, None] + model.geom_rbound[others] + gap_m
    pairs = ((parts[i], others[j]) for i, j in np.argwhere(gaps < reach))
    distance = partial(mujoco.mj_geomDistance, model, data, distmax=0.01, fromto=None)
    return {other for geom, other in pairs if distance(geom, other) < gap_m}


def objects_overlap(sim: Simulator, qpos: FloatArray) -> bool:
    """Return whether any two of the loose objects would be inside each other."""
    model, data = sim.model, mujoco.MjData(sim.model)
    data.qpos = qpos
    mujoco.mj_kinematics(model, data)
    objects = [colliding_geoms(model, body) for body in sim.description.object_bodies]
    return any(_within(model, data, *pair, gap_m=0) for pair in combinations(objects, 2))


def free_shift(
    sim: Simulator, qpos: FloatArray, body: str, draw: Callable[[], FloatArray]
) -> FloatArray:
    """Return a shift from `draw` along which `body` meets nothing, and stays on what bears it."""
    model = sim.model
    data, place = mujoco.MjData(model), sim.objects.place_of(body)
    parts = colliding_geoms(model, body)
    others = np.setdiff1d(np.flatnonzero(model.geom_contype | model.geom_conaffinity), parts)

    def near(shift: FloatArray) -> set[int]:
        """Return the geoms that the shifted object touches, or nearly."""
        data.qpos = qpos
        data.qpos[place] += shift
        mujoco.mj_kinematics(model, data)
        return _within(model, data, parts, others, _CLEARANCE_M)

    def drop_m(shift: FloatArray) -> float:
        """Return how far it is down from the middle of the shifted object."""
        start = qpos[place.start :][:3] + [*shift, 2 * _CLEARANCE_M]
        down, hit = np.array([0, 0, -1.0]), np.zeros(1, np.int32)
        return float(mujoco.mj_ray(model, data, start, down, None, 1, model.body(body).id, hit))

    bearers, borne_m = near(np.zeros(2)), drop_m(np.zeros(2)) + _CLEARANCE_M
    for _ in range(_TRIES):
        length_m = round(float(np.linalg.norm(shift := draw())), 9)
        shares = np.linspace(1, 0, int(length_m / _PATH_STEP_M) + 1, endpoint=False)
        if drop_m(shift) <= borne_m and all(near(share * shift) <= bearers for share in shares):
            return shift
    raise ViewshiftError(f"{body} can't slide {length_m:g} m without hitting something or falling")
