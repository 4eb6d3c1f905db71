"""An object that moves while the gripper approaches it."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import BadValue
from viewshift.env.environment import Info, LiberoEnv, Observation
from viewshift.env.sliding import free_shift
from viewshift.geometry.camera import random_direction

NUDGE_DISTANCE_M = 0.15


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
        self._shift = free_shift(
            self._sim,
            self._sim.qpos,
            self._body,
            lambda: self._distance_m * random_direction(rng, 2),
        )
        return result

    def step(self, action: ArrayLike) -> tuple[Observation, SupportsFloat, bool, bool, Info]:
        """Slide the object if the time has come, and then take the action."""
        sim = self._sim
        gap_m = np.linalg.norm(sim.eef_position - sim.objects.position(self._body))
        if self._shift is not None and gap_m < NUDGE_DISTANCE_M:
            sim.slide(self._body, self._shift)
            self._shift = None
        return self.env.step(action)
