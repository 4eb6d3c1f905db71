"""Demos as other trainers want them: each step of each, through both cameras."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewshift.common.arrays import FloatArray, Image
from viewshift.data.demos import Demo, each_demo
from viewshift.data.movies import CONTROL_HZ
from viewshift.geometry.camera import Camera
from viewshift.geometry.pose import Pose
from viewshift.geometry.turns import robot_state
from viewshift.render.choice import open_renderer
from viewshift.render.renderer import Renderer
from viewshift.render.settings import Look
from viewshift.sim.buffers import ARM, ROBOT
from viewshift.sim.hand import Hand
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import WorldState


class Take:
    """A demo of T steps, seen from one pose. Row t of each array comes before action t."""

    def __init__(
        self, stage: "Stage", renderer: Renderer, number: int, demo: Demo, pose: Pose
    ) -> None:
        self.stage, self.number, self.demo, self.pose = stage, number, demo, pose
        self.task, self.size, self._renderer = stage.scene.description.task, renderer.size, renderer
        self.actions = np.vstack([demo.actions, *([] if demo.last is None else [demo.last])])
        self.qpos, hand = demo.qpos[: len(self)], Hand(stage.scene.model)
        self.quaternions = np.array(list(map(hand.quaternion, self.qpos)))
        readings = map(hand.position, self.qpos), self.quaternions, self.qpos[:, ARM:ROBOT]
        self.robot_states = np.array(list(map(robot_state, *readings)))
        """(T, 8): the hand's position, its turn as an axis times an angle, and the fingers."""
        self.cameras = (
            [pose.camera(self.task.arena)] * len(self),
            [hand.camera(qpos, pose.wrist) for qpos in self.qpos],
        )
        """The third-person camera and the wrist's, at each step."""

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def flat_states(self) -> FloatArray:
        """Return LIBERO's states: time, qpos and qvel."""
        assert self.demo.qvel is not None
        times_s = np.arange(len(self)) / CONTROL_HZ
        return np.column_stack([times_s, self.qpos, self.demo.qvel[: len(self)]])

    def frames(self, cameras: Sequence[Camera], flip: int | None) -> Iterator[Image]:
        """Yield what `cameras` see, flipped along the axis `flip` of the array, if any."""
        for qpos, camera in zip(self.qpos, cameras, strict=True):
            frame = self._renderer.render(WorldState(qpos, self.demo.fixtures), camera)
            yield frame if flip is None else np.ascontiguousarray(np.flip(frame, flip))

    def calibration(self, cameras: Sequence[Camera], flip: int | None) -> dict[str, FloatArray]:
        """Return OpenCV's numbers for those `frames`. A flip turns a focal length's sign."""
        flipping = np.eye(3)
        if flip is not None:
            flipping[1 - flip] = -flipping[1 - flip] + [0, 0, self.size[flip] - 1]
        return {
            "intrinsics": np.array([flipping @ camera.intrinsics(self.size) for camera in cameras]),
            "extrinsics": np.array([[*camera.extrinsics(), [0, 0, 0, 1]] for camera in cameras]),
            "distortion": np.array([camera.distortion for camera in cameras]),
        }


@dataclass(frozen=True)
class Stage:
    """A task's demos, and what to draw them from."""

    demos: Path
    source: Path
    scene: Scene

    def takes(self, poses: Sequence[Pose], views: int, look: Look, first: int) -> Iterator[Take]:
        """Yield each demo from `views` different poses, dealt in turn from number `first` on."""
        renderer = open_renderer(self.source, self.scene, look.resolution, look.detail)
        for number, demo in enumerate(each_demo(self.demos)):
            for view in range(views):
                pose = poses[(first + number * views + view) % len(poses)]
                yield Take(self, renderer, number, demo, pose)
        renderer.close()
