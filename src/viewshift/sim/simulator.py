"""LIBERO's physics and 7-d actions, without LIBERO."""

import copy
import math
import sys
from typing import Any

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.sim import kernel
from viewshift.sim.hand import GRIP_SITE, gripper_width_m
from viewshift.sim.kernel import ARM
from viewshift.sim.scene import Scene

METRES_PER_UNIT = 0.05
_RADIANS_PER_UNIT = 0.5
_NO_TURN = np.zeros((3, 3))

# By default MuJoCo writes warnings to a file in the working folder.
mujoco.set_mju_user_warning(lambda text: print(f"MuJoCo: {text}", file=sys.stderr))


class Simulator:
    """Steps a scene as robosuite does. As there, positions and contacts lag qpos by a substep."""

    def __init__(self, scene: Scene) -> None:
        self.description = scene.description
        self.model = model = copy.copy(scene.model)
        self.data = data = mujoco.MjData(model)
        self.rest_qpos = np.concatenate(
            [scene.description.rest_qpos[model.joint(i).name] for i in range(model.njnt)]
        )
        self._bind()
        data.qpos = self.rest_qpos
        mujoco.mj_kinematics(model, data)
        self._home_position, self._home_axes = self.eef_position, self._physics.eef_axes.copy()
        self.reset(self.rest_qpos)

    def _bind(self) -> None:
        """Give the compiled step the addresses of this model and data, and views into them."""
        model, data = self.model, self.data
        site = model.site(GRIP_SITE).id
        self._physics = kernel.Physics(
            model=model._address,
            data=data._address,
            qpos=data.qpos,
            qvel=data.qvel,
            ctrl=data.ctrl,
            ctrl_range=model.actuator_ctrlrange,
            bias_force=data.qfrc_bias,
            sparse_inertia=data.qM,
            joint_axes=data.xaxis,
            joint_anchors=data.xanchor,
            eef_position=data.site_xpos[site],
            eef_axes=data.site_xmat[site].reshape(3, 3),
            recent_qpos=np.zeros((2, model.nq)),
        )
        self._sleep = _sleep_state(model, data)
        self._warning_counts = data.warning.number

    def __getstate__(self) -> tuple[dict[str, Any], list[Any]]:
        """Leave out the addresses and views, through which a copy would move the original."""
        bound = "_physics", "_sleep", "_warning_counts"
        return {k: v for k, v in vars(self).items() if k not in bound}, self._own_arrays()

    def __setstate__(self, state: tuple[dict[str, Any], list[Any]]) -> None:
        vars(self).update(state[0])
        self._bind()
        for own, values in zip(self._own_arrays(), state[1], strict=True):
            own[:] = values

    def _own_arrays(self) -> list[Any]:
        sleep = self._sleep
        masks = sleep.awake_contype, sleep.awake_conaffinity
        return [*masks, sleep.asleep, sleep.bounds, sleep.frozen_qpos, self._physics.recent_qpos]

    def reset(self, qpos: FloatArray, as_libero: bool = False) -> None:
        """Start at rest in `qpos`. Nothing carries over from earlier steps.

        LIBERO's `set_init_state` does not tell the controller, which then spends its first step
        pulling the arm towards home. With `as_libero`, so does this.
        """
        mujoco.mj_resetData(self.model, self.data)
        self._sleep.asleep[:] = False
        self.model.body_contype = self._sleep.awake_contype
        self.model.body_conaffinity = self._sleep.awake_conaffinity
        self.data.qpos = qpos
        mujoco.mj_forward(self.model, self.data)
        self._physics.recent_qpos[:] = qpos
        self._stale = as_libero
        self._goals = kernel.Goals(
            position=self._home_position.copy(),
            axes=self._home_axes.copy(),
            posture=self.rest_qpos[:ARM].copy(),
            fingers=np.zeros(2),
        )

    def step(self, action: FloatArray) -> None:
        """Apply an action for 50 ms: move (3), axis-angle turn (3) and gripper (+1 closes)."""
        if action.shape != (7,) or not np.isfinite(action).all():
            raise ViewshiftError(f"an action must be 7 finite numbers, and this one is {action}")
        action = action.clip(-1, 1).astype(np.float64)
        turn = _rotation(action[3:6] * _RADIANS_PER_UNIT) if action[3:6].any() else _NO_TURN
        move_m, grip = action[:3] * METRES_PER_UNIT, float(np.sign(action[6]))
        kernel.control_step(
            self._physics, self._goals, self._sleep, move_m, turn, grip, self._stale
        )
        self._stale = False
        # MuJoCo answers a blow-up by resetting its state, which would pass for an ordinary miss.
        if self._warning_counts.any():
            cause = mujoco.mjtWarning(self._warning_counts.argmax()).name
            raise ViewshiftError(f"the simulation diverged ({cause})")
        contacts = np.array(self.data.contact.geom, np.int32, order="C").reshape(-1, 2)
        kernel.freeze_resting_trees(self._sleep, self._physics, contacts)

    def slide(self, body: str, shift_m: FloatArray) -> None:
        """Move a free body by (x, y) at once."""
        self.data.qpos[self.place_of(body)] += shift_m
        self._sleep.asleep[:] = False

    def place_of(self, body: str) -> slice:
        """Return where in qpos a free body's x and y are."""
        address = self.model.jnt_qposadr[self.model.body(body).jntadr[0]]
        return slice(address, address + 2)

    @property
    def eef_position(self) -> FloatArray:
        """Return the point between the fingertips, in the world frame."""
        return self._physics.eef_position.copy()

    @property
    def gripper_width_m(self) -> float:
        """Return the gap between the fingers."""
        return gripper_width_m(self._physics.qpos)

    @property
    def qpos(self) -> FloatArray:
        """Return a copy of all joint positions, from which a frame can be rendered."""
        return self._physics.qpos.copy()

    @property
    def observed_qpos(self) -> FloatArray:
        """Return (2, nq) states: LIBERO observes poses and frames in one, joints in the other.

        It takes its observations a substep before a step ends.
        """
        return self._physics.recent_qpos.copy()


def _rotation(axis_angle: FloatArray) -> FloatArray:
    """Return a rotation matrix with the float32 rounding that robosuite's has."""
    angle = np.linalg.norm(axis_angle)
    vector = axis_angle / angle * np.sin(angle / 2) if angle else np.zeros(3)
    quaternion = np.array([np.cos(angle / 2), *vector], dtype=np.float32)
    scale = math.sqrt(2 / float(quaternion @ quaternion))
    quaternion = (quaternion.astype(np.float64) * scale).astype(np.float32)
    q = np.outer(quaternion, quaternion)
    square = q.diagonal().astype(np.float64)
    return np.array(
        [
            [1 - square[2] - square[3], q[1, 2] - q[3, 0], q[1, 3] + q[2, 0]],
            [q[1, 2] + q[3, 0], 1 - square[1] - square[3], q[2, 3] - q[1, 0]],
            [q[1, 3] - q[2, 0], q[2, 3] + q[1, 0], 1 - square[1] - square[2]],
        ]
    )


def _sleep_state(model: mujoco.MjModel, data: mujoco.MjData) -> kernel.Sleep:
    geom_tree = model.body_treeid[model.geom_bodyid]
    collides = (model.geom_contype | model.geom_conaffinity) != 0
    joint_sizes = np.diff(model.jnt_qposadr, append=model.nq)
    return kernel.Sleep(
        asleep=np.zeros(model.ntree, bool),
        bounds=np.zeros((model.ntree, 3, 2)),
        frozen_qpos=np.zeros(model.nq),
        qpos_tree=np.repeat(model.body_treeid[model.jnt_bodyid], joint_sizes),
        dof_tree=model.dof_treeid,
        body_tree=model.body_treeid,
        geoms=np.flatnonzero(collides & (geom_tree >= 0)),
        geom_tree=geom_tree,
        geom_boxes=model.geom_aabb,
        geom_positions=data.geom_xpos,
        geom_axes=data.geom_xmat,
        warm_start=data.qacc_warmstart,
        body_contype=model.body_contype,
        body_conaffinity=model.body_conaffinity,
        awake_contype=model.body_contype.copy(),
        awake_conaffinity=model.body_conaffinity.copy(),
    )
