"""Where the robot's hand and its camera are in a given state."""

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.geometry.camera import Camera
from viewshift.geometry.pose import Mount
from viewshift.sim.buffers import ARM, GRIP_SITE, WRIST_BODY

_WRIST_CAMERA = "robot0_eye_in_hand"
_STOCK = Mount()


def gripper_width_m(qpos: FloatArray) -> float:
    """Return the gap between the fingers."""
    return float(qpos[ARM] - qpos[ARM + 1])


class Hand:
    """Forward kinematics on a state of its own, which leaves any simulation alone."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, self._data = model, mujoco.MjData(model)

    def position(self, qpos: FloatArray) -> FloatArray:
        """Return the point between the fingertips."""
        return np.array(self._posed(qpos).site(GRIP_SITE).xpos)

    def quaternion(self, qpos: FloatArray) -> FloatArray:
        """Return the hand's (x, y, z, w), with the sign that LIBERO gives it."""
        return np.array(self._posed(qpos).body(WRIST_BODY).xquat[[1, 2, 3, 0]])

    def camera(self, qpos: FloatArray, mount: Mount = _STOCK) -> Camera:
        """Return the wrist camera."""
        mujoco.mj_camlight(self._model, self._posed(qpos))
        view = self._data.camera(_WRIST_CAMERA)
        return mount.camera(Camera(view.xpos, view.xmat.reshape(3, 3)))

    def _posed(self, qpos: FloatArray) -> mujoco.MjData:
        self._data.qpos = qpos
        mujoco.mj_kinematics(self._model, self._data)
        return self._data
