"""All that a frame depends on."""

from typing import NamedTuple

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.tasks.description import Description


class WorldState(NamedTuple):
    """The joints, the fixtures and the burners."""

    qpos: FloatArray
    fixtures: FloatArray | None = None
    """(n, 7) positions and quaternions. None stands for the scene's own."""
    lit: tuple[bool, ...] | None = None
    """For each burner. With None, that follows from its knob."""


class Fixtures:
    """A model's fixtures. LIBERO keeps their poses in the model, and not in its state."""

    def __init__(self, model: mujoco.MjModel, description: Description) -> None:
        self._model = model
        self._bodies = [model.body(name).id for name in description.fixture_bodies]
        self._knobs = [
            (on, model.joint(on.joint).qposadr[0]) for on in description.burners.values()
        ]

    @property
    def poses(self) -> FloatArray:
        """Return (n, 7) positions and quaternions."""
        return np.hstack([self._model.body_pos[self._bodies], self._model.body_quat[self._bodies]])

    @poses.setter
    def poses(self, poses: FloatArray) -> None:
        rows = poses.reshape(-1, 7)
        self._model.body_pos[self._bodies] = rows[:, :3]
        self._model.body_quat[self._bodies] = rows[:, 3:]

    def lit(self, qpos: FloatArray) -> tuple[bool, ...]:
        """Return whether each burner's knob is turned on."""
        return tuple(on.at(qpos[address]) for on, address in self._knobs)
