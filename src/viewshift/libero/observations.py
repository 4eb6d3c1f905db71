"""The environment's observation under robosuite's keys, with the objects' poses that it adds."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray, Image
from viewshift.env.environment import LiberoEnv, Observation
from viewshift.env.lazy import LazyDict, Unread

CAMERAS = {"agentview": "image", "robot0_eye_in_hand": "wrist_image"}
_OBJECT_KEYS = "pos", "quat", "to_robot0_eef_pos", "to_robot0_eef_quat"


class Translator:
    """Gives each key in LIBERO's order. Frames and objects are worked out when they are read."""

    def __init__(self, env: LiberoEnv, cameras: Sequence[str]) -> None:
        self._env, self._cameras = env, cameras
        bodies = env.sim.description.object_bodies
        self._addresses = [env.sim.objects.place_of(body).start for body in bodies]
        names = [body.removesuffix("_main") for body in bodies]
        self._object_keys = [f"{name}_{key}" for name in names for key in _OBJECT_KEYS]

    def __call__(self, own: Observation) -> Observation:
        joints, hand = own["joint_positions"], (own["eef_position"], own["eef_quaternion"])
        robot = {
            "robot0_joint_pos": joints,
            "robot0_joint_pos_cos": np.cos(joints),
            "robot0_joint_pos_sin": np.sin(joints),
            "robot0_joint_vel": own["joint_velocities"],
            "robot0_eef_pos": hand[0].copy(),
            "robot0_eef_quat": hand[1].copy(),
            "robot0_gripper_qpos": own["gripper_qpos"],
            "robot0_gripper_qvel": own["gripper_qvel"],
        }
        objects = cache(partial(_objects, self._env.sim.seen.qpos.copy(), self._addresses, *hand))
        frames = {f"{c}_image": Unread(partial(_bottom_up, own, CAMERAS[c])) for c in self._cameras}
        poses = {
            key: Unread(partial(lambda index: objects()[index].copy(), index))
            for index, key in enumerate(self._object_keys)
        }
        joined = {
            "robot0_proprio-state": np.concatenate(list(robot.values())),
            "object-state": Unread(lambda: np.concatenate(objects())),
        }
        return LazyDict(robot | frames | poses | joined)


def _bottom_up(own: Observation, name: str) -> Image:
    return np.array(own[name][::-1], order="C")


def _objects(
    qpos: FloatArray, addresses: list[int], hand_m: FloatArray, hand_xyzw: FloatArray
) -> list[Any]:
    """Return the values of `_OBJECT_KEYS` for each object."""
    to_hand, values = np.roll(hand_xyzw, 1) * [1, -1, -1, -1], []
    for address in addresses:
        position, turn = qpos[address : address + 3], qpos[address + 3 : address + 7]
        turn, offset, relative = turn / np.linalg.norm(turn), np.zeros(3), np.zeros(4)
        mujoco.mju_rotVecQuat(offset, position - hand_m, to_hand)
        mujoco.mju_mulQuat(relative, to_hand, turn)
        relative = np.roll(relative, -1) * np.copysign(1, relative[0])
        values += [position, np.roll(turn, -1), offset, relative.astype(np.float32)]
    return values
