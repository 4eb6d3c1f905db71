"""Compile what a camera sees of a task."""

from pathlib import Path

from viewshift.tasks.cache import restore_assets
from viewshift.tasks.pruning import visual_model
from viewshift.tasks.scene import Scene
from viewshift.tasks.source import load_source


def load_visuals(source: Path, clutter: bool = True) -> Scene:
    """Return the visual model. That takes a second or two, and storing it would take 200 MB."""
    spec, description = load_source(source, clutter)
    restore_assets(description.task, source)
    return Scene(visual_model(spec), description)
