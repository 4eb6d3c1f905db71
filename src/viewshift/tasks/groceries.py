"""A scene of libero_object that has all ten groceries, of which an episode shows six."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from viewshift.common.arrays import FloatArray
from viewshift.common.formats import SOURCE
from viewshift.common.store import Json, replacing
from viewshift.tasks.description import Description
from viewshift.tasks.goal import InRegion

BASKET = "basket_1_main"
_FAR_M = 20.0


def out_of_sight(number: int) -> tuple[float, float]:
    """Return an x and y far beyond the walls, where the object of that number may wait."""
    return _FAR_M, float(number)


def is_in_sight(position: FloatArray) -> bool:
    """Return whether an object stands in the room."""
    return bool(position[0] < _FAR_M / 2)


def add_groceries(path: Path, source: Path, donors: Sequence[Path], provenance: Json) -> None:
    """Write `source` with the objects that only `donors` have, and a goal that allows no stray."""
    mjcf, own = ElementTree.parse(source).getroot(), _description(source)
    [world], [assets] = mjcf.findall("worldbody"), mjcf.findall("asset")
    bodies, rest = list(own.object_bodies), dict(own.rest_qpos)
    for donor in donors:
        other, theirs = ElementTree.parse(donor).getroot(), _description(donor)
        for body in (body for body in theirs.object_bodies if body not in bodies):
            # robosuite starts the names of an object's parts with its own.
            prefix = body.removesuffix("main")
            world.extend(other.findall(f"worldbody/body[@name='{body}']"))
            assets.extend(
                a for a in other.iterfind("asset/*") if a.get("name", "").startswith(prefix)
            )
            joint = f"{prefix}joint0"
            rest[joint] = *out_of_sight(len(bodies)), *theirs.rest_qpos[joint][2:]
            bodies.append(body)
    [wanted] = own.goal.predicates
    assert isinstance(wanted, InRegion)
    groceries = [body for body in bodies if body != wanted.body and body != BASKET]
    strays = [InRegion(text=body, body=body, site=wanted.site) for body in groceries]
    changes = {
        "goal": own.goal.model_copy(update={"strays": tuple(strays)}),
        "object_bodies": tuple(bodies),
        "rest_qpos": rest,
        "stored_starts": (),
    }
    with replacing(path) as scratch:
        ElementTree.ElementTree(mjcf).write(scratch, encoding="utf-8")
    SOURCE.seal(path, own.model_copy(update=changes).model_dump(), provenance)


def _description(source: Path) -> Description:
    return Description.model_validate(SOURCE.check(source)["about"])
