"""What every renderer offers: any state of a scene, from any camera."""

from abc import ABC, abstractmethod

import mujoco
import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import FloatArray, Image
from viewshift.geometry.camera import Camera
from viewshift.render.segments import body_segments
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import Fixtures, WorldState


class Renderer(ABC):
    """It has its own state, so a frame never disturbs the physics.

    Args:
        scene: A model that it may change.
        size: The side of a frame, or its height and width.
        intrinsics: OpenCV's (3, 3) matrix, in place of each camera's field of view.
    """

    name: str
    """What drew the frames, for manifests."""

    def __init__(
        self, scene: Scene, size: int | tuple[int, int], intrinsics: FloatArray | None = None
    ) -> None:
        self.size = (size, size) if isinstance(size, int) else size
        self._intrinsics = intrinsics
        self._model, self._data = scene.model, mujoco.MjData(scene.model)
        self._fixtures = Fixtures(scene.model, scene.description)
        self._rest_fixtures = self._fixtures.poses
        self._segments = body_segments(scene)

    @abstractmethod
    def render(self, world: WorldState, camera: Camera) -> Image:
        """Return what `camera` sees of `world`."""

    @abstractmethod
    def depth(self, world: WorldState, camera: Camera) -> NDArray[np.float32]:
        """Return each pixel's distance along the optical axis, in metres. Glass has none."""

    @abstractmethod
    def segmentation(self, world: WorldState, camera: Camera) -> NDArray[np.int32]:
        """Return each pixel's index into `segment_names`."""

    @abstractmethod
    def close(self) -> None:
        """Free what the renderer holds."""

    def _lens(self, camera: Camera) -> FloatArray:
        """Return the intrinsics, with (0, 0) at the frame's top left corner."""
        height, width = self.size
        if self._intrinsics is not None:
            return self._intrinsics + [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]]
        focal = camera.intrinsics(height)[0, 0]
        return np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])

    def _arrange(self, world: WorldState) -> tuple[bool, ...]:
        """Put each body in its place, and return which burners are lit."""
        self._fixtures.poses = self._rest_fixtures if world.fixtures is None else world.fixtures
        self._data.qpos = world.qpos
        mujoco.mj_kinematics(self._model, self._data)
        return self._fixtures.lit(world.qpos) if world.lit is None else world.lit
