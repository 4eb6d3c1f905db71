"""Where an expert that may turn its hand takes hold of a bowl or a grocery."""

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.data.rim import RIM_GRASP_M
from viewshift.geometry.camera import rotation
from viewshift.sim.buffers import GRIP_SITE
from viewshift.sim.objects import box_corners, colliding_geoms
from viewshift.sim.simulator import Simulator

_UP = np.array([0, 0, 1.0])
_RIMS = {
    1: ((-0.005, 0.043, 0.03), 0),
    4: ((0, 0.04, 0.03), 75),
    6: ((0, 0.045, 0.025), 60),
    9: ((0, 0.045, 0.025), 60),
}
"""By task of libero_spatial, where clutter or reach rule out the usual grasp: another point on the
rim, and the degrees by which it and the hand turn about the bowl."""
_TURNS_DEG = sorted(range(-90, 91, 15), key=abs)
_DEPTH_M, _LOWEST_M, _WIDEST_M, _ROUND_M = 0.03, 0.009, 0.066, 0.06
_ENOUGH_M, _COST_M_PER_DEG, _APPROACH_M = 0.012, 7e-5, (0, 0.025, 0.05, 0.08)


def rim_grasp(sim: Simulator, bowl: str) -> tuple[FloatArray, float]:
    """Return a point on the rim, and the degrees by which the hand turns to lie across it there."""
    offset_m, turn_deg = _RIMS.get(sim.description.task.number, (RIM_GRASP_M, 0))
    return sim.objects.position(bowl) + rotation(_UP, turn_deg) @ offset_m, turn_deg


def top_grasp(sim: Simulator, body: str) -> tuple[FloatArray, float]:
    """Return a point below an object's top, and the least turn that clears its neighbours."""
    corners = box_corners(sim.model, sim.data, body)
    low, high = corners.min(axis=0), corners.max(axis=0)
    point = np.append((low + high)[:2] / 2, max(high[2] - _DEPTH_M, low[2] + _LOWEST_M))
    # The boxes around a can are wider than the can, at a slant.
    is_can = (high - low)[:2].min() > _ROUND_M
    clearance, best = _Clearance(sim, body), (-np.inf, 0)
    for turn_deg in _TURNS_DEG:
        cost_m = _COST_M_PER_DEG * abs(turn_deg)
        fits = is_can or np.ptp(corners @ rotation(_UP, turn_deg)[:, 1]) < _WIDEST_M
        if fits and best[0] < _ENOUGH_M - cost_m:
            best = max(best, (clearance(point, turn_deg) - cost_m, turn_deg))
    return point, best[1]


class _Clearance:
    """Moves the hand's geoms alone, in a copy of the scene."""

    def __init__(self, sim: Simulator, body: str) -> None:
        self._model, self._data = model, data = sim.model, mujoco.MjData(sim.model)
        data.qpos = sim.qpos
        mujoco.mj_kinematics(model, data)
        arm, wrist = colliding_geoms(model, "robot0_base"), model.body("robot0_link7").id
        self._hand = arm[model.geom_bodyid[arm] >= wrist]
        others = (name for name in sim.description.object_bodies if name != body)
        self._others = np.concatenate([colliding_geoms(model, name) for name in others])
        grip = data.site(GRIP_SITE)
        to_home = sim.home_axes @ grip.xmat.reshape(3, 3).T
        self._offsets = (data.geom_xpos[self._hand] - grip.xpos) @ to_home.T
        self._axes = to_home @ data.geom_xmat[self._hand].reshape(-1, 3, 3)

    def __call__(self, point: FloatArray, turn_deg: float) -> float:
        """Return how near the hand comes to any other object on its way down, up to `_ENOUGH_M`."""
        model, data, hand, others = self._model, self._data, self._hand, self._others
        turn, least_m = rotation(_UP, turn_deg), _ENOUGH_M
        data.geom_xmat[hand] = (turn @ self._axes).reshape(-1, 9)
        reach = model.geom_rbound[hand, None] + model.geom_rbound[others] + _ENOUGH_M
        for height_m in _APPROACH_M:
            data.geom_xpos[hand] = point + height_m * _UP + self._offsets @ turn.T
            gaps = np.linalg.norm(data.geom_xpos[hand, None] - data.geom_xpos[others], axis=-1)
            for i, j in np.argwhere(gaps < reach):
                gap_m = mujoco.mj_geomDistance(model, data, hand[i], others[j], _ENOUGH_M, None)
                least_m = min(least_m, gap_m)
        return least_m
