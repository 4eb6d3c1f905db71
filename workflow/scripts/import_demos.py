"""Store the demos of one of LIBERO's HDF5 files as ours."""

from pathlib import Path
from typing import Literal

from viewshift.common.store import Json
from viewshift.data.demos import write_demos
from viewshift.data.libero_file import read_libero_demos
from viewshift.data.settings import Split
from viewshift.tasks.scene import Scene


def main(
    demos: Path,
    physics: Path,
    file: Path,
    split: Split | Literal["all"],
    count: int | None,
    validation_count: int,
    named: bool,
    provenance: Json,
) -> None:
    read = read_libero_demos(file, Scene.load(physics), split, count, validation_count, named)
    write_demos(demos, read, {"demos": len(read)}, provenance)
