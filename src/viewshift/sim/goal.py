"""The state of the task. Only the expert and the scoring read it, never a policy."""

import math

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.sim.simulator import Simulator

CENTRED_M = 0.03
_STILL_M_PER_S = 0.01
_FINGER_BODIES = (
    ("gripper0_leftfinger", "gripper0_finger_joint1_tip"),
    ("gripper0_rightfinger", "gripper0_finger_joint2_tip"),
)


class Goal:
    """Reads the bowl and the plate out of a simulator."""

    def __init__(self, sim: Simulator) -> None:
        self._model, self._data = sim.model, sim.data
        self._bowl = sim.model.body(sim.description.bowl_body).id
        self._plate = sim.model.body(sim.description.plate_body).id
        self._fingers = [{sim.model.body(name).id for name in names} for names in _FINGER_BODIES]

    @property
    def bowl_position(self) -> FloatArray:
        """Return the bowl's origin, at the centre of its base."""
        return np.array(self._data.xpos[self._bowl])

    @property
    def plate_position(self) -> FloatArray:
        """Return the plate's origin."""
        return np.array(self._data.xpos[self._plate])

    def placed(self) -> bool:
        """Return LIBERO's `On(bowl, plate)`: above it, centred on it, and touching it."""
        x, y, z = self.bowl_position - self.plate_position
        return bool(z >= 0 and math.hypot(x, y) < CENTRED_M and self._plate in self._touching())

    def fingers_on_bowl(self) -> int:
        """Return how many of the two fingers touch the bowl."""
        touching = self._touching()
        return sum(not finger.isdisjoint(touching) for finger in self._fingers)

    def bowl_at_rest(self) -> bool:
        """Return whether the bowl has stopped moving."""
        dof = self._model.body_dofadr[self._bowl]
        return bool(np.linalg.norm(self._data.qvel[dof : dof + 3]) < _STILL_M_PER_S)

    def _touching(self) -> set[int]:
        bodies = self._model.geom_bodyid[self._data.contact.geom].reshape(-1, 2)
        return set(bodies[:, ::-1][bodies == self._bowl].tolist())
