"""A scene's MJCF source, with asset paths that hold on any machine."""

from pathlib import Path
from xml.etree import ElementTree

import mujoco

from viewshift.common.formats import SOURCE
from viewshift.common.store import Json, replacing
from viewshift.tasks.assets import asset_folder, asset_name, stock_checksums
from viewshift.tasks.description import Description

_FILES = "asset/*[@file]"


def save_source(
    path: Path, mjcf: ElementTree.Element, description: Description, provenance: Json
) -> None:
    """Write `mjcf`, with each file named as in the cache of assets."""
    for element in mjcf.iterfind(_FILES):
        element.set("file", asset_name(Path(element.attrib["file"])))
    with replacing(path) as scratch:
        ElementTree.ElementTree(mjcf).write(scratch, encoding="utf-8")
    SOURCE.seal(path, description.model_dump(), provenance)


def files_of(path: Path) -> dict[str, str]:
    """Return the checksums of the assets that a source names."""
    names = {element.attrib["file"] for element in ElementTree.parse(path).iterfind(_FILES)}
    return {name: checksum for name, checksum in stock_checksums().items() if name in names}


def load_source(path: Path, clutter: bool = True) -> tuple[mujoco.MjSpec, Description]:
    """Read what `save_source` wrote. Without `clutter`, only the goal's objects remain."""
    description = Description.model_validate(SOURCE.check(path)["about"])
    mjcf = ElementTree.parse(path).getroot()
    for element in mjcf.iterfind(_FILES):
        element.set("file", str(asset_folder() / element.attrib["file"]))
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(mjcf, encoding="unicode"))
    if clutter:
        return spec, description
    bare = description.without_clutter()
    for name in description.object_bodies + description.fixture_bodies:
        if name not in bare.object_bodies:
            spec.delete(spec.body(name))
    return spec, bare
