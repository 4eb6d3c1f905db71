"""A scene's MJCF source, with asset paths that hold on any machine."""

from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import mujoco

from viewshift.common.formats import SOURCE
from viewshift.common.store import Json, replacing
from viewshift.sim.rim import RIM_GRASP_M
from viewshift.sim.scene import Description


def _roots(assets: Path) -> dict[str, Path]:
    robosuite = find_spec("robosuite")
    assert robosuite and robosuite.origin
    return {"libero": assets.resolve(), "robosuite": Path(robosuite.origin).parent.resolve()}


def save_source(
    path: Path, mjcf: ElementTree.Element, description: Description, assets: Path, provenance: Json
) -> None:
    """Write `mjcf`, with each file named relative to LIBERO's assets or to robosuite."""
    roots = _roots(assets)
    for element in mjcf.iterfind("asset/*[@file]"):
        file = Path(element.attrib["file"]).resolve()
        owner = next(name for name, root in roots.items() if file.is_relative_to(root))
        element.set("file", f"{owner}/{file.relative_to(roots[owner]).as_posix()}")
    with replacing(path) as scratch:
        ElementTree.ElementTree(mjcf).write(scratch, encoding="utf-8")
    SOURCE.seal(path, description.model_dump(), provenance)


def load_source(path: Path, assets: Path, clutter: bool) -> tuple[mujoco.MjSpec, Description]:
    """Read what `save_source` wrote. Without `clutter`, only the bowl and the plate remain."""
    description = Description.model_validate(SOURCE.check(path)["about"])
    mjcf, roots = ElementTree.parse(path).getroot(), _roots(assets)
    for element in mjcf.iterfind("asset/*[@file]"):
        owner, name = element.attrib["file"].split("/", 1)
        element.set("file", str(roots[owner] / name))
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(mjcf, encoding="unicode"))
    if clutter:
        return spec, description
    for name in description.clutter_bodies:
        spec.delete(spec.body(name))
    bare = {"grasp_m": RIM_GRASP_M, "clutter_bodies": (), "fixture_bodies": (), "stored_starts": ()}
    return spec, description.model_copy(update=bare)
