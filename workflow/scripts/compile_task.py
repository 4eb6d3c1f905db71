"""Store the MJCF that LIBERO builds for the task."""

from pathlib import Path

from viewshift.common.store import Json
from viewshift.sim.assets import verified_assets
from viewshift.sim.compiler import compile_task
from viewshift.sim.settings import Task
from viewshift.sim.source import save_source


def main(source: Path, task: Task, folder: Path | None, provenance: Json) -> None:
    assets = verified_assets(folder)
    save_source(source, *compile_task(task, assets), assets, provenance)
