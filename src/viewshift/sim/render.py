"""Render any state of a scene from any camera."""

import mujoco
import numpy as np

from viewshift.common.arrays import FloatArray, Image
from viewshift.geometry.camera import Camera
from viewshift.sim.culling import unseen
from viewshift.sim.gl import gl_context
from viewshift.sim.pruning import BACKDROP_GROUP, VISUAL_GROUP
from viewshift.sim.scene import Scene

_HIDDEN_GROUP = 5


class Renderer:
    """Draws a visual model. It has its own state, so a frame never disturbs the physics.

    A reduced model has a backdrop. Its frames are drawn without backdrop, sky or reflections;
    each pixel that nothing movable touches is then taken from a still that has all three.
    """

    def __init__(self, visuals: Scene, resolution: int) -> None:
        self.resolution = resolution
        self._model = model = visuals.model
        self._fixtures = [model.body(name).id for name in visuals.description.fixture_bodies]
        self._data = mujoco.MjData(model)
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom)
        self._options = mujoco.MjvOption()
        self._options.sitegroup[:] = self._options.geomgroup[:] = 0
        self._options.geomgroup[VISUAL_GROUP] = 1
        self._view = mujoco.MjvCamera()
        self._view.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._view.fixedcamid = model.camera("agentview").id
        self._viewport = mujoco.MjrRect(0, 0, resolution, resolution)
        self._has_backdrop = BACKDROP_GROUP in model.geom_group
        self._stills: tuple[FloatArray, Image, Image] | None = None
        model.vis.global_.offwidth = model.vis.global_.offheight = resolution
        gl_context().make_current()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)

    def place_fixtures(self, poses: FloatArray) -> None:
        """Move the fixtures to (n, 7) positions and quaternions."""
        model, bodies = self._model, self._fixtures
        if not np.array_equal(poses, np.hstack([model.body_pos[bodies], model.body_quat[bodies]])):
            model.body_pos[bodies], model.body_quat[bodies] = poses[:, :3], poses[:, 3:]
            self._stills = None

    def render(self, qpos: FloatArray, camera: Camera, still: bool = True) -> Image:
        """Return what `camera` sees in state `qpos`. One that is not `still` keeps no backdrop."""
        model, data, index = self._model, self._data, self._view.fixedcamid
        data.qpos = qpos
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        data.cam_xpos[index], data.cam_xmat[index] = camera.position, camera.axes.ravel()
        model.cam_fovy[index] = camera.fovy_deg
        if not still:
            return self._draw_close_up(camera)
        if not self._has_backdrop:
            return self._draw(mujoco.mjtCatBit.mjCAT_ALL, whole=True)

        view = np.append(camera.extrinsics(), camera.fovy_deg)
        if not self._stills or not np.array_equal(self._stills[0], view):
            static = mujoco.mjtCatBit.mjCAT_STATIC
            self._stills = view, self._draw(static, whole=False), self._draw(static, whole=True)
        _, bare, whole = self._stills
        frame = self._draw(mujoco.mjtCatBit.mjCAT_ALL, whole=False)
        return np.where((frame == bare).all(axis=2, keepdims=True), whole, frame)

    def _draw_close_up(self, camera: Camera) -> Image:
        hidden, reflections = unseen(self._model, self._data, camera)
        groups = self._model.geom_group.copy()
        self._model.geom_group[hidden] = _HIDDEN_GROUP
        frame = self._draw(mujoco.mjtCatBit.mjCAT_ALL, whole=True, reflections=reflections)
        self._model.geom_group = groups
        return frame

    def _draw(self, categories: mujoco.mjtCatBit, whole: bool, reflections: bool = True) -> Image:
        self._options.geomgroup[BACKDROP_GROUP] = whole
        self._scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = whole and reflections
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SKYBOX] = whole
        mujoco.mjv_updateScene(
            self._model, self._data, self._options, None, self._view, categories, self._scene
        )
        gl_context().make_current()
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        mujoco.mjr_render(self._viewport, self._scene, self._context)
        bottom_up = np.empty((self.resolution, self.resolution, 3), np.uint8)
        mujoco.mjr_readPixels(bottom_up, None, self._viewport, self._context)
        return bottom_up[::-1].copy()
