"""Compile a layout's physics model."""

from pathlib import Path

from viewshift.common.store import Json
from viewshift.tasks.download import verified_assets
from viewshift.tasks.pruning import physics_model
from viewshift.tasks.scene import Scene
from viewshift.tasks.source import load_source


def main(physics: Path, source: Path, clutter: bool, folder: Path | None, provenance: Json) -> None:
    verified_assets(folder)
    spec, description = load_source(source, clutter)
    Scene(physics_model(spec), description).save(physics, provenance)
