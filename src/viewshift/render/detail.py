"""Reduce a scene's visual detail to what a small frame can show."""

import cv2
import mujoco
import numpy as np

from viewshift.render.meshes import Mesh, simplify
from viewshift.tasks.description import Description
from viewshift.tasks.pruning import BACKDROP_GROUP, VISUAL_GROUP, visual_model

# A frame spans about this much of the table.
_FRAME_WIDTH_M = 0.9
_ERROR_PX = 0.6
_FEW_FACES = 100
# A coarse textured mesh is mostly seams, and falls apart when it is simplified.
_FEW_TEXTURED_FACES = 1000
_TEXELS_PER_PIXEL = 4


def reduced_model(
    spec: mujoco.MjSpec, description: Description, resolution: int, close_up: bool = False
) -> mujoco.MjModel:
    """Compile `spec` with fewer triangles, smaller textures, and the robot's base as backdrop.

    The goal's objects keep every triangle: a bowl's fine patterns change with any simplification.
    For the wrist camera's `close_up` view, so does the gripper, and textures keep more detail.
    Beyond the `tabletop` room only the robot is simplified, since large coarse faces change colour.
    """
    stock = visual_model(spec)
    task_bodies = [stock.body(name).id for name in description.goal.bodies]
    if close_up:
        task_bodies += [i for i in range(stock.nbody) if stock.body(i).name.startswith("gripper")]
    is_robot = stock.body_rootid == stock.body("robot0_base").id
    is_base = (stock.body_weldid == 0) & is_robot
    if description.task.room != "tabletop":
        task_bodies += np.flatnonzero(~is_robot).tolist()
    for index, geom in enumerate(spec.geoms):
        body = stock.geom_bodyid[index]
        if geom.group != VISUAL_GROUP or body in task_bodies:
            continue
        if is_base[body]:
            geom.group = BACKDROP_GROUP
        mesh = _read_mesh(stock, index) if geom.meshname else None
        if mesh and len(mesh.corners) > (_FEW_FACES if mesh.uv is None else _FEW_TEXTURED_FACES):
            geom.meshname = f"reduced{index}"
            _add_mesh(spec, geom.meshname, simplify(mesh, _ERROR_PX * _FRAME_WIDTH_M / resolution))
    files, side = {}, _TEXELS_PER_PIXEL * resolution * (2 if close_up else 1)
    for index, texture in enumerate(spec.textures):
        if texture.file and (png := _shrunk_texture(stock, index, side)):
            texture.file = f"reduced{index}.png"
            texture.colorspace = mujoco.mjtColorSpace(stock.tex_colorspace[index])
            files[texture.file] = png
    spec.assets = files
    # No light in these scenes casts a shadow, yet the shadow map would be allocated.
    spec.visual.quality.shadowsize = 0
    return visual_model(spec)


def _shrunk_texture(stock: mujoco.MjModel, index: int, side: int) -> bytes | None:
    """Return a square texture as a PNG, halved as mipmapping would while it stays `side` wide."""
    width = int(stock.tex_width[index])
    halvings = int(np.log2(width / side))
    if halvings < 1 or stock.tex_height[index] != width:
        return None
    rgb = stock.tex_data[stock.tex_adr[index] :][: 3 * width**2].reshape(width, width, 3)
    small = cv2.resize(rgb, (width >> halvings,) * 2, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".png", small[..., ::-1])[1].tobytes()


def _read_mesh(model: mujoco.MjModel, geom: int) -> Mesh:
    index, material = model.geom_dataid[geom], model.geom_matid[geom]
    faces = slice(model.mesh_faceadr[index], model.mesh_faceadr[index] + model.mesh_facenum[index])
    corners = model.mesh_vert[model.mesh_vertadr[index] + model.mesh_face[faces]]
    normals = model.mesh_normal[model.mesh_normaladr[index] + model.mesh_facenormal[faces]]
    first_uv = model.mesh_texcoordadr[index]
    textured = first_uv >= 0 and material >= 0 and model.mat_texid[material].max() >= 0
    uv = model.mesh_texcoord[first_uv + model.mesh_facetexcoord[faces]] if textured else None
    # The compiler moves a mesh into its inertial frame; this undoes the move.
    axes = np.empty(9)
    mujoco.mju_quat2Mat(axes, model.mesh_quat[index])
    to_source = axes.reshape(3, 3).T
    return Mesh(corners @ to_source + model.mesh_pos[index], normals @ to_source, uv)


def _add_mesh(spec: mujoco.MjSpec, name: str, mesh: Mesh) -> None:
    spec.add_mesh(
        name=name,
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        uservert=mesh.corners.ravel(),
        userface=np.arange(3 * len(mesh.corners)),
        usernormal=mesh.normals.ravel(),
        usertexcoord=[] if mesh.uv is None else mesh.uv.ravel(),
    )
