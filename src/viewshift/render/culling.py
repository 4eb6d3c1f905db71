"""Find the meshes that a camera can't see. Mesa would still transform each of their triangles."""

import mujoco
import numpy as np

from viewshift.common.arrays import BoolArray, FloatArray
from viewshift.geometry.camera import Camera


def unseen(model: mujoco.MjModel, data: mujoco.MjData, camera: Camera) -> tuple[BoolArray, bool]:
    """Return which geoms show neither directly nor in a mirror, and whether any mirror shows."""
    centres, radii = data.geom_xpos, model.geom_rbound
    direct = _in_view(centres, radii, camera)
    # MuJoCo reflects in planes, and in the top faces of boxes.
    is_box = model.geom_type == mujoco.mjtGeom.mjGEOM_BOX
    shiny = (model.geom_matid >= 0) & (model.mat_reflectance[model.geom_matid] > 0)
    mirrors = shiny & (is_box & direct | (model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE))
    seen = direct | (model.geom_type != mujoco.mjtGeom.mjGEOM_MESH)
    for mirror in np.flatnonzero(mirrors):
        normal = data.geom_xmat[mirror, 2::3]
        heights = (centres - centres[mirror]) @ normal - is_box[mirror] * model.geom_size[mirror, 2]
        seen |= _in_view(centres - 2 * heights[:, None] * normal, radii, camera)
    return ~seen, bool(mirrors.any())


def _in_view(centres: FloatArray, radii: FloatArray, camera: Camera) -> BoolArray:
    """Return which spheres reach inside all four sides of the view."""
    local, half = (centres - camera.position) @ camera.axes, np.radians(camera.fovy_deg) / 2
    outside_m = np.abs(local[:, :2]).max(axis=1) * np.cos(half) + local[:, 2] * np.sin(half)
    inside: BoolArray = outside_m <= radii
    return inside
