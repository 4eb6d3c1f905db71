"""Draw one of the figures that show the scene."""

from pathlib import Path

from viewshift.common.plugins import load
from viewshift.data.settings import PAPER_RESOLUTION, Augmentation
from viewshift.geometry.pose import Pose
from viewshift.render.renderer import Renderer
from viewshift.report import pictures, style
from viewshift.report.settings import Style
from viewshift.tasks.source import load_visuals
from viewshift.tasks.world import WorldState


def main(
    pdf: Path,
    png: Path,
    visuals: Path,
    look: Style,
    picture: str,
    augmentations: list[tuple[str, Augmentation]],
    grids: list[tuple[str, list[Pose]]],
) -> None:
    style.use(look)
    # The user's imports may crash a process that has started OpenGL.
    for _, augmentation in augmentations:
        if augmentation.function:
            load(augmentation.function)
    scene = load_visuals(visuals)
    world, arena = WorldState(scene.rest_qpos), scene.description.task.arena
    shoot = pictures.Photographer(Renderer(scene, PAPER_RESOLUTION), world, arena)
    poses = dict(grids)
    draw = {
        "augmentation_grid": lambda: pictures.augmentation_grid(shoot, dict(augmentations)),
        "cameras": lambda: pictures.contact_sheet(shoot, poses),
        "crop_vs_translation": lambda: pictures.crop_vs_translation(shoot),
        "distribution_overview": lambda: pictures.distribution_overview(
            shoot, poses["training"], poses["held_out"]
        ),
    }
    style.save(draw[picture](), pdf, png)
