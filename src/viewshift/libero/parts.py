"""What scripts reach through the environment: its `robots`, `sim` and `env`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.env.environment import LiberoEnv, Observation
from viewshift.libero.offer import NotOffered, Part


class _Inner(Part):
    def __init__(self, env: LiberoEnv) -> None:
        vars(self)["_env"] = env

    def __setattr__(self, name: str, value: Any) -> None:
        """A setting that did nothing would give other episodes than LIBERO's, in silence."""
        if not getattr(getattr(type(self), name, None), "fset", None):
            raise NotOffered(f"a change to {self._path}.{name}")
        object.__setattr__(self, name, value)

    _env: LiberoEnv


class Controller(_Inner):
    """The arm's controller."""

    _path = "env.robots[0].controller"

    @property
    def use_delta(self) -> bool:
        return not self._env.absolute_actions

    @use_delta.setter
    def use_delta(self, relative: bool) -> None:
        self._env.absolute_actions = not relative

    @property
    def ee_pos(self) -> FloatArray:
        return self._env.sim.controller_pose[:3, 3].copy()

    @property
    def ee_ori_mat(self) -> FloatArray:
        return self._env.sim.controller_pose[:3, :3].copy()


class Robot(_Inner):
    """The Panda."""

    _path = "env.robots[0]"

    @property
    def controller(self) -> Controller:
        return Controller(self._env)


class SimState(NamedTuple):
    """robosuite's record of a state."""

    time: float
    qpos: FloatArray
    qvel: FloatArray

    def flatten(self) -> FloatArray:
        return np.concatenate([[self.time], self.qpos, self.qvel])


class Sim(_Inner):
    """The simulation, of which only the state can be read."""

    _path = "env.sim"

    def __getattr__(self, name: str) -> Any:
        advice = "To move a camera, call env.move_camera. To set a state, env.set_init_state."
        raise NotOffered(f"env.sim.{name}", advice)

    def get_state(self) -> SimState:
        data = self._env.sim.data
        return SimState(data.time, data.qpos.copy(), data.qvel.copy())


class Problem(_Inner):
    """robosuite's own environment."""

    _path = "env.env"

    def __init__(self, env: LiberoEnv, translate: Callable[[Observation], Observation]) -> None:
        vars(self).update(_env=env, _translate=translate, sim=Sim(env), robots=[Robot(env)])

    _translate: Callable[[Observation], Observation]

    def _get_observations(self) -> Observation:
        return self._translate(self._env.observe())

    def _check_success(self) -> bool:
        return all(self._env.sim.description.goal.check(self._env.sim.objects))
