"""What a policy that is told its task learns from, beyond the paper's samples."""

from collections.abc import Sequence

import numpy as np

from viewshift.common.arrays import FloatArray, IntArray
from viewshift.data.demos import Demo
from viewshift.sim.buffers import ARM
from viewshift.sim.hand import Hand
from viewshift.sim.objects import address_of
from viewshift.sim.simulator import RADIANS_PER_UNIT
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.groceries import is_in_sight
from viewshift.tasks.naming import destination, named_bodies
from viewshift.tasks.scene import Scene

_REOPENED_M = 0.072


def labels(
    demo: Demo, steps: IntArray, ahead: IntArray, aimed: bool, scene: Scene, told: Sequence[TaskId]
) -> dict[str, FloatArray]:
    """Return a row for each of `steps`, whose targets are reached or `aimed` at `ahead`.

    `named` is where the object is that each of the instructions `told` names, or NaN, and last the
    destination. `grasp` is the object's x and y, and the hand's height, when the hand next closes.
    Those positions come from the simulator. All else is the robot's own state.
    """
    if demo.qvel is None:
        return {}
    hand, description = Hand(scene.model), scene.description
    quaternions = np.array(list(map(hand.quaternion, demo.qpos)))
    x, y, z, w = quaternions.T
    turns_deg = np.degrees(np.arctan2(2 * (x * y + w * z), 1 - 2 * (y * y + z * z)))
    aims_deg = turns_deg[:-1] + np.degrees(RADIANS_PER_UNIT * demo.actions[:, 5].clip(-1, 1))
    bodies = [*map(named_bodies(description).get, told), destination(description)]
    named = np.full((len(demo.qpos), len(bodies), 3), np.nan)
    for number, body in enumerate(bodies):
        if body and is_in_sight((place := demo.qpos[:, address_of(scene.model, body) :])[0]):
            named[:, number] = place[:, :3]
    grasps, own = _present_grasps(demo)[steps], told.index(description.task)
    return {
        "told": np.full(len(steps), own),
        "eef_quaternion": quaternions[steps],
        "gripper_qvel": demo.qvel[steps, ARM : ARM + 2],
        "turns_deg": aims_deg[ahead - 1] if aimed else turns_deg[ahead],
        "grasp": np.c_[named[grasps, own, :2], demo.eef_position[grasps, 2]],
        "grasp_turn_deg": turns_deg[grasps],
        "named": named[steps],
    }


def _present_grasps(demo: Demo) -> IntArray:
    """Return for each step when its try at a grasp closes. A try ends with the fingers open."""
    closing = demo.actions[:, 6] > 0
    closes = np.flatnonzero(np.diff(closing.astype(int), prepend=0) > 0)
    is_open = ~closing & (demo.gripper_width[:-1] > _REOPENED_M)
    grasps = np.full(len(closing), closes[0] if len(closes) else 0)
    for last, close in zip(closes, closes[1:], strict=False):
        grasps[min([*(last + np.flatnonzero(is_open[last:close])), close]) :] = close
    return grasps
