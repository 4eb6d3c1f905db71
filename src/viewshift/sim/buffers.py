"""The arrays that the compiled step works on: views into MuJoCo's, and some of our own."""

from typing import NamedTuple

import mujoco
import numpy as np

from viewshift.common.arrays import BoolArray, FloatArray, IntArray

ARM, ROBOT = 7, 9
"""The arm's joints come first in qpos, qvel and ctrl; the two fingers follow."""
GRIP_SITE = "gripper0_grip_site"
WRIST_BODY = "robot0_right_hand"


class Physics(NamedTuple):
    """Addresses of an mjModel and its mjData, and views into them."""

    model: int
    data: int
    qpos: FloatArray
    qvel: FloatArray
    warm_start: FloatArray
    ctrl: FloatArray
    ctrl_range: FloatArray
    bias_force: FloatArray
    smooth_force: FloatArray
    smooth_acceleration: FloatArray
    eef_position: FloatArray
    wrist_quaternion: FloatArray
    posed_qpos: FloatArray
    """The qpos that the bodies' positions are of. After a step it lags by a substep."""


class Arm(NamedTuple):
    """What the controller reads."""

    qpos: FloatArray
    qvel: FloatArray
    sparse_inertia: FloatArray
    joint_axes: FloatArray
    joint_anchors: FloatArray
    eef_position: FloatArray
    eef_axes: FloatArray


class Goals(NamedTuple):
    """The controller's whole state."""

    position: FloatArray
    axes: FloatArray
    posture: FloatArray
    fingers: FloatArray


class Trees(NamedTuple):
    """The kinematic trees: the robot, which is tree 0, and each object, drawer, door or knob."""

    loose: BoolArray
    speeds: FloatArray
    qpos_tree: IntArray
    dof_tree: IntArray
    body_tree: IntArray
    geoms: IntArray
    """Those that move and collide."""
    geom_tree: IntArray
    geom_body: IntArray
    """-1 for a geom whose contacts LIBERO's predicates ignore."""
    geom_boxes: FloatArray
    geom_positions: FloatArray
    geom_axes: FloatArray
    body_contype: IntArray
    body_conaffinity: IntArray
    awake_contype: IntArray
    awake_conaffinity: IntArray
    body_mass: FloatArray
    true_mass: FloatArray


class Sleep(NamedTuple):
    """Which trees are frozen, and what must be known of them meanwhile."""

    group: IntArray
    """0 for a tree that is awake. Trees that touch freeze and wake together, under one number."""
    calm_steps: IntArray
    bounds: FloatArray
    cost: FloatArray
    """What the solver saves by holding the tree up, against letting it fall."""
    frozen_qpos: FloatArray
    touching: BoolArray
    """(trees, bodies), for waking trees too."""


class Seen(NamedTuple):
    """LIBERO's latest readings, and the clock that times them."""

    clock: FloatArray
    taken: BoolArray
    qpos: FloatArray
    """The state that the cameras and the hand's pose show."""
    joints: FloatArray
    """(2, 9) positions and velocities, a substep later."""
    eef_position: FloatArray
    eef_quaternion: FloatArray


def physics(model: mujoco.MjModel, data: mujoco.MjData) -> Physics:
    """Return the views into `model` and `data`, which must outlive them."""
    return Physics(
        model=model._address,
        data=data._address,
        qpos=data.qpos,
        qvel=data.qvel,
        warm_start=data.qacc_warmstart,
        ctrl=data.ctrl,
        ctrl_range=model.actuator_ctrlrange,
        bias_force=data.qfrc_bias,
        smooth_force=data.qfrc_smooth,
        smooth_acceleration=data.qacc_smooth,
        eef_position=data.site(GRIP_SITE).xpos,
        wrist_quaternion=data.body(WRIST_BODY).xquat,
        posed_qpos=np.zeros(model.nq),
    )


def arm(data: mujoco.MjData) -> Arm:
    """Return the controller's views into `data`."""
    grip = data.site(GRIP_SITE)
    axes = grip.xmat.reshape(3, 3)
    return Arm(data.qpos, data.qvel, data.qM, data.xaxis, data.xanchor, grip.xpos, axes)


def trees(model: mujoco.MjModel, data: mujoco.MjData) -> Trees:
    """Return the trees of a model in which nothing is frozen yet."""
    geom_tree = model.body_treeid[model.geom_bodyid]
    collides = (model.geom_contype | model.geom_conaffinity) != 0
    joint_tree = model.body_treeid[model.jnt_bodyid]
    free = model.jnt_type == mujoco.mjtJoint.mjJNT_FREE
    return Trees(
        loose=np.isin(np.arange(model.ntree), joint_tree[free]),
        speeds=np.zeros(model.ntree),
        qpos_tree=np.repeat(joint_tree, np.diff(model.jnt_qposadr, append=model.nq)),
        dof_tree=model.dof_treeid,
        body_tree=model.body_treeid,
        geoms=np.flatnonzero(collides & (geom_tree >= 0)),
        geom_tree=geom_tree,
        geom_body=np.where(model.geom_group == 0, model.geom_bodyid, -1),
        geom_boxes=model.geom_aabb,
        geom_positions=data.geom_xpos,
        geom_axes=data.geom_xmat,
        body_contype=model.body_contype,
        body_conaffinity=model.body_conaffinity,
        awake_contype=model.body_contype.copy(),
        awake_conaffinity=model.body_conaffinity.copy(),
        body_mass=model.body_mass,
        true_mass=model.body_mass.copy(),
    )


def own_arrays(model: mujoco.MjModel) -> tuple[Goals, Sleep, Seen]:
    """Return the state that MuJoCo does not hold, all zero."""
    count, zeros = model.ntree, np.zeros
    touching, (group, calm_steps) = zeros((count, model.nbody), bool), zeros((2, count), int)
    return (
        Goals(zeros(3), zeros((3, 3)), zeros(ARM), zeros(2)),
        Sleep(group, calm_steps, zeros((count, 3, 2)), zeros(count), zeros(model.nq), touching),
        Seen(zeros(1), zeros(1, bool), zeros(model.nq), zeros((2, ROBOT)), zeros(3), zeros(4)),
    )
