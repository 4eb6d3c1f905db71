"""An object that moves while the gripper approaches it."""

from functools import partial
from typing import Any, SupportsFloat

import gymnasium
import mujoco
import numpy as np
from numpy.typing import ArrayLike

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import BadValue, ViewshiftError
from viewshift.env.environment import Info, LiberoEnv, Observation
from viewshift.geometry.camera import random_direction
from viewshift.sim.simulator import Simulator

NUDGE_DISTANCE_M = 0.15
_DIRECTIONS = 100
_PATH_STEP_M = 0.005
_CLEARANCE_M = 0.002


class Nudge(gymnasium.Wrapper[Observation, ArrayLike, Observation, ArrayLike]):
    """Slides the goal's object when the gripper first comes within 15 cm of it.

    The direction is drawn at each reset, among those in which it hits nothing and does not fall.

    Args:
        env: An environment from `viewshift.make`, whose goal is to move one object.
        distance_m: How far the object slides.
        rng: The source of directions. By default that is the environment's seeded generator.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        distance_m: float,
        rng: np.random.Generator | None = None,
    ) -> None:
        super().__init__(env)
        assert isinstance(env.unwrapped, LiberoEnv)
        self._sim, self._distance_m, self._rng = env.unwrapped.sim, distance_m, rng
        if not (body := self._sim.description.goal.carried):
            task = env.unwrapped.task
            raise BadValue(f"nothing can be nudged in {task}, whose goal is not to move one object")
        if not 0 <= distance_m <= 1:
            raise BadValue(f"distance_m must be from 0 to 1, and is {distance_m}")
        self._body = body
        self._shift: FloatArray | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Begin an episode, and choose its direction."""
        result = self.env.reset(seed=seed, options=options)
        rng = self._rng or self.np_random
        self._shift = _free_shift(self._sim, self._body, self._distance_m, rng)
        return result

    def step(self, action: ArrayLike) -> tuple[Observation, SupportsFloat, bool, bool, Info]:
        """Slide the object if the time has come, and then take the action."""
        sim = self._sim
        gap_m = np.linalg.norm(sim.eef_position - sim.objects.position(self._body))
        if self._shift is not None and gap_m < NUDGE_DISTANCE_M:
            sim.slide(self._body, self._shift)
            self._shift = None
        return self.env.step(action)


def _free_shift(sim: Simulator, body: str, length_m: float, rng: np.random.Generator) -> FloatArray:
    """Return a random shift along which `body` meets nothing, and stays on what bears it."""
    model = sim.model
    data, place = mujoco.MjData(model), sim.objects.place_of(body)
    collides = (model.geom_contype | model.geom_conaffinity) != 0
    own = model.body_rootid[model.geom_bodyid] == model.body(body).id
    parts, others = np.flatnonzero(collides & own), np.flatnonzero(collides & ~own)

    def near(shift: FloatArray) -> set[int]:
        """Return the geoms that the shifted object touches, or nearly."""
        data.qpos = sim.qpos
        data.qpos[place] += shift
        mujoco.mj_kinematics(model, data)
        gaps = np.linalg.norm(data.geom_xpos[parts, None] - data.geom_xpos[others], axis=-1)
        reach = model.geom_rbound[parts, None] + model.geom_rbound[others] + _CLEARANCE_M
        pairs = ((parts[i], others[j]) for i, j in np.argwhere(gaps < reach))
        distance = partial(mujoco.mj_geomDistance, model, data, distmax=0.01, fromto=None)
        return {other for geom, other in pairs if distance(geom, other) < _CLEARANCE_M}

    def drop_m(shift: FloatArray) -> float:
        """Return how far it is down from the middle of the shifted object."""
        start = sim.objects.position(body) + [*shift, 2 * _CLEARANCE_M]
        down, hit = np.array([0, 0, -1.0]), np.zeros(1, np.int32)
        return float(mujoco.mj_ray(model, data, start, down, None, 1, model.body(body).id, hit))

    bearers, borne_m = near(np.zeros(2)), drop_m(np.zeros(2)) + _CLEARANCE_M
    shares = np.linspace(1, 0, int(length_m / _PATH_STEP_M) + 1, endpoint=False)
    for _ in range(_DIRECTIONS):
        shift = length_m * random_direction(rng, 2)
        if drop_m(shift) <= borne_m and all(near(share * shift) <= bearers for share in shares):
            return shift
    raise ViewshiftError(
        f"the nudged object can't slide {length_m:g} m without hitting something or falling"
    )
