"""What every renderer offers: any state of a scene, from any camera."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import Image
from viewshift.geometry.camera import Camera
from viewshift.geometry.lens import Size, sides
from viewshift.render.distortion import Bending, Window, bending
from viewshift.render.segments import body_segments
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import Fixtures, WorldState


class Renderer(ABC):
    """It has its own state, so a frame never disturbs the physics.

    Args:
        scene: A model that it may change.
        size: The side of a frame, or its height and width.
    """

    name: str
    """What drew the frames, for manifests."""

    def __init__(self, scene: Scene, size: Size) -> None:
        self.size = sides(size)
        self._model, self._data = scene.model, mujoco.MjData(scene.model)
        self._fixtures = Fixtures(scene.model, scene.description)
        self._rest_fixtures = self._fixtures.poses
        self._segments = body_segments(scene)

    def render(self, world: WorldState, camera: Camera) -> Image:
        """Return what `camera` sees of `world`."""
        return self._through_lens(self._colours, Bending.blended, world, camera)

    def depth(self, world: WorldState, camera: Camera) -> NDArray[np.float32]:
        """Return each pixel's distance along the optical axis, in metres. Glass has none."""
        return self._through_lens(self._depths, Bending.picked, world, camera)

    def segmentation(self, world: WorldState, camera: Camera) -> NDArray[np.int32]:
        """Return each pixel's index into `segment_names`."""
        return self._through_lens(self._numbers, Bending.picked, world, camera)

    @abstractmethod
    def close(self) -> None:
        """Free what the renderer holds."""

    @abstractmethod
    def _colours(self, world: WorldState, camera: Camera, window: Window) -> Image: ...

    @abstractmethod
    def _depths(self, world: WorldState, camera: Camera, window: Window) -> NDArray[np.float32]: ...

    @abstractmethod
    def _numbers(self, world: WorldState, camera: Camera, window: Window) -> NDArray[np.int32]: ...

    def _through_lens(
        self,
        draw: Callable[[WorldState, Camera, Window], NDArray[Any]],
        bend: Callable[[Bending, NDArray[Any]], NDArray[Any]],
        world: WorldState,
        camera: Camera,
    ) -> NDArray[Any]:
        if not (camera.lens and camera.distortion.any()):
            return draw(world, camera, Window(self.size, camera.intrinsics(self.size)))
        bent = bending(camera.lens, self.size)
        return bend(bent, draw(world, camera, bent.window))

    def _arrange(self, world: WorldState) -> tuple[bool, ...]:
        """Put each body in its place, and return which burners are lit."""
        self._fixtures.poses = self._rest_fixtures if world.fixtures is None else world.fixtures
        self._data.qpos = world.qpos
        mujoco.mj_kinematics(self._model, self._data)
        return self._fixtures.lit(world.qpos) if world.lit is None else world.lit
