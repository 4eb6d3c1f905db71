"""Draw one of the figures that show the scene."""

from pathlib import Path

from viewshift.data.settings import PAPER_RESOLUTION, Augmentation
from viewshift.geometry.pose import Pose
from viewshift.render.choice import open_renderer
from viewshift.report import pictures, style
from viewshift.report.settings import Style
from viewshift.sim.hand import Hand
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import WorldState


def main(
    pdf: Path,
    png: Path,
    source: Path,
    physics: Path,
    look: Style,
    picture: str,
    augmentations: list[tuple[str, Augmentation]],
    grids: list[tuple[str, list[Pose]]],
    names: dict[str, dict[str, str]],
) -> None:
    style.use(look)
    scene = Scene.load(physics)
    world, arena = WorldState(scene.rest_qpos), scene.description.task.arena
    renderer = open_renderer(source, scene, PAPER_RESOLUTION)
    shoot = pictures.Photographer(renderer, world, arena, Hand(scene.model))
    poses = dict(grids)
    draw = {
        "augmentation_grid": lambda: pictures.augmentation_grid(shoot, dict(augmentations)),
        "cameras": lambda: pictures.contact_sheet(shoot, poses, names),
        "crop_vs_translation": lambda: pictures.crop_vs_translation(shoot),
        "distribution_overview": lambda: pictures.distribution_overview(
            shoot, poses["training"], poses["held_out"]
        ),
    }
    style.save(draw[picture](), pdf, png)
