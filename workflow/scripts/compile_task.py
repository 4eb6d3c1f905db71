"""Store the MJCF that LIBERO builds for the task."""

import shutil
from pathlib import Path

# The cache runs this in a process of its own. The import makes its code count as this job's.
import viewshift.tasks.compiler  # noqa: F401
from viewshift.common.formats import SOURCE
from viewshift.common.store import Json, replacing
from viewshift.tasks.cache import compiled
from viewshift.tasks.download import verified_assets
from viewshift.tasks.settings import Task


def main(source: Path, task: Task, folder: Path | None, provenance: Json) -> None:
    verified_assets(folder)
    cached = compiled(task.id, task.fixture_seed)
    with replacing(source) as scratch:
        shutil.copyfile(cached.source, scratch)
    SOURCE.seal(source, cached.physics.description.model_dump(), provenance)
