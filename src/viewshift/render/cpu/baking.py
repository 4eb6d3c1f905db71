"""Turn a MuJoCo model into parts and lights, with the choices that its OpenGL code makes."""

from collections.abc import Callable, Iterator
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import FloatArray, Image
from viewshift.common.store import Json
from viewshift.render.cpu import shapes
from viewshift.render.cpu.blocks import packed
from viewshift.render.cpu.lanes import WIDTH
from viewshift.render.cpu.mipmaps import level_sizes, mipmaps
from viewshift.render.cpu.shapes import Shape
from viewshift.tasks.pruning import VISUAL_GROUP
from viewshift.tasks.scene import Scene

Keep = Callable[[NDArray[Any], Callable[[Any], NDArray[Any]]], str]
"""Stores what a function makes of an array, unless that is known, and returns a name for it."""
_KIND, _TEXTURE = mujoco.mjtGeom, mujoco.mjtTexture
_SKY_OF_FAR = 0.7
_PLANE_FROM_BEHIND = 0.3


def bake(visuals: Scene, keep: Keep) -> Json:
    """Return all that is needed to draw a visual model. The first light is the camera's own."""
    model, burners = visuals.model, list(visuals.description.burners)
    data, options = mujoco.MjData(model), mujoco.MjvOption()
    mujoco.mj_forward(model, data)
    model.site_group[:] = 0
    model.site_group[[model.site(name).id for name in burners]] = VISUAL_GROUP
    options.sitegroup = options.geomgroup = np.arange(mujoco.mjNGROUP) == VISUAL_GROUP
    scene = mujoco.MjvScene(model, maxgeom=model.ngeom + len(burners))
    mujoco.mjv_updateScene(
        model, data, options, None, mujoco.MjvCamera(), mujoco.mjtCatBit.mjCAT_ALL, scene
    )
    parts = []
    for geom in scene.geoms[: scene.ngeom]:
        is_site = geom.objtype == mujoco.mjtObj.mjOBJ_SITE
        item = (model.site if is_site else model.geom)(geom.objid)
        axes = np.empty(9)
        mujoco.mju_quat2Mat(axes, item.quat)
        index = model.mat_texid[geom.matid, mujoco.mjtTextureRole.mjTEXROLE_RGB]
        common = {
            "body": model.body(item.bodyid[0]).name,
            "pose": np.column_stack([axes.reshape(3, 3), item.pos]).tolist(),
            "burner": burners.index(item.name) if is_site else None,
            "colour": geom.rgba[:3].tolist(),
            "emission": geom.emission,
            "specular": geom.specular,
            "shininess": geom.shininess * 128,
        }
        if textured := geom.matid >= 0 and index >= 0:
            common |= _texture(model, index, keep)
        for shape, opacity, reflectance in _surfaces(model, geom):
            if textured and not geom.texcoord:
                shape = shape._replace(coordinates=_generated(model, geom, index, shape))
            finish = {"opacity": float(opacity), "reflectance": reflectance}
            finish["top_m"] = float(shape.points[..., 2].max())
            parts.append(common | _mesh(shape, keep) | finish)
    return {
        "parts": [*parts, _sky(model, keep)],
        "lights": [_light(light) for light in scene.lights[: scene.nlight]],
        "near_m": model.vis.map.znear * model.stat.extent,
    }


def _surfaces(model: mujoco.MjModel, geom: mujoco.MjvGeom) -> Iterator[tuple[Shape, float, float]]:
    """Yield a geom's shapes, each with its opacity and its reflectance."""
    size, opacity = geom.size.astype(float), geom.rgba[3]
    if geom.type == _KIND.mjGEOM_PLANE:
        plane = shapes.plane(model.geom_size[geom.objid])
        yield plane, opacity, geom.reflectance
        yield plane.inside_out(), opacity * _PLANE_FROM_BEHIND, 0
    elif geom.type == _KIND.mjGEOM_BOX:
        top, *others = shapes.box_sides(size)
        if geom.reflectance:
            yield top, opacity, geom.reflectance
        yield shapes.joined(others if geom.reflectance else [top, *others]), opacity, 0
    elif geom.type == _KIND.mjGEOM_MESH:
        mesh = shapes.mesh(model, model.geom_dataid[geom.objid])
        # A transparent part is drawn as one layer, so what may overlap must be several parts.
        for piece in shapes.pieces(mesh) if opacity < 1 else [mesh]:
            yield piece, opacity, 0
    else:
        round_ones = {_KIND.mjGEOM_CYLINDER: shapes.cylinder, _KIND.mjGEOM_CAPSULE: shapes.capsule}
        yield round_ones[_KIND(geom.type)](size), opacity, 0


def _generated(model: mujoco.MjModel, geom: mujoco.MjvGeom, index: int, shape: Shape) -> FloatArray:
    """Return the texture coordinates of a geom that has none of its own."""
    scale: FloatArray = np.where(model.mat_texuniform[geom.matid], geom.size, 1)
    if model.tex_type[index] != _TEXTURE.mjTEXTURE_2D:
        return shape.coordinates * scale
    repeats: FloatArray = model.mat_texrepeat[geom.matid] * scale[:2]
    if geom.dataid >= 0:
        repeats /= geom.size[:2]
    return np.array(shape.coordinates * [repeats[0] / 2, -repeats[1] / 2, 0] - 0.5)


def _sky(model: mujoco.MjModel, keep: Keep) -> Json:
    """Return a cylinder that glows, to be drawn around the camera."""
    radius_m = _SKY_OF_FAR * model.vis.map.zfar * model.stat.extent
    shape = shapes.cylinder(np.full(3, radius_m)).inside_out()
    shape = shape._replace(coordinates=shape.coordinates[..., [0, 2, 1]] * [1, 1, -1])
    texture = _texture(model, list(model.tex_type).index(_TEXTURE.mjTEXTURE_SKYBOX), keep)
    place = {"body": "world", "pose": np.eye(3, 4).tolist(), "burner": None, "reflectance": 0}
    return place | {"colour": [1, 1, 1], "opacity": 1, "emission": 1} | texture | _mesh(shape, keep)


def _mesh(shape: Shape, keep: Keep) -> Json:
    name = keep(np.array(shape, float, order="C"), lambda arrays: packed(Shape(*arrays)))
    return {"mesh": name, "blocks": -(-len(shape.points) // WIDTH**2) * WIDTH}


def _texture(model: mujoco.MjModel, index: int, keep: Keep) -> Json:
    width, height = int(model.tex_width[index]), int(model.tex_height[index])
    faces: Image = model.tex_data[model.tex_adr[index] :][: 3 * width * height]
    if cube := bool(model.tex_type[index] != _TEXTURE.mjTEXTURE_2D):
        faces, height = np.resize(faces, 6 * 3 * width**2), width
    faces = faces.reshape(-1, height, width, 3)
    counts = [len(faces) * w * h for w, h in level_sizes(width, height)]
    starts = np.cumsum([0, *counts, *[0] * (31 - len(counts))]).tolist()
    sizes = {"width": width, "height": height, "levels": len(counts), "level_starts": starts}
    return sizes | {"texels": keep(faces, mipmaps), "cube": cube}


def _light(light: mujoco.MjvLight) -> Json:
    return {name: getattr(light, name).tolist() for name in ("ambient", "diffuse", "specular")} | {
        "spot": bool(light.type == mujoco.mjtLightType.mjLIGHT_SPOT),
        "position": light.pos.tolist(),
        "backward": (-light.dir).tolist(),
        "cos_cutoff": np.cos(np.radians(light.cutoff)),
        "exponent": light.exponent,
    }
