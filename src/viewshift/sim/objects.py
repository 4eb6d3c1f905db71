"""The state of a scene's objects. Only the expert and the scoring read it, never a policy."""

import itertools

import mujoco
import numpy as np

from viewshift.common.arrays import BoolArray, FloatArray, IntArray

_STILL_M_PER_S = 0.01
_FINGER_BODIES = (
    ("gripper0_leftfinger", "gripper0_finger_joint1_tip"),
    ("gripper0_rightfinger", "gripper0_finger_joint2_tip"),
)
_CORNERS = np.array(list(itertools.product([-1, 1], repeat=3)))


def address_of(model: mujoco.MjModel, body: str) -> int:
    """Return where in qpos a loose object's position begins."""
    return int(model.jnt_qposadr[model.body(body).jntadr[0]])


def colliding_geoms(model: mujoco.MjModel, body: str) -> IntArray:
    """Return the geoms with which a root body, and all that hangs on it, can touch others."""
    own = model.body_rootid[model.geom_bodyid] == model.body(body).id
    return np.flatnonzero(own & ((model.geom_contype | model.geom_conaffinity) != 0))


def box_corners(model: mujoco.MjModel, data: mujoco.MjData, body: str) -> FloatArray:
    """Return the (n, 3) corners of the boxes around those geoms, in the world frame."""
    geoms = colliding_geoms(model, body)
    boxes, axes = model.geom_aabb[geoms, None], data.geom_xmat[geoms].reshape(-1, 3, 3)
    corners = (boxes[..., :3] + _CORNERS * boxes[..., 3:]) @ axes.transpose(0, 2, 1)
    return np.array(corners + data.geom_xpos[geoms, None]).reshape(-1, 3)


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
        address = address_of(self._model, body)
        return slice(address, address + 2)

    def _touched_by(self, body: str) -> BoolArray:
        bodies: BoolArray = self._touching[self._model.body_treeid[self._model.body(body).id]]
        return bodies
