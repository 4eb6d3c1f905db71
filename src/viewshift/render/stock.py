"""MuJoCo's own renderer, through OpenGL. It is the reference, and it uses a GPU if there is one."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import Image
from viewshift.geometry.camera import Camera
from viewshift.geometry.lens import Size
from viewshift.render.distortion import Window
from viewshift.render.gl import gl_renderer_name, make_current
from viewshift.render.renderer import Renderer
from viewshift.tasks.pruning import VISUAL_GROUP
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import WorldState

_HIDDEN_GROUP = 5
_SEGMENTING = [int(mujoco.mjtRndFlag.mjRND_SEGMENT), int(mujoco.mjtRndFlag.mjRND_IDCOLOR)]


class StockRenderer(Renderer):
    """Draws a visual model."""

    def __init__(self, visuals: Scene, size: Size) -> None:
        super().__init__(visuals, size)
        model, (height, width) = self._model, self.size
        self._burners = [model.site(name).id for name in visuals.description.burners]
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom + len(self._burners))
        self._options = mujoco.MjvOption()
        self._options.sitegroup[:] = self._options.geomgroup[:] = 0
        self._options.sitegroup[VISUAL_GROUP] = self._options.geomgroup[VISUAL_GROUP] = 1
        model.site_group[:] = _HIDDEN_GROUP
        self._view = mujoco.MjvCamera()
        self._view.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._view.fixedcamid = model.camera("agentview").id
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        self.name = gl_renderer_name()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)

    def _colours(self, world: WorldState, camera: Camera, window: Window) -> Image:
        self._update_scene(world, camera, window)
        make_current()
        (height, width), context = window.size, self._context
        if width > context.offWidth or height > context.offHeight:
            larger = max(width, context.offWidth), max(height, context.offHeight)
            mujoco.mjr_resizeOffscreen(*larger, context)
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)
        mujoco.mjr_render(self._viewport, self._scene, context)
        bottom_up = np.empty((height, width, 3), np.uint8)
        mujoco.mjr_readPixels(bottom_up, None, self._viewport, context)
        return bottom_up[::-1].copy()

    def _depths(self, world: WorldState, camera: Camera, window: Window) -> NDArray[np.float32]:
        self._colours(world, camera, window)
        buffer = np.empty(window.size, np.float32)
        mujoco.mjr_readPixels(None, buffer, self._viewport, self._context)
        near, far = self._scene.camera[0].frustum_near, self._scene.camera[0].frustum_far
        return np.array(near / (1 - buffer[::-1].astype(float) * (1 - near / far)), np.float32)

    def _numbers(self, world: WorldState, camera: Camera, window: Window) -> NDArray[np.int32]:
        self._scene.flags[_SEGMENTING] = True
        colours = self._colours(world._replace(lit=(False,) * len(self._burners)), camera, window)
        self._scene.flags[_SEGMENTING] = False
        bodies = [self._model.geom_bodyid[g.objid] for g in self._scene.geoms[: self._scene.ngeom]]
        return np.array(self._segments[[0, *bodies]][np.array(colours @ [1, 2**8, 2**16], int)])

    def close(self) -> None:
        make_current()
        self._context.free()

    def _update_scene(self, world: WorldState, camera: Camera, window: Window) -> None:
        model, data, index = self._model, self._data, self._view.fixedcamid
        lit = self._arrange(world)
        model.site_group[self._burners] = np.where(lit, VISUAL_GROUP, _HIDDEN_GROUP)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        data.cam_xpos[index], data.cam_xmat[index] = camera.position, camera.axes.ravel()
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, self._options, None, self._view, everything, self._scene
        )
        (height, width), ((fx, _, cx), (_, fy, cy), _) = window.size, window.from_corner
        for eye in self._scene.camera:
            across, down = eye.frustum_near / fx, eye.frustum_near / fy
            eye.frustum_width, eye.frustum_center = across * width / 2, across * (width / 2 - cx)
            eye.frustum_top, eye.frustum_bottom = down * cy, down * (cy - height)
