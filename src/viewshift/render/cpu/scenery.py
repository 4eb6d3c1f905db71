"""The user's cache of baked scenes. Tasks share its arrays, and processes map them into memory."""

import hashlib
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import SOURCE
from viewshift.common.store import Format, Json, read_manifest, replacing, write_json
from viewshift.render.cpu.baking import bake
from viewshift.render.visuals import load_visuals
from viewshift.tasks.assets import cache_folder
from viewshift.tasks.cache import code_checksum, made_once

_ARRAY, _SCENERY = Format("baked array", 1), Format("baked scene", 1)
_BAKERS = "baking", "blocks", "mipmaps", "shapes", "../../tasks/pruning"


class Scenery(NamedTuple):
    """What `bake` returned, and each array that it names."""

    baked: Json
    arrays: dict[str, NDArray[Any]]


def scenery(source: Path) -> Scenery:
    """Return a task's scenery, baking it first if it is missing or damaged."""
    name = f"{mujoco.__version__}-{_code(*_BAKERS)}-{SOURCE.check(source)['sha256'][:24]}"
    path = cache_folder("scenery") / f"{name}.json"

    def read() -> Scenery:
        _SCENERY.check(path)
        baked = json.loads(path.read_bytes())
        names = {part[key] for part in baked["parts"] for key in ("mesh", "texels") if key in part}
        return Scenery(baked, {name: _mapped(path.with_name(name)) for name in names})

    def write() -> None:
        visuals = load_visuals(source)
        print(
            f"Preparing the meshes and textures of {visuals.description.task}, once.",
            file=sys.stderr,
        )
        write_json(path, bake(visuals, _keep))
        _SCENERY.seal(path, {}, {})

    return made_once(path.parent, read, write)


@cache
def _code(*names: str) -> str:
    return code_checksum(Path(__file__).parent / f"{name}.py" for name in names)


def _keep(given: NDArray[Any], make: Callable[[Any], NDArray[Any]]) -> str:
    content = hashlib.sha256(f"{given.shape}{_code('blocks', 'mipmaps')}".encode())
    content.update(given.data)
    path = cache_folder("scenery") / f"{content.hexdigest()[:24]}.npy"
    with suppress(ViewshiftError):
        _mapped(path)
        return path.name
    with replacing(path) as scratch:
        np.save(scratch, make(given))
    _ARRAY.seal(path, {"stamp": _stamp(path)}, {})
    return path.name


def _mapped(path: Path) -> Any:
    # A scene has 200 MB, of which a frame reads little. Only a file that was touched is read whole.
    if read_manifest(path)["about"].get("stamp") != _stamp(path):
        _ARRAY.check(path)
    return np.load(path, mmap_mode="r")


def _stamp(path: Path) -> list[int]:
    return [path.stat().st_size, path.stat().st_mtime_ns] if path.exists() else []
