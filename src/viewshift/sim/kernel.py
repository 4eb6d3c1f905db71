"""One control step, compiled: robosuite's operational-space law between MuJoCo's stages.

All compiled code lives here, because numba's disk cache only notices edits to the caller's file.
Matrix products are plain loops: at 7 x 7 they beat BLAS, and they give the same bits everywhere.
"""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import mujoco
import numpy as np
from numba import njit, types

from viewshift.common.arrays import FloatArray, IntArray
from viewshift.sim.buffers import ARM, ROBOT, Arm, Goals, Physics, Seen, Sleep, Trees

F = TypeVar("F", bound=Callable[..., Any])
SUBSTEPS = 25
SUBSTEP_S, STEP_S = 0.002, 0.05

_STIFFNESS = 150.0
_POSTURE_STIFFNESS = 10.0
_FINGER_SPEED = 0.01
# A tree wakes when a moving geom's bounding box may come this close in the next substep.
_WAKE_MARGIN_M = 0.002
# No geom is further than this from a joint that moves it.
_LEVER_M = 1.5
_AT_REST = 1e-11
# The solver leaves some resting objects creeping. They freeze once that has lasted.
_CREEP, _CREEP_STEPS = 1e-10, 3

_LIBRARY = str(next(Path(mujoco.__file__).parent.glob("libmujoco*")))
llvmlite.binding.load_library_permanently(_LIBRARY)
TIMER = np.ctypeslib.as_array((ctypes.c_size_t * 1).in_dll(ctypes.CDLL(_LIBRARY), "mjcb_time"))
"""The address of the clock with which MuJoCo times its stages. That costs 3% of a step."""


def _bare(function: F) -> F:
    """Compile with no counting of references, so a call does not pay for each array it is given."""
    return cast(F, njit(cache=True, _nrt=False)(function))  # type: ignore[call-overload]


def _stage(name: str) -> Any:
    return types.ExternalFunction(name, types.void(types.intp, types.intp))


# These are mj_step, for a model with no sensors.
_mj_check_qpos, _mj_check_qvel = _stage("mj_checkPos"), _stage("mj_checkVel")
_mj_position, _mj_velocity = _stage("mj_fwdPosition"), _stage("mj_fwdVelocity")
_mj_actuation, _mj_acceleration = _stage("mj_fwdActuation"), _stage("mj_fwdAcceleration")
_mj_constraint, _mj_check_qacc = _stage("mj_fwdConstraint"), _stage("mj_checkAcc")
_mj_euler = _stage("mj_Euler")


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
def arm_torques(p: Arm, goals: Goals) -> FloatArray:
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
def aim(p: Arm, goals: Goals, move_m: FloatArray, turn: FloatArray) -> None:
    """Set the controller's goals relative to the hand. An all-zero `turn` keeps the orientation."""
    turned = _product(turn, p.eef_axes)
    for i in range(3):
        goals.position[i] = p.eef_position[i] + move_m[i]
        for j in range(3 if turn.any() else 0):
            goals.axes[i, j] = turned[i, j]


@_bare
def _drive(p: Physics, goals: Goals, torques: FloatArray, grip: float) -> None:
    for joint in range(ARM):
        low, high = p.ctrl_range[joint, 0], p.ctrl_range[joint, 1]
        p.ctrl[joint] = min(max(torques[joint, 0] + p.bias_force[joint], low), high)
    for finger in range(2):
        command = goals.fingers[finger] + (2 * finger - 1) * _FINGER_SPEED * grip
        goals.fingers[finger] = min(max(command, -1.0), 1.0)
        low, high = p.ctrl_range[ARM + finger, 0], p.ctrl_range[ARM + finger, 1]
        p.ctrl[ARM + finger] = 0.5 * (high + low) + 0.5 * (high - low) * goals.fingers[finger]


@_bare
def _geom_bounds(t: Trees, geom: int, axis: int, margin_m: float) -> tuple[float, float]:
    centre, reach = t.geom_positions[geom, axis], margin_m
    for k in range(3):
        centre += t.geom_axes[geom, 3 * axis + k] * t.geom_boxes[geom, k]
        reach += abs(t.geom_axes[geom, 3 * axis + k]) * t.geom_boxes[geom, 3 + k]
    return centre - reach, centre + reach


@_bare
def _note_speeds(t: Trees, qvel: FloatArray, at_rest: float) -> None:
    """Write down a bound on the speed of each tree's geoms, or 0 for a tree that is at rest."""
    for tree in range(len(t.speeds)):
        t.speeds[tree] = at_rest * (tree == 0)
    for dof in range(len(qvel)):
        if abs(qvel[dof]) > at_rest:
            t.speeds[t.dof_tree[dof]] += _LEVER_M * abs(qvel[dof])


@_bare
def _wake_near_motion(t: Trees, s: Sleep, qvel: FloatArray) -> None:
    """Wake each group that a moving geom is near."""
    _note_speeds(t, qvel, _CREEP)
    for geom in t.geoms:
        # The geom's position lags qpos by a substep.
        lag_m = t.speeds[t.geom_tree[geom]] * SUBSTEP_S
        if lag_m > 0:
            box = (
                _geom_bounds(t, geom, 0, lag_m),
                _geom_bounds(t, geom, 1, lag_m),
                _geom_bounds(t, geom, 2, lag_m),
            )
            for tree in range(len(s.group)):
                group = s.group[tree]
                near = group > 0
                for i in range(3):
                    near &= box[i][0] < s.bounds[tree, i, 1] and box[i][1] > s.bounds[tree, i, 0]
                for member in range(len(s.group) if near else 0):
                    if s.group[member] == group:
                        s.group[member] = 0


@_bare
def _before_control(t: Trees, s: Sleep, p: Physics) -> None:
    """Do as mj_step1, with no collisions for what is frozen and no air drag for what is still."""
    for body, tree in enumerate(t.body_tree):
        frozen = tree >= 0 and s.group[tree] > 0
        t.body_contype[body] = 0 if frozen else t.awake_contype[body]
        t.body_conaffinity[body] = 0 if frozen else t.awake_conaffinity[body]
    _mj_check_qpos(p.model, p.data)
    _mj_check_qvel(p.model, p.data)
    _mj_position(p.model, p.data)
    # This stage uses a body's mass only to decide whether it has any drag.
    for body, tree in enumerate(t.body_tree):
        if tree < 0 or s.group[tree]:
            t.body_mass[body] = 0.0
    _mj_velocity(p.model, p.data)
    for body, mass in enumerate(t.true_mass):
        t.body_mass[body] = mass


@_bare
def _stand_in_for_sleepers(t: Trees, s: Sleep, p: Physics) -> None:
    """Have MuJoCo choose its solver's first guess as it would with the frozen contacts.

    It compares the costs of the last solution and of free motion over the whole scene. With a warm
    start of zero, a joint with no constraint adds half its force times its acceleration to the
    first. So one joint of each frozen object takes off what its contacts would add to the second.
    """
    for dof, tree in enumerate(t.dof_tree):
        if s.group[tree] and t.loose[tree]:
            first = t.dof_tree[dof - 1] != tree
            p.smooth_acceleration[dof] = 1.0 if first else 0.0
            p.smooth_force[dof] = -2 * s.cost[tree] if first else 0.0


@_bare
def _hold_sleepers(t: Trees, s: Sleep, p: Physics) -> None:
    for i, tree in enumerate(t.qpos_tree):
        if s.group[tree]:
            p.qpos[i] = s.frozen_qpos[i]
    for dof, tree in enumerate(t.dof_tree):
        if s.group[tree]:
            p.qvel[dof] = p.warm_start[dof] = 0.0


@njit(cache=True)
def note_contacts(t: Trees, s: Sleep, contacts: IntArray) -> None:
    """Write down what each waking tree touches. A frozen one keeps what it touched."""
    for tree in range(len(s.group)):
        if not s.group[tree]:
            s.touching[tree] = False
    for pair in contacts:
        for side in range(2):
            tree, other = t.geom_tree[pair[side]], t.geom_body[pair[1 - side]]
            if tree >= 0 and other >= 0:
                s.touching[tree, other] = True


@njit(cache=True)
def freeze_resting_trees(t: Trees, s: Sleep, p: Physics, contacts: IntArray) -> bool:
    """Freeze each group of touching trees in which nothing moves. Return whether there was one."""
    note_contacts(t, s, contacts)
    _note_speeds(t, p.qvel, _CREEP)
    s.calm_steps[:] = np.where(t.speeds > 0, 0, s.calm_steps + 1)
    _note_speeds(t, p.qvel, _AT_REST)
    count, moving = len(s.group), (t.speeds > 0) & (s.calm_steps < _CREEP_STEPS)
    # Each tree takes the lowest number in its group. That of a moving tree is the robot's, 0.
    lowest = np.where(moving | (s.group > 0), 0, np.arange(count))
    for _ in range(count if lowest.any() else 0):
        for pair in contacts:
            first, second = t.geom_tree[pair[0]], t.geom_tree[pair[1]]
            if first >= 0 and second >= 0:
                lowest[first] = lowest[second] = min(lowest[first], lowest[second])
    if not lowest.any():
        return False
    for tree in np.flatnonzero(lowest):
        s.group[tree], s.cost[tree] = lowest[tree], np.nan
        s.bounds[tree, :, 0], s.bounds[tree, :, 1] = np.inf, -np.inf
    for geom in t.geoms:
        tree = t.geom_tree[geom]
        for axis in range(3 if lowest[tree] else 0):
            low, high = _geom_bounds(t, geom, axis, _WAKE_MARGIN_M)
            s.bounds[tree, axis, 0] = min(s.bounds[tree, axis, 0], low)
            s.bounds[tree, axis, 1] = max(s.bounds[tree, axis, 1], high)
    for i, tree in enumerate(t.qpos_tree):
        if lowest[tree]:
            s.frozen_qpos[i] = p.qpos[i]
    _wake_near_motion(t, s, p.qvel)
    return bool((lowest * s.group).any())


@_bare
def observe(p: Physics, seen: Seen, force: bool) -> None:
    """Keep robosuite's clock, and take its readings when it would.

    That is once in 50 ms. Each forced reading, as at a reset, makes the others a substep earlier.
    """
    seen.clock[0] += SUBSTEP_S
    if force or not seen.taken[0]:
        seen.taken[0] = True
        for i in range(len(p.qpos)):
            seen.qpos[i] = p.posed_qpos[i]
        for i in range(ROBOT):
            seen.joints[0, i], seen.joints[1, i] = p.qpos[i], p.qvel[i]
        for i in range(3):
            seen.eef_position[i] = p.eef_position[i]
        for i in range(4):
            seen.eef_quaternion[i] = p.wrist_quaternion[(i + 1) % 4]
    if seen.clock[0] >= STEP_S:
        seen.clock[0] %= STEP_S
        seen.taken[0] = False


@njit(cache=True)
def control_step(
    p: Physics,
    arm: Arm,
    goals: Goals,
    t: Trees,
    s: Sleep,
    seen: Seen,
    move_m: FloatArray,
    turn: FloatArray,
    grip: float,
    first_torques: FloatArray,
    timer: IntArray,
) -> None:
    """Advance 50 ms. `grip` is -1, 0 or 1.

    With an empty `move_m`, the caller has set the goals itself. It may also give (7, 1)
    `first_torques` for the first substep.
    `timer` is TIMER, which is unset meanwhile.
    """
    clock, timer[0] = timer[0], 0
    for substep in range(SUBSTEPS):
        for i in range(len(p.qpos)):
            p.posed_qpos[i] = p.qpos[i]
        _wake_near_motion(t, s, p.qvel)
        _before_control(t, s, p)
        given = substep == 0 and len(first_torques) > 0
        if substep == 0 and len(move_m):
            aim(arm, goals, move_m, turn)
        _drive(p, goals, first_torques if given else arm_torques(arm, goals), grip)
        _mj_actuation(p.model, p.data)
        _mj_acceleration(p.model, p.data)
        _stand_in_for_sleepers(t, s, p)
        _mj_constraint(p.model, p.data)
        _mj_check_qacc(p.model, p.data)
        _mj_euler(p.model, p.data)
        _hold_sleepers(t, s, p)
        observe(p, seen, False)
    timer[0] = clock
