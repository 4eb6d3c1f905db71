"""Compile a layout's physics model."""

from pathlib import Path

from viewshift.common.store import Json
from viewshift.sim.assets import verified_assets
from viewshift.sim.pruning import physics_model
from viewshift.sim.scene import Scene
from viewshift.sim.source import load_source


def main(physics: Path, source: Path, clutter: bool, folder: Path | None, provenance: Json) -> None:
    spec, description = load_source(source, verified_assets(folder), clutter)
    Scene(physics_model(spec), description).save(physics, provenance)
