"""Figures that show the scene itself."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from viewshift.common.arrays import Image
from viewshift.common.progress import progress
from viewshift.common.seeds import stream
from viewshift.data.augment import apply_function, scaled_warp, warp_image
from viewshift.data.settings import PAPER_RESOLUTION, Augmentation
from viewshift.geometry.arena import Arena
from viewshift.geometry.camera import transform
from viewshift.geometry.orbit import orbit, regions
from viewshift.geometry.pose import Mount, Pose
from viewshift.geometry.warp import Warp
from viewshift.render.renderer import Renderer
from viewshift.report import style
from viewshift.report.maps import polar_frame
from viewshift.sim.hand import Hand
from viewshift.tasks.world import WorldState

_SWEEP = (-1.0, -0.5, 0.0, 0.5, 1.0)
_STRIP = 5


@dataclass(frozen=True)
class Photographer:
    """Takes pictures of one state of a scene."""

    renderer: Renderer
    world: WorldState
    arena: Arena
    hand: Hand

    def __call__(self, pose: Pose) -> Image:
        return self.renderer.render(self.world, pose.camera(self.arena))

    def from_the_wrist(self, pose: Pose) -> Image:
        """Return the wrist camera's frame."""
        return self.renderer.render(self.world, self.hand.camera(self.world.qpos, pose.wrist))


def _show(panel: Axes, image: Image, title: str = "", border: str | None = None) -> None:
    panel.imshow(image)
    panel.set_xticks([])
    panel.set_yticks([])
    panel.set_title(title, fontsize="small", pad=3, parse_math=False)
    panel.spines[:].set(visible=bool(border), color=border, linewidth=2)


def _pose_title(pose: Pose, arena: Arena) -> str:
    theta, phi, dx, dy, *_ = orbit(pose, arena)
    if theta or pose.phi_deg:
        return f"θ {theta:.0f}°, φ {phi:.0f}°"
    return f"{100 * dx:.3g}, {100 * dy:.3g} cm" if dx or dy else pose.name


def augmentation_grid(shoot: Photographer, augmentations: Mapping[str, Augmentation]) -> Figure:
    """Draw a row for each augmentation, its warp swept from one end of its range to the other."""
    rows = list(augmentations)
    canvas, frame = style.figure(0.19 * len(rows) + 0.03), shoot(Pose())
    axes = canvas.subplots(len(rows), len(_SWEEP), squeeze=False)
    for name, line in zip(rows, axes, strict=True):
        for amount, panel in zip(_SWEEP, line, strict=True):
            matrix = scaled_warp(augmentations[name], np.full(7, amount)).matrix(PAPER_RESOLUTION)
            title = f"strength × {amount:g}" if name == rows[0] else ""
            image = warp_image(frame, matrix, augmentations[name].border)
            if augmentations[name].function:
                image, _ = apply_function(image, augmentations[name], stream("sweep", str(amount)))
            _show(panel, image, title)
        line[0].set_ylabel(name)
    return canvas


def distribution_overview(
    shoot: Photographer, training: Sequence[Pose], held_out: Sequence[Pose]
) -> Figure:
    """Draw the held-out grid as a polar plot, beside frames from training and held-out cameras."""
    canvas = style.figure(0.36)
    left, right = canvas.subfigures(1, 2, squeeze=False, width_ratios=[1, 2.3])[0]
    where = regions(held_out, training, shoot.arena)
    unseen = [pose for pose, region in zip(held_out, where, strict=True) if region != "seen"]
    panel = left.add_subplot(projection="polar")
    groups = (training, "training", style.GREEN, "s"), (unseen, "held out", style.VERMILION, "o")
    for poses, name, colour, marker in groups:
        orbits = [orbit(pose, shoot.arena) for pose in poses]
        phi, theta = np.radians([o.phi_deg for o in orbits]), [o.theta_deg for o in orbits]
        panel.scatter(phi, theta, s=10, color=colour, marker=marker, label=name, zorder=3)
    widest = max(orbit(pose, shoot.arena).theta_deg for pose in held_out)
    polar_frame(panel, widest)
    panel.set_title(f"φ around, θ outwards to {widest:g}°")
    left.legend(loc="outside lower center", ncols=2, handletextpad=0, columnspacing=0.5)
    for (poses, name, colour, _), line in zip(groups, right.subplots(2, _STRIP), strict=True):
        picks = np.unique(np.linspace(0, len(poses) - 1, min(_STRIP, len(poses))).astype(int))
        for pick, frame in zip(picks, line, strict=False):
            _show(frame, shoot(poses[pick]), _pose_title(poses[pick], shoot.arena), colour)
        for spare in line[len(picks) :]:
            spare.set_axis_off()
        line[0].set_ylabel(name)
    return canvas


def crop_vs_translation(shoot: Photographer) -> Figure:
    """Draw shifted frames over frames from a camera that really moved, on both axes.

    Each shift is the one that puts the table's centre where the moved camera sees it.
    """
    canvas, frame = style.figure(0.85), shoot(Pose())
    axes = canvas.subplots(4, len(_SWEEP))
    for lines, key, reach_m in (axes[:2], "dx_m", 0.15), (axes[2:], "dy_m", 0.10):
        for amount, shifted, moved in zip(_SWEEP, *lines, strict=True):
            pose = Pose(**{key: amount * reach_m})
            cameras = pose.camera(shoot.arena), shoot.arena.camera
            seen, stock = (transform(shoot.arena.pivot, c.matrix(len(frame))) for c in cameras)
            du, dv = seen - stock
            matrix = Warp(shift=(du / len(frame), dv / len(frame))).matrix(len(frame))
            pixels = round(du + dv)
            _show(shifted, warp_image(frame, matrix, "black"), f"{pixels:+d} px")
            _show(moved, shoot(pose), f"{key[:2]} {100 * amount * reach_m:+g} cm")
        lines[0][0].set_ylabel("pixels shifted")
        lines[1][0].set_ylabel("camera moved")
    return canvas


def contact_sheet(
    shoot: Photographer, grids: Mapping[str, Sequence[Pose]], names: Mapping[str, dict[str, str]]
) -> Figure:
    """Draw the view from every pose of each grid, eight to a line, and that of a moved wrist."""
    views = {
        grid: [(pose, wrist) for pose in poses for wrist in sorted({False, pose.wrist != Mount()})]
        for grid, poses in grids.items()
    }
    lines = [-(-len(each) // 8) for each in views.values()]
    canvas = style.figure(0.17 * sum(lines) + 0.03 * len(lines))
    parts = canvas.subfigures(len(grids), squeeze=False, height_ratios=[n + 0.2 for n in lines])
    for part, count, (grid, each) in zip(parts.flat, lines, views.items(), strict=True):
        part.suptitle(grid)
        for index, (pose, wrist) in enumerate(progress(each, f"views of {grid}")):
            name = names[grid].get(pose.name) or _pose_title(pose, shoot.arena).replace("_", " ")
            title = textwrap.fill("wrist: " * wrist + name, 14, max_lines=2, placeholder="…")
            image = shoot.from_the_wrist(pose) if wrist else shoot(pose)
            _show(part.add_subplot(count, 8, index + 1), image, title)
    return canvas
