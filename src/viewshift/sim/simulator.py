"""LIBERO's physics and 7-d actions, without LIBERO."""

import copy
import sys
from typing import Any, Literal

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewshift.common.arrays import FloatArray, IntArray
from viewshift.common.errors import BadValue, ViewshiftError
from viewshift.geometry.rounding import rounded_matrix
from viewshift.sim import buffers, kernel
from viewshift.sim.buffers import ARM, ROBOT
from viewshift.sim.objects import Objects
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import Fixtures

METRES_PER_UNIT = 0.05
RADIANS_PER_UNIT = 0.5
_NO_MOVE, _NO_TURN, _NO_TORQUES = np.zeros(0), np.zeros((3, 3)), np.zeros((0, 1))

Snapshot = list[NDArray[Any]]
Entry = Literal["clean", "reset", "set_init_state"]
"""How a start is entered: with a controller that knows of it, or by that call of LIBERO's."""

# By default MuJoCo writes warnings to a file in the working folder.
mujoco.set_mju_user_warning(lambda text: print(f"MuJoCo: {text}", file=sys.stderr))


class Simulator:
    """Steps a scene as robosuite does. As there, positions and contacts lag qpos by a substep."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.description = scene, scene.description
        self.model = model = copy.copy(scene.model)
        self.data = data = mujoco.MjData(model)
        self.rest_qpos = scene.rest_qpos
        self.fixtures = Fixtures(model, scene.description)
        self._rest_fixtures = self.fixtures.poses
        self._physics, self._arm = buffers.physics(model, data), buffers.arm(data)
        self._trees = buffers.trees(model, data)
        self._goals, self._sleep, self.seen = buffers.own_arrays(model)
        self._stale = np.zeros(1, bool)
        self._read_last: FloatArray | None = None
        self._warning_counts = data.warning.number
        self.objects = Objects(model, data, self._sleep.touching)
        # robosuite makes its controller before it opens the fingers.
        data.qpos, data.qpos[ARM:ROBOT] = self.rest_qpos, 0
        mujoco.mj_fwdPosition(model, data)
        self._home = buffers.Arm(*(array.copy() for array in self._arm))
        self.reset(self.rest_qpos)

    def reset(
        self, qpos: FloatArray, fixtures: FloatArray | None = None, entry: Entry = "clean"
    ) -> None:
        """Start at rest in `qpos`, with (n, 7) `fixtures` or the scene's own. Nothing carries over.

        LIBERO does not tell its controller of a start. For one substep, it believes that the arm
        is at home, and it takes the first action as a move from there.
        """
        self._wake(reset=True)
        self.fixtures.poses = self._rest_fixtures if fixtures is None else fixtures
        self._pose(qpos)
        home, self._stale[0] = self._home, entry != "clean"
        values = home.eef_position, home.eef_axes, home.qpos[:ARM], np.zeros(2)
        for goal, value in zip(self._goals, values, strict=True):
            goal[:] = value
        self.seen.clock[0] = 0
        for _ in range(1 if entry == "reset" else 2):
            kernel.observe(self._physics, self.seen, True)

    def set_state(self, time_s: float, qpos: FloatArray, qvel: FloatArray) -> None:
        """Do as LIBERO's `set_init_state`, which leaves the controller and the gripper alone."""
        self._read_last = self.controller_pose
        self._wake()
        self.data.time, self.data.qvel = time_s, qvel
        self._pose(qpos)
        kernel.observe(self._physics, self.seen, True)

    def step(self, given: ArrayLike, absolute: bool = False) -> None:
        """Apply an action for 50 ms: move (3), axis-angle turn (3) and gripper (+1 closes).

        An `absolute` one has the grip's position in metres, and its axis times angle in radians.
        """
        action, torques, self._read_last = checked_numbers(given, 7), _NO_TORQUES, None
        if absolute:
            self._goals.position[:] = action[:3]
            self._goals.axes[:] = _rotation(action[3:6]) if action[3:6].any() else np.eye(3)
            move_m, turn = _NO_MOVE, _NO_TURN
        else:
            action = action.clip(-1, 1)
            move_m, turn = action[:3] * METRES_PER_UNIT, _rotation(action[3:6] * RADIANS_PER_UNIT)
        if self._stale[0]:
            if not absolute:
                kernel.aim(self._home, self._goals, move_m, turn)
            torques, self._stale[0] = kernel.arm_torques(self._home, self._goals), False
            move_m = _NO_MOVE
        state = self._physics, self._arm, self._goals, self._trees, self._sleep, self.seen
        kernel.control_step(*state, move_m, turn, np.sign(action[6]), torques, kernel.TIMER)
        # MuJoCo answers a blow-up by resetting its state, which would pass for an ordinary miss.
        if self._warning_counts.any():
            cause = mujoco.mjtWarning(self._warning_counts.argmax()).name
            raise ViewshiftError(f"the simulation diverged ({cause})")
        if kernel.freeze_resting_trees(self._trees, self._sleep, self._physics, self._contacts()):
            self._weigh_sleepers()

    def slide(self, body: str, shift_m: FloatArray) -> None:
        """Move a free body by (x, y) at once."""
        self.data.qpos[self.objects.place_of(body)] += shift_m
        self._wake()

    def snapshot(self) -> Snapshot:
        """Return a copy of the whole state."""
        return [self.fixtures.poses, *(array.copy() for array in self._state())]

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a `snapshot`. The steps after it repeat bit for bit."""
        self._wake(reset=True)
        self.fixtures.poses, *arrays = snapshot
        self.data.qpos = arrays[0]
        mujoco.mj_kinematics(self.model, self.data)
        for own, values in zip(self._state(), arrays, strict=True):
            own[:] = values

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave out the addresses and views, through which a copy would move the original."""
        return Simulator, (self.scene,), self.snapshot()

    __setstate__ = restore

    @property
    def eef_position(self) -> FloatArray:
        """Return the point between the fingertips, in the world frame."""
        return self._physics.eef_position.copy()

    @property
    def controller_pose(self) -> FloatArray:
        """Return the (4, 4) pose of the grip that the controller read last."""
        if self._read_last is not None:
            return self._read_last.copy()
        arm, pose = self._home if self._stale[0] else self._arm, np.eye(4)
        pose[:3, :3], pose[:3, 3] = arm.eef_axes, arm.eef_position
        return pose

    @property
    def home_axes(self) -> FloatArray:
        """Return the grip's (3, 3) axes when the arm is at home."""
        return self._home.eef_axes.copy()

    def turn_towards(self, axes: FloatArray) -> FloatArray:
        """Return the turn of an action that aims the grip at `axes`, before any clipping."""
        quaternion, axis_angle = np.zeros(4), np.zeros(3)
        mujoco.mju_mat2Quat(quaternion, (axes @ self._arm.eef_axes.T).ravel())
        mujoco.mju_quat2Vel(axis_angle, quaternion, 1)
        return axis_angle / RADIANS_PER_UNIT

    @property
    def qpos(self) -> FloatArray:
        """Return a copy of all joint positions."""
        return self._physics.qpos.copy()

    @property
    def frozen(self) -> IntArray:
        """Return the bodies that are frozen at present."""
        return np.flatnonzero(np.append(self._sleep.group, 0)[self.model.body_treeid])

    def _pose(self, qpos: FloatArray) -> None:
        self.data.qpos = self._physics.posed_qpos[:] = qpos
        mujoco.mj_forward(self.model, self.data)
        kernel.note_contacts(self._trees, self._sleep, self._contacts())

    def _state(self) -> Snapshot:
        p = self._physics
        own = *self._goals, *self._sleep, *self.seen, self._stale
        return [p.posed_qpos, p.qpos, p.qvel, p.warm_start, *own]

    def _contacts(self) -> IntArray:
        return np.array(self.data.contact.geom, np.int32, order="C").reshape(-1, 2)

    def _wake(self, reset: bool = False) -> None:
        self._sleep.group[:] = self._sleep.calm_steps[:] = 0
        self.model.body_contype = self._trees.awake_contype
        self.model.body_conaffinity = self._trees.awake_conaffinity
        if reset:
            mujoco.mj_resetData(self.model, self.data)
            self._read_last = None

    def _weigh_sleepers(self) -> None:
        """Work out the cost of each group that has just frozen. Its first object bears it all."""
        model, data, sleep = self.model, self.data, self._sleep

        def contact_cost(acceleration: FloatArray) -> float:
            rows, cost = np.zeros(data.nefc), np.zeros((1, 1))
            mujoco.mj_mulJacVec(model, data, rows, acceleration)
            mujoco.mj_constraintUpdate(model, data, rows - data.efc_aref, cost, 0)
            return float(cost[0, 0])

        held = contact_cost(data.qacc)
        for group in set(sleep.group[np.isnan(sleep.cost)]) - {0}:
            members = sleep.group == group
            dofs = members[model.dof_treeid]
            falling = contact_cost(np.where(dofs, data.qacc_smooth, data.qacc))
            effort = data.qfrc_smooth[dofs] @ data.qacc_smooth[dofs] / 2
            sleep.cost[members] = 0
            sleep.cost[np.flatnonzero(members & self._trees.loose)[:1]] = falling - held - effort


def checked_numbers(given: ArrayLike, count: int, what: str = "an action") -> FloatArray:
    """Return an action as an array, or refuse it."""
    wanted = f"{what} must be {count} finite numbers"
    try:
        action = np.asarray(given, np.float64)
    except (TypeError, ValueError, RuntimeError) as error:
        raise BadValue(f"{wanted}, and this one is {given!r:.100} ({error})") from None
    if action.shape != (count,):
        raise BadValue(f"{wanted}, and this one has shape {action.shape}")
    if not np.isfinite(action).all():
        raise BadValue(f"{wanted}, and this one is {action}")
    return action


def _rotation(axis_angle: FloatArray) -> FloatArray:
    if not axis_angle.any():
        return _NO_TURN
    angle = np.linalg.norm(axis_angle)
    vector = axis_angle / angle * np.sin(angle / 2) if angle else np.zeros(3)
    return rounded_matrix(np.array([np.cos(angle / 2), *vector]))
