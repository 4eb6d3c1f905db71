"""Give a task of libero_object the groceries that it lacks."""

from pathlib import Path

from viewshift.common.settings import Many
from viewshift.common.store import Json
from viewshift.tasks.groceries import add_groceries


def main(source: Path, own: Path, donors: Many[Path], provenance: Json) -> None:
    add_groceries(source, own, donors, provenance)
