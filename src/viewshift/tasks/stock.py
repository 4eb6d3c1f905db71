"""Stock LIBERO, opened without its side effects. Nothing else imports libero or robosuite."""

import logging
import os
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.tasks.assets import asset_folder
from viewshift.tasks.catalogue import TaskId


@cache
def _import_libero() -> TemporaryDirectory[str]:
    """Import LIBERO with a throw-away config folder, which lasts as long as the process."""
    folder = TemporaryDirectory(prefix="viewshift-libero-")
    os.environ["LIBERO_CONFIG_PATH"] = folder.name
    # With a config in place LIBERO neither prompts nor writes to the home folder.
    Path(folder.name, "config.yaml").touch()
    import libero.libero as libero
    import yaml

    Path(libero.config_file).write_text(yaml.safe_dump(libero.get_default_path_dict()))
    # robosuite opens one fixed log file, which a second user of the machine can't write.
    with mock.patch("logging.FileHandler", lambda _: logging.NullHandler()):
        # Its source has a bad escape, of which Python warns unless the installer has compiled it.
        warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*robosuite")
        logging.disable(logging.WARNING)
        import libero.libero.envs  # noqa: F401

        logging.disable(logging.NOTSET)
    if hasattr(mujoco, "mjtColorSpace"):
        _keep_textures_bright()
    return folder


def _keep_textures_bright() -> None:
    """Have LIBERO's scenes look as they did when its demos were recorded.

    Since 3.3.3 MuJoCo decodes a PNG that is tagged as sRGB, which darkens the tiled floor.
    """
    from robosuite.models.tasks import ManipulationTask

    get_xml = ManipulationTask.get_xml
    linear = '<texture colorspace="linear" '
    ManipulationTask.get_xml = lambda self: get_xml(self).replace("<texture ", linear)


class StockTask:
    """One task of the installed LIBERO."""

    def __init__(self, task: TaskId) -> None:
        _import_libero()
        import libero.libero as libero
        from libero.libero import benchmark

        # LIBERO ignores the `assets` key of its own config.
        libero._assets_path_cache = str(asset_folder())
        suite = benchmark.get_benchmark_dict()[task.suite]()
        self.bddl_file: str = suite.get_task_bddl_file_path(task.number)
        self.name: str = suite.get_task(task.number).name
        self.instruction: str = suite.get_task(task.number).language
        self.stored_starts: FloatArray = suite.get_task_init_states(task.number)

    def make_env(
        self, resolution: int | None = None, cameras: Sequence[str] = ("agentview",), **options: Any
    ) -> Any:
        """Return LIBERO's environment, with `cameras` if `resolution` is given."""
        from libero.libero.envs.env_wrapper import ControlEnv

        return ControlEnv(
            bddl_file_name=self.bddl_file,
            use_camera_obs=resolution is not None,
            has_offscreen_renderer=resolution is not None,
            camera_names=list(cameras),
            camera_heights=resolution or 128,
            camera_widths=resolution or 128,
            **options,
        )

    def reset(self, env: Any, state: FloatArray, fixture_seed: int = 0) -> Any:
        """Reset `env` to a flat (time, qpos, qvel) state, with that seed's fixture poses."""
        env.seed(fixture_seed)
        # The wrapper's own reset swallows every exception and retries for ever.
        env.env.reset()
        robot = env.robots[0]
        # A soft reset keeps the last gripper command, and any reset leaves the controller with
        # readings from before the state was set.
        robot.gripper.current_action = np.zeros(1)
        robot.controller.new_update = True
        return env.set_init_state(state)
