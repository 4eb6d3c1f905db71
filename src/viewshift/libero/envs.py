"""LIBERO's `OffScreenRenderEnv`, over viewshift's environment."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import BadValue
from viewshift.common.settings import flattened
from viewshift.env.environment import CameraSpec, Observation
from viewshift.env.factory import make
from viewshift.env.starts import libero_start
from viewshift.libero.observations import CAMERAS, Translator
from viewshift.libero.offer import NotOffered, Part, refuser
from viewshift.libero.parts import Problem, Robot, Sim
from viewshift.libero.utils import task_of
from viewshift.tasks.placement import Resets

__getattr__ = refuser(__name__)
_FIXED = {
    "robots": ["Panda"],
    "controller": "OSC_POSE",
    "gripper_types": "default",
    "initialization_noise": None,
    "render_collision_mesh": False,
    "render_visual_mesh": True,
    "control_freq": 20,
    "hard_reset": True,
    "camera_depths": False,
    "camera_segmentations": None,
    "renderer": "mujoco",
    "renderer_config": None,
    "use_object_obs": True,
    "reward_scale": 1.0,
}
"""LIBERO's defaults for the arguments that can't be changed here."""
_IDLE = "has_renderer", "has_offscreen_renderer", "render_camera", "render_gpu_device_id"
"""Arguments that change nothing in LIBERO's observations either."""


class OffScreenRenderEnv(Part):
    """Takes LIBERO's arguments. `camera` and `detail` are those of `viewshift.make`."""

    _path = "env"

    def __init__(
        self,
        *,
        bddl_file_name: str | os.PathLike[str],
        camera_names: str | Sequence[str] = tuple(CAMERAS),
        camera_heights: int | Sequence[int] = 128,
        camera_widths: int | Sequence[int] = 128,
        use_camera_obs: bool = True,
        horizon: int = 1000,
        ignore_done: bool = False,
        camera: CameraSpec | None = None,
        detail: str = "fast",
        **others: Any,
    ) -> None:
        for name, value in others.items():
            if name not in _IDLE and name not in _FIXED:
                raise NotOffered(f"the argument {name}")
            if name in _FIXED and flattened([value]) != flattened([_FIXED[name]]):
                raise NotOffered(f"{name}={value!r}", f"It has only {name}={_FIXED[name]!r}.")
        names = flattened([camera_names]) if use_camera_obs else []
        for name in (name for name in names if name not in CAMERAS):
            advice = f"It has {' and '.join(CAMERAS)}, which the argument `camera` moves."
            raise NotOffered(f'the camera "{name}"', advice)
        heights, widths = (set(flattened([given])) for given in (camera_heights, camera_widths))
        if len(heights) != 1 or len(widths) != 1:
            raise NotOffered("cameras of different sizes")
        self._env = env = make(
            task_of(bddl_file_name),
            cameras=["agentview", "wrist"] if names else (),
            resolution=(heights.pop(), widths.pop()),
            detail=detail,
            camera=camera,
            settle_steps=0,
            max_steps=None if ignore_done else horizon,
        )
        self._translate, self._loads = Translator(env, names), 0
        self.env = Problem(env, self._translate)
        self.language_instruction = env.sim.description.bddl_instruction
        self.move_camera = env.move_camera
        self.reset()

    @property
    def robots(self) -> list[Robot]:
        return [Robot(self._env)]

    @property
    def sim(self) -> Sim:
        return Sim(self._env)

    def seed(self, seed: int | None) -> None:
        """Seed NumPy's global generator, from which LIBERO's resets draw."""
        np.random.seed(seed)

    def reset(self) -> Observation:
        env, placement = self._env, self._env.sim.description.placement
        assert placement
        start = libero_start(env.sim, Resets(placement, np.random.mtrand._rand, self._loads))
        self._loads, self._over, env.absolute_actions = self._loads + 1, False, False
        return self._translate(env.reset(options={"start": start})[0])

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, dict[str, Any]]:
        if self._over:
            raise BadValue("executing action in terminated episode: it has reached its `horizon`")
        observation, reward, success, self._over, _ = self._env.step(action)
        return self._translate(observation), reward, success, {}

    def set_init_state(self, init_state: ArrayLike) -> Observation:
        return self._translate(self._env.set_flat_state(init_state))

    regenerate_obs_from_state = set_init_state

    def get_sim_state(self) -> FloatArray:
        return self.sim.get_state().flatten()

    def check_success(self) -> bool:
        return self.env._check_success()

    def close(self) -> None:
        self._env.close()
