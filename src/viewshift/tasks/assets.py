"""The user's cache of meshes and textures: LIBERO's, and the robot's from robosuite."""

import csv
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from viewshift.common.store import sha256

ROBOT = "robosuite/"
"""The start of the names of robosuite's files."""


def stock_checksums() -> dict[str, str]:
    """Return the SHA-256 of each asset at LIBERO's commit 8f1084e or in robosuite 1.4.0."""
    with Path(__file__).with_name("assets.tsv").open(encoding="utf-8") as file:
        return {row["path"]: row["sha256"] for row in csv.DictReader(file, delimiter="\t")}


def cache_folder(name: str) -> Path:
    """Return one of the folders of the user's cache."""
    return user_cache_path("viewshift") / name


def asset_folder() -> Path:
    """Return where the assets are."""
    return cache_folder("assets")


def robosuite_folder() -> Path:
    """Return where the installed robosuite has its own."""
    robosuite = find_spec("robosuite")
    assert robosuite and robosuite.origin
    return Path(robosuite.origin).resolve().parent / "models" / "assets"


def asset_name(file: Path) -> str:
    """Return the name in the cache of a file that LIBERO has put into a scene."""
    if (file := file.resolve()).is_relative_to(robosuite_folder()):
        return ROBOT + file.relative_to(robosuite_folder()).as_posix()
    return file.relative_to(asset_folder().resolve()).as_posix()


def missing_assets(checksums: dict[str, str], root: Path | None = None) -> dict[str, str]:
    """Return those of `checksums` whose file the cache, or `root`, lacks or holds altered."""
    root = root or asset_folder()
    return {
        name: checksum
        for name, checksum in checksums.items()
        if not (root / name).is_file() or sha256(root / name) != checksum
    }
