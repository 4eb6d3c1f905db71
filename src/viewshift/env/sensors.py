"""The robot's readings and the cameras' frames."""

import threading
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import BadValue
from viewshift.common.settings import unknown
from viewshift.env.inputs import FRAMES, STATE
from viewshift.env.lazy import Unread
from viewshift.geometry.camera import Camera
from viewshift.geometry.lens import Size, sides
from viewshift.geometry.pose import Mount
from viewshift.render.choice import open_renderer
from viewshift.render.renderer import Renderer
from viewshift.render.segments import segment_names
from viewshift.render.settings import Detail
from viewshift.sim.buffers import ARM, ROBOT, WRIST_BODY
from viewshift.sim.hand import Hand, gripper_width_m
from viewshift.sim.simulator import Simulator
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
    """Reads a simulator at LIBERO's instant, up to 4 ms before a step's end, or at the end."""

    def __init__(
        self, sim: Simulator, source: Path | None, size: Size, detail: Detail, as_libero: bool
    ) -> None:
        self._sim, self._source, self._as_libero = sim, source, as_libero
        self.size, self._detail = sides(size), detail
        self._hand, self._lock = Hand(sim.scene.model), threading.Lock()

    @cached_property
    def renderer(self) -> Renderer:
        """Return what draws the frames. It is opened on first use."""
        assert self._source
        return open_renderer(self._source, self._sim.scene, self.size, self._detail)

    def space(self, name: str) -> spaces.Box:
        """Return the values that a reading or a frame can take."""
        size = self.size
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

    def frame(
        self, name: str, camera: Camera, mount: Mount, lit_before: tuple[bool, ...]
    ) -> Unread:
        """Return one of FRAMES as it is now. LIBERO shows the burners as they were a step ago."""
        if name not in FRAMES:
            raise BadValue(unknown("observation", name, (*STATE, "controller_pose", *FRAMES)))
        lit = lit_before if self._as_libero else None
        world = WorldState(self._shown_qpos(), self._sim.fixtures.poses, lit)
        return Unread(partial(self._draw, name, world, camera, mount))

    def wrist_camera(self, mount: Mount) -> Camera:
        """Return the camera of the wrist's present frames."""
        with self._lock:
            return self._hand.camera(self._shown_qpos(), mount)

    def close(self) -> None:
        """Free the renderer. A frame that is read later opens it again."""
        if renderer := vars(self).pop("renderer", None):
            renderer.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave out the renderer. A copy opens its own."""
        return Sensors, (self._sim, self._source, self.size, self._detail, self._as_libero)

    def _shown_qpos(self) -> FloatArray:
        return self._sim.seen.qpos.copy() if self._as_libero else self._sim.qpos

    def _draw(self, name: str, world: WorldState, camera: Camera, mount: Mount) -> Any:
        with self._lock:
            camera = self._hand.camera(world.qpos, mount) if name.startswith("wrist") else camera
            kind = name.removeprefix("wrist_").replace("image", "render")
            return getattr(self.renderer, kind)(world, camera)
