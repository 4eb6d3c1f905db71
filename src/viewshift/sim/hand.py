"""Where the robot's hand and its camera are in a given state."""

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.geometry.camera import Camera
from viewshift.sim.buffers import ARM, GRIP_SITE

_WRIST_CAMERA = "robot0_eye_in_hand"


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

    def camera(self, qpos: FloatArray) -> Camera:
        """Return the wrist camera."""
        mujoco.mj_camlight(self._model, self._posed(qpos))
        view, [fovy_deg] = self._data.camera(_WRIST_CAMERA), self._model.camera(_WRIST_CAMERA).fovy
        return Camera(view.xpos.copy(), view.xmat.reshape(3, 3).copy(), fovy_deg)

    def _posed(self, qpos: FloatArray) -> mujoco.MjData:
        self._data.qpos = qpos
        mujoco.mj_kinematics(self._model, self._data)
        return self._data
