"""Open the renderer that a setting names."""

from pathlib import Path

from viewshift.geometry.lens import Size
from viewshift.render.cpu.frames import CpuRenderer
from viewshift.render.renderer import Renderer
from viewshift.render.settings import Detail
from viewshift.render.stock import StockRenderer
from viewshift.render.visuals import load_visuals
from viewshift.tasks.scene import Scene


def open_renderer(source: Path, physics: Scene, size: Size, detail: Detail = "fast") -> Renderer:
    """Return a renderer for the states of `physics`, which was compiled from `source`."""
    if detail == "fast":
        return CpuRenderer(source, physics, size)
    return StockRenderer(load_visuals(source, physics.description.placement is not None), size)
