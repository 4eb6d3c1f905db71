"""Strip a scene down to what physics needs, or to what a camera sees."""

from collections.abc import Callable

import mujoco

VISUAL_GROUP = 1
SHOULDER, NEVER_TOUCHED = "robot0_link1", ("robot0_link0", "world")
"""The arm's first link spins above its base and the floor. Testing its 6,260 corners is slow."""
_ARENA_BYTES = 2**27


def physics_model(spec: mujoco.MjSpec) -> mujoco.MjModel:
    """Compile `spec` without the geoms that are only there to be seen, and without textures."""
    for geom in spec.geoms:
        geom.material = ""
    _delete_geoms(spec, lambda g: g.group == VISUAL_GROUP and not (g.contype or g.conaffinity))
    for other in NEVER_TOUCHED:
        spec.add_exclude(bodyname1=SHOULDER, bodyname2=other)
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_SENSOR
    return _compile(spec)


def visual_model(spec: mujoco.MjSpec) -> mujoco.MjModel:
    """Compile `spec` without the geoms that are only there to collide."""
    _share_assets(spec)
    _delete_geoms(spec, lambda geom: geom.group != VISUAL_GROUP)
    spec.compiler.boundmass = spec.compiler.boundinertia = 1
    return _compile(spec)


def _compile(spec: mujoco.MjSpec) -> mujoco.MjModel:
    # robosuite's limits would have each MjData reserve 1.3 GB.
    spec.njmax, spec.nconmax, spec.memory = -1, -1, _ARENA_BYTES
    return spec.compile()


def _share_assets(spec: mujoco.MjSpec) -> None:
    """Give objects of one kind one copy of their assets. A bowl's take 200 MB to render."""
    meshes: dict[tuple[object, ...], str] = {}
    alike = {m.name: meshes.setdefault((m.file or m.name, *m.scale), m.name) for m in spec.meshes}
    for geom in spec.geoms:
        geom.meshname = alike.get(geom.meshname, "")
    first: dict[tuple[str, int], str] = {}
    shared = {t.name: first.setdefault((t.file or t.name, t.type), t.name) for t in spec.textures}
    for material in spec.materials:
        for role, name in enumerate(material.textures):
            material.textures[role] = shared.get(name, name)


def _delete_geoms(spec: mujoco.MjSpec, unwanted: Callable[[mujoco.MjsGeom], bool]) -> None:
    """Delete the unwanted geoms, and then every mesh, material and texture that is left unused."""
    for geom in filter(unwanted, spec.geoms):
        spec.delete(geom)
    meshes = {geom.meshname for geom in spec.geoms}
    materials = {item.material for item in [*spec.geoms, *spec.sites]}
    textures = {name for item in spec.materials if item.name in materials for name in item.textures}
    textures |= {t.name for t in spec.textures if t.type == mujoco.mjtTexture.mjTEXTURE_SKYBOX}
    for items, used in (
        (spec.meshes, meshes),
        (spec.materials, materials),
        (spec.textures, textures),
    ):
        for item in items:
            if item.name not in used:
                spec.delete(item)
