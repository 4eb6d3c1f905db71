"""The robot's readings and the cameras' frames."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import BadValue
from viewshift.common.settings import unknown
from viewshift.env.inputs import FRAMES, STATE
from viewshift.geometry.camera import Camera
from viewshift.render.renderer import Renderer
from viewshift.render.segments import segment_names
from viewshift.sim.buffers import ARM, ROBOT, WRIST_BODY
from viewshift.sim.hand import Hand, gripper_width_m
from viewshift.sim.simulator import Simulator
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import WorldState

# Each reading's length, and a size that it never reaches.
_BOUNDS = {
    "eef_position": (3, 10),
    "eef_quaternion": (4, 1.01),
    "gripper_qpos": (2, 1),
    "gripper_qvel": (2, 1000),
    "gripper_width": (1, 1),
    "joint_positions": (ARM, 10),
    "joint_velocities": (ARM, 1000),
}
_SKY_M = 1000


class Sensors:
    """Reads a simulator at LIBERO's instant, up to 4 ms before a step ends, or else at its end.

    OpenGL starts only when the first frame is read.
    """

    def __init__(
        self, sim: Simulator, visuals: Callable[[], Scene] | None, resolution: int, as_libero: bool
    ) -> None:
        self._sim, self._visuals, self._as_libero = sim, visuals, as_libero
        self.resolution = resolution
        self._drawing: tuple[Renderer, Hand] | None = None

    def space(self, name: str) -> spaces.Box:
        """Return the values that a reading or a frame can take."""
        size = self.resolution, self.resolution
        if name in STATE:
            length, bound = _BOUNDS[name]
            return spaces.Box(-bound, bound, (length,), np.float64)
        if name.endswith("image"):
            return spaces.Box(0, 255, (*size, 3), np.uint8)
        if name.endswith("depth"):
            return spaces.Box(0, _SKY_M, size, np.float32)
        return spaces.Box(0, len(segment_names(self._sim.description)) - 1, size, np.int32)

    def state(self) -> dict[str, FloatArray]:
        """Return all of the robot's readings."""
        seen, data = self._sim.seen, self._sim.data
        if self._as_libero:
            (qpos, qvel), position = seen.joints.copy(), seen.eef_position.copy()
            quaternion = seen.eef_quaternion.copy()
        else:
            qpos, qvel = data.qpos[:ROBOT].copy(), data.qvel[:ROBOT].copy()
            position, quaternion = self._sim.eef_position, data.body(WRIST_BODY).xquat[[1, 2, 3, 0]]
        return {
            "eef_position": position,
            "eef_quaternion": quaternion,
            "gripper_qpos": qpos[ARM:],
            "gripper_qvel": qvel[ARM:],
            "gripper_width": np.array([gripper_width_m(qpos)]),
            "joint_positions": qpos[:ARM],
            "joint_velocities": qvel[:ARM],
        }

    def frame(self, name: str, camera: Camera, lit_before: tuple[bool, ...]) -> Any:
        """Return one of FRAMES. LIBERO shows the burners as they were before the step."""
        if name not in FRAMES:
            raise BadValue(unknown("observation", name, STATE + FRAMES))
        (renderer, hand), sim = self._start(), self._sim
        qpos, lit = (sim.seen.qpos, lit_before) if self._as_libero else (sim.qpos, None)
        world, on_wrist = WorldState(qpos, sim.fixtures.poses, lit), name.startswith("wrist")
        camera = hand.camera(qpos) if on_wrist else camera
        if name.endswith("image"):
            return renderer.render(world, camera, still=not on_wrist)
        return (renderer.depth if name.endswith("depth") else renderer.segmentation)(world, camera)

    def close(self) -> None:
        """Free the renderer."""
        if self._drawing:
            self._drawing[0].close()
        self._drawing = None

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the renderer. A copy starts its own."""
        return vars(self) | {"_drawing": None}

    def _start(self) -> tuple[Renderer, Hand]:
        if not self._drawing:
            assert self._visuals
            self._drawing = Renderer(self._visuals(), self.resolution), Hand(self._sim.model)
        return self._drawing
