"""Render any state of a scene from any camera."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import FloatArray, Image
from viewshift.geometry.camera import Camera
from viewshift.render.culling import unseen
from viewshift.render.gl import make_current
from viewshift.render.segments import geom_segments
from viewshift.tasks.pruning import BACKDROP_GROUP, VISUAL_GROUP
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import Fixtures, WorldState

_HIDDEN_GROUP = 5
_FLAGS = mujoco.mjtRndFlag
_SEGMENTING = [int(_FLAGS.mjRND_SEGMENT), int(_FLAGS.mjRND_IDCOLOR)]


class Renderer:
    """Draws a visual model. It has its own state, so a frame never disturbs the physics.

    A reduced model has a backdrop. Its frames are drawn without backdrop, sky or reflections;
    each pixel that nothing movable touches is then taken from a still that has all three.
    """

    def __init__(self, visuals: Scene, resolution: int) -> None:
        self.resolution = resolution
        self._model = model = visuals.model
        self._fixtures = Fixtures(model, visuals.description)
        self._rest_fixtures = self._fixtures.poses
        self._burners = [model.site(name).id for name in visuals.description.burners]
        self._segments = geom_segments(visuals)
        self._data = mujoco.MjData(model)
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom + len(self._burners))
        self._options = mujoco.MjvOption()
        self._options.sitegroup[:] = self._options.geomgroup[:] = 0
        self._options.sitegroup[VISUAL_GROUP] = self._options.geomgroup[VISUAL_GROUP] = 1
        model.site_group[:] = _HIDDEN_GROUP
        self._view = mujoco.MjvCamera()
        self._view.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._view.fixedcamid = model.camera("agentview").id
        self._viewport = mujoco.MjrRect(0, 0, resolution, resolution)
        self._has_backdrop = BACKDROP_GROUP in model.geom_group
        self._stills: tuple[FloatArray, Image, Image] | None = None
        model.vis.global_.offwidth = model.vis.global_.offheight = resolution
        make_current()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)

    def render(self, world: WorldState, camera: Camera, still: bool = True) -> Image:
        """Return what `camera` sees of `world`. One that is not `still` keeps no backdrop."""
        self._arrange(world, camera)
        if not still:
            return self._draw_close_up(camera)
        if not self._has_backdrop:
            return self._draw()

        static = self._fixtures.poses, self._model.site_group[self._burners]
        view = np.concatenate([camera.extrinsics(), camera.fovy_deg, *static], axis=None)
        if not self._stills or not np.array_equal(self._stills[0], view):
            category = mujoco.mjtCatBit.mjCAT_STATIC
            self._stills = view, self._draw(category, whole=False), self._draw(category)
        _, bare, whole = self._stills
        frame = self._draw(whole=False)
        return np.where((frame == bare).all(axis=2, keepdims=True), whole, frame)

    def depth(self, world: WorldState, camera: Camera) -> NDArray[np.float32]:
        """Return each pixel's distance along the optical axis, in metres."""
        self._arrange(world, camera)
        self._draw(reflections=False)
        buffer = np.empty((self.resolution, self.resolution), np.float32)
        mujoco.mjr_readPixels(None, buffer, self._viewport, self._context)
        near, far = self._scene.camera[0].frustum_near, self._scene.camera[0].frustum_far
        return np.array(near / (1 - buffer[::-1].astype(float) * (1 - near / far)), np.float32)

    def segmentation(self, world: WorldState, camera: Camera) -> NDArray[np.int32]:
        """Return each pixel's index into `segment_names`."""
        self._arrange(world._replace(lit=(False,) * len(self._burners)), camera)
        self._scene.flags[_SEGMENTING] = True
        drawn = np.array(self._draw() @ [1, 2**8, 2**16], int)
        self._scene.flags[_SEGMENTING] = False
        geoms = self._scene.geoms[: self._scene.ngeom]
        return np.take([0, *(self._segments[geom.objid] for geom in geoms)], drawn).astype(np.int32)

    def close(self) -> None:
        """Free the meshes and textures that OpenGL holds."""
        make_current()
        self._context.free()

    def _arrange(self, world: WorldState, camera: Camera) -> None:
        model, data, index = self._model, self._data, self._view.fixedcamid
        self._fixtures.poses = self._rest_fixtures if world.fixtures is None else world.fixtures
        lit = self._fixtures.lit(world.qpos) if world.lit is None else world.lit
        model.site_group[self._burners] = np.where(lit, VISUAL_GROUP, _HIDDEN_GROUP)
        data.qpos = world.qpos
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        data.cam_xpos[index], data.cam_xmat[index] = camera.position, camera.axes.ravel()
        model.cam_fovy[index] = camera.fovy_deg

    def _draw_close_up(self, camera: Camera) -> Image:
        hidden, reflections = unseen(self._model, self._data, camera)
        groups = self._model.geom_group.copy()
        self._model.geom_group[hidden] = _HIDDEN_GROUP
        frame = self._draw(reflections=reflections)
        self._model.geom_group = groups
        return frame

    def _draw(
        self,
        categories: mujoco.mjtCatBit = mujoco.mjtCatBit.mjCAT_ALL,
        whole: bool = True,
        reflections: bool = True,
    ) -> Image:
        self._options.geomgroup[BACKDROP_GROUP] = whole
        self._scene.flags[_FLAGS.mjRND_REFLECTION] = whole and reflections
        self._scene.flags[_FLAGS.mjRND_SKYBOX] = whole
        mujoco.mjv_updateScene(
            self._model, self._data, self._options, None, self._view, categories, self._scene
        )
        make_current()
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        bottom_up = np.empty((self.resolution, self.resolution, 3), np.uint8)
        mujoco.mjr_readPixels(bottom_up, None, self._viewport, self._context)
        return bottom_up[::-1].copy()
