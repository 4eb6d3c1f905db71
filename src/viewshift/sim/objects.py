"""The state of a scene's objects. Only the expert and the scoring read it, never a policy."""

import mujoco
import numpy as np

from viewshift.common.arrays import BoolArray, FloatArray

_STILL_M_PER_S = 0.01
_FINGER_BODIES = (
    ("gripper0_leftfinger", "gripper0_finger_joint1_tip"),
    ("gripper0_rightfinger", "gripper0_finger_joint2_tip"),
)


class Objects:
    """Reads a simulator's objects and fixtures, each named by its root body."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, touching: BoolArray) -> None:
        self._model, self._data, self._touching = model, data, touching
        self._fingers = [[model.body(name).id for name in names] for names in _FINGER_BODIES]

    def position(self, body: str) -> FloatArray:
        """Return a body's origin."""
        return np.array(self._data.body(body).xpos)

    def region(self, site: str) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return a box's centre, its (3, 3) axes and its half-sides."""
        posed = self._data.site(site)
        return posed.xpos, posed.xmat.reshape(3, 3), self._model.site(site).size

    def joint(self, name: str) -> float:
        """Return the position of a slide or a hinge."""
        return float(self._data.joint(name).qpos[0])

    def touches(self, body: str, other: str) -> bool:
        """Return whether the loose object `body` touches any part of `other`."""
        return self._model.body(other).id in self._model.body_rootid[self._touched_by(body)]

    def fingers_on(self, body: str) -> int:
        """Return how many of the two fingers touch a loose object."""
        return int(self._touched_by(body)[self._fingers].any(axis=1).sum())

    def at_rest(self, body: str) -> bool:
        """Return whether a loose object has stopped moving."""
        [dof] = self._model.body(body).dofadr
        return bool(np.linalg.norm(self._data.qvel[dof : dof + 3]) < _STILL_M_PER_S)

    def place_of(self, body: str) -> slice:
        """Return where in qpos a loose object's x and y are."""
        address = self._model.jnt_qposadr[self._model.body(body).jntadr[0]]
        return slice(address, address + 2)

    def _touched_by(self, body: str) -> BoolArray:
        bodies: BoolArray = self._touching[self._model.body_treeid[self._model.body(body).id]]
        return bodies
