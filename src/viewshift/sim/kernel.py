"""One control step, compiled: robosuite's operational-space law between MuJoCo's half-steps.

All compiled code lives here, because numba's disk cache only notices edits to the caller's file.
Matrix products are plain loops: at 7 x 7 they beat BLAS, and they give the same bits everywhere.
"""

from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding
import mujoco
import numpy as np
from numba import njit, types

from viewshift.common.arrays import BoolArray, FloatArray, IntArray

SUBSTEPS = 25
ARM = 7
"""The arm's joints come first in qpos, qvel and ctrl; the two fingers follow."""

_STIFFNESS = 150.0
_POSTURE_STIFFNESS = 10.0
_FINGER_SPEED = 0.01
# A tree wakes when a moving geom's bounding box comes this close: one substep at 5 m/s.
_WAKE_MARGIN_M = 0.01
_AT_REST = 1e-11

llvmlite.binding.load_library_permanently(
    str(next(Path(mujoco.__file__).parent.glob("libmujoco*")))
)
_mj_step1: Any = types.ExternalFunction("mj_step1", types.void(types.intp, types.intp))
_mj_step2: Any = types.ExternalFunction("mj_step2", types.void(types.intp, types.intp))


class Physics(NamedTuple):
    """Addresses of an mjModel and its mjData, and views into them."""

    model: int
    data: int
    qpos: FloatArray
    qvel: FloatArray
    ctrl: FloatArray
    ctrl_range: FloatArray
    bias_force: FloatArray
    sparse_inertia: FloatArray
    joint_axes: FloatArray
    joint_anchors: FloatArray
    eef_position: FloatArray
    eef_axes: FloatArray
    recent_qpos: FloatArray
    """(2, nq) before each of the last two substeps."""


class Goals(NamedTuple):
    """The controller's whole state."""

    position: FloatArray
    axes: FloatArray
    posture: FloatArray
    fingers: FloatArray


class Sleep(NamedTuple):
    """Which kinematic trees are frozen, and what is needed to wake them. Tree 0 is the robot."""

    asleep: BoolArray
    bounds: FloatArray
    frozen_qpos: FloatArray
    qpos_tree: IntArray
    dof_tree: IntArray
    body_tree: IntArray
    geoms: IntArray
    geom_tree: IntArray
    geom_boxes: FloatArray
    geom_positions: FloatArray
    geom_axes: FloatArray
    warm_start: FloatArray
    body_contype: IntArray
    body_conaffinity: IntArray
    awake_contype: IntArray
    awake_conaffinity: IntArray


@njit(cache=True)
def _product(a: FloatArray, b: FloatArray) -> FloatArray:
    result = np.zeros((a.shape[0], b.shape[1]))
    for i in range(a.shape[0]):
        for k in range(a.shape[1]):
            for j in range(b.shape[1]):
                result[i, j] += a[i, k] * b[k, j]
    return result


# A diverged state may be singular. MuJoCo reports that, so dividing by zero must not raise.
@njit(cache=True, error_model="numpy")
def _solve(matrix: FloatArray, right: FloatArray) -> FloatArray:
    """Return matrix⁻¹ right for a positive definite matrix, by Gauss-Jordan elimination."""
    a, x = matrix.copy(), right.copy()
    for i in range(len(a)):
        for row in range(len(a)):
            if row != i:
                factor = a[row, i] / a[i, i]
                for j in range(len(a)):
                    a[row, j] -= factor * a[i, j]
                for j in range(x.shape[1]):
                    x[row, j] -= factor * x[i, j]
    for i in range(len(a)):
        for j in range(x.shape[1]):
            x[i, j] /= a[i, i]
    return x


@njit(cache=True)
def _arm_torques(p: Physics, goals: Goals) -> FloatArray:
    """Return the (7, 1) torques of robosuite's uncoupled OSC_POSE, before gravity compensation."""
    jacobian, inertia = np.empty((6, ARM)), np.empty((ARM, ARM))
    posture = np.empty((ARM, 1))
    for joint in range(ARM):
        axis, anchor = p.joint_axes[joint], p.joint_anchors[joint]
        for i in range(3):
            j, k = (i + 1) % 3, (i + 2) % 3
            jacobian[i, joint] = axis[j] * (p.eef_position[k] - anchor[k]) - axis[k] * (
                p.eef_position[j] - anchor[j]
            )
            jacobian[3 + i, joint] = axis[i]
        # In a chain, MuJoCo stores each row of the inertia from the diagonal back to the root.
        for up in range(joint + 1):
            value = p.sparse_inertia[joint * (joint + 1) // 2 + up]
            inertia[joint, joint - up] = inertia[joint - up, joint] = value
        posture[joint] = _POSTURE_STIFFNESS * (goals.posture[joint] - p.qpos[joint])
        posture[joint, 0] -= 2 * np.sqrt(_POSTURE_STIFFNESS) * p.qvel[joint]

    pull = np.zeros((6, 1))
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        pull[i] = _STIFFNESS * (goals.position[i] - p.eef_position[i])
        for c in range(3):
            turn = p.eef_axes[j, c] * goals.axes[k, c] - p.eef_axes[k, c] * goals.axes[j, c]
            pull[3 + i, 0] += _STIFFNESS * 0.5 * turn
    for i in range(6):
        for joint in range(ARM):
            pull[i, 0] -= 2 * np.sqrt(_STIFFNESS) * jacobian[i, joint] * p.qvel[joint]

    mobility = _product(jacobian, _solve(inertia, jacobian.T))
    force, torque = _solve(mobility[:3, :3], pull[:3]), _solve(mobility[3:, 3:], pull[3:])
    # The posture term acts in the null space: its effect on the end effector is taken off.
    leak = _solve(mobility, _product(jacobian, posture))
    wrench = np.concatenate((force, torque)) - leak
    return _product(jacobian.T, wrench) + _product(inertia, posture)


@njit(cache=True)
def _geom_bounds(s: Sleep, geom: int, axis: int) -> tuple[float, float]:
    centre, reach = s.geom_positions[geom, axis], 0.0
    for k in range(3):
        centre += s.geom_axes[geom, 3 * axis + k] * s.geom_boxes[geom, k]
        reach += abs(s.geom_axes[geom, 3 * axis + k]) * s.geom_boxes[geom, 3 + k]
    return centre - reach, centre + reach


@njit(cache=True)
def _moving_trees(s: Sleep, qvel: FloatArray) -> BoolArray:
    moving = np.zeros(len(s.asleep), np.bool_)
    moving[0] = True
    for dof in range(len(qvel)):
        moving[s.dof_tree[dof]] |= abs(qvel[dof]) > _AT_REST
    return moving


@njit(cache=True)
def _wake_near_motion(s: Sleep, qvel: FloatArray) -> None:
    """Wake each tree that a moving geom is near, and let only waking trees collide."""
    moving = _moving_trees(s, qvel)
    for geom in s.geoms:
        if moving[s.geom_tree[geom]]:
            box = _geom_bounds(s, geom, 0), _geom_bounds(s, geom, 1), _geom_bounds(s, geom, 2)
            for tree in range(len(s.asleep)):
                near = s.asleep[tree]
                for i in range(3):
                    near &= box[i][0] < s.bounds[tree, i, 1] and box[i][1] > s.bounds[tree, i, 0]
                if near:
                    s.asleep[tree] = False
    for body, tree in enumerate(s.body_tree):
        frozen = tree >= 0 and s.asleep[tree]
        s.body_contype[body] = 0 if frozen else s.awake_contype[body]
        s.body_conaffinity[body] = 0 if frozen else s.awake_conaffinity[body]


@njit(cache=True)
def _hold_sleepers(s: Sleep, p: Physics) -> None:
    for i, tree in enumerate(s.qpos_tree):
        if s.asleep[tree]:
            p.qpos[i] = s.frozen_qpos[i]
    for dof, tree in enumerate(s.dof_tree):
        if s.asleep[tree]:
            p.qvel[dof] = s.warm_start[dof] = 0.0


@njit(cache=True)
def freeze_resting_trees(s: Sleep, p: Physics, contacts: IntArray) -> None:
    """Freeze each tree that is at rest and touches nothing but the static world."""
    restless = _moving_trees(s, p.qvel)
    for pair in contacts:
        first, second = s.geom_tree[pair[0]], s.geom_tree[pair[1]]
        if first >= 0 and second >= 0:
            restless[first] = restless[second] = True
    for tree in range(len(s.asleep)):
        if restless[tree] or s.asleep[tree]:
            continue
        s.asleep[tree] = True
        for axis in range(3):
            low, high = np.inf, -np.inf
            for geom in s.geoms:
                if s.geom_tree[geom] == tree:
                    bounds = _geom_bounds(s, geom, axis)
                    low, high = min(low, bounds[0]), max(high, bounds[1])
            s.bounds[tree, axis, 0] = low - _WAKE_MARGIN_M
            s.bounds[tree, axis, 1] = high + _WAKE_MARGIN_M
        for i in range(len(p.qpos)):
            if s.qpos_tree[i] == tree:
                s.frozen_qpos[i] = p.qpos[i]


@njit(cache=True)
def control_step(
    p: Physics,
    goals: Goals,
    s: Sleep,
    move_m: FloatArray,
    turn: FloatArray,
    grip: float,
    stale: bool,
) -> None:
    """Advance 50 ms. An all-zero `turn` keeps the orientation goal; `grip` is -1, 0 or 1.

    A `stale` controller keeps its goals, and for one substep believes that it is at them.
    """
    for substep in range(SUBSTEPS):
        if substep >= SUBSTEPS - 2:
            for i in range(len(p.qpos)):
                p.recent_qpos[substep - SUBSTEPS, i] = p.qpos[i]
        _wake_near_motion(s, p.qvel)
        _mj_step1(p.model, p.data)
        if substep == 0 and not stale:
            turned = _product(turn, p.eef_axes)
            for i in range(3):
                goals.position[i] = p.eef_position[i] + move_m[i]
                for j in range(3 if turn.any() else 0):
                    goals.axes[i, j] = turned[i, j]
        torques = np.zeros((ARM, 1)) if stale and substep == 0 else _arm_torques(p, goals)
        for joint in range(ARM):
            low, high = p.ctrl_range[joint, 0], p.ctrl_range[joint, 1]
            p.ctrl[joint] = min(max(torques[joint, 0] + p.bias_force[joint], low), high)
        for finger in range(2):
            command = goals.fingers[finger] + (2 * finger - 1) * _FINGER_SPEED * grip
            goals.fingers[finger] = min(max(command, -1.0), 1.0)
            low, high = p.ctrl_range[ARM + finger, 0], p.ctrl_range[ARM + finger, 1]
            p.ctrl[ARM + finger] = 0.5 * (high + low) + 0.5 * (high - low) * goals.fingers[finger]
        _mj_step2(p.model, p.data)
        _hold_sleepers(s, p)
