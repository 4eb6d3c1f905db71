"""Compile a layout's visual model: stock, or reduced for a resolution."""

from pathlib import Path

from viewshift.common.store import Json
from viewshift.render.detail import reduced_model
from viewshift.tasks.download import verified_assets
from viewshift.tasks.pruning import visual_model
from viewshift.tasks.scene import Scene
from viewshift.tasks.source import load_source


def main(
    visuals: Path,
    source: Path,
    clutter: bool,
    reduced_for: int | None,
    close_up: bool,
    folder: Path | None,
    provenance: Json,
) -> None:
    verified_assets(folder)
    spec, description = load_source(source, clutter)
    model = (
        reduced_model(spec, description, reduced_for, close_up)
        if reduced_for
        else visual_model(spec)
    )
    Scene(model, description).save(visuals, provenance)
