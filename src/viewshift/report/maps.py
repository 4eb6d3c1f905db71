"""Results drawn where their cameras are."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.projections.polar import PolarAxes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from viewshift.report import style
from viewshift.report.camera_table import camera_names
from viewshift.report.comparison import Comparison

_MOST_NUMBERED, _MOST_APART = 16, 100
_OUTCOME_COLOURS = {"miss": style.VERMILION, "grasp": style.YELLOW, "place": style.BLUE}


def heatmaps(comparison: Comparison) -> Figure:
    """Draw each translation cell, divided among the outcomes of its episodes."""
    canvas, axes = style.panels(comparison, height=1.15, aspect="equal")
    xs, ys = (sorted(set(comparison.records[key])) for key in ("dx_m", "dy_m"))
    for model, records in comparison.rows():
        panel = axes[model]
        for (dx, dy), cell in records.groupby(["dx_m", "dy_m"]):
            x, y = xs.index(dx), ys.index(dy)
            bottom = y - 0.47
            for outcome, colour in _OUTCOME_COLOURS.items():
                height = 0.94 * (cell.outcome == outcome).mean()
                panel.add_patch(Rectangle((x - 0.47, bottom), 0.94, height, color=colour, lw=0))
                bottom += height
            if _trained_at(cell).any():
                panel.plot(x, y, **_SEEN)
        panel.set_xticks(range(len(xs)), [f"{100 * x:g}" for x in xs], fontsize="small")
        panel.set_yticks(range(len(ys)), [f"{100 * y:g}" for y in ys], fontsize="small")
        panel.set(xlim=(-0.5, len(xs) - 0.5), ylim=(-0.5, len(ys) - 0.5), xlabel="dx (cm)")
        panel.spines[:].set_visible(False)
    canvas.supylabel("dy (cm)")
    handles = [Patch(color=colour, label=name) for name, colour in _OUTCOME_COLOURS.items()]
    canvas.legend(handles=[*handles, _seen_handle()], loc="outside lower center", ncols=4)
    return canvas


def polar(comparison: Comparison) -> Figure:
    """Draw each camera's rate of success, with θ outwards and φ around.

    A few cameras are numbered, and named below. Those that would hide each other are drawn apart.
    """
    first = comparison.records.drop_duplicates("camera").set_index("camera")
    few, reach = len(first) <= _MOST_NUMBERED, max(first.theta_deg.max(), 5)
    canvas, axes = style.panels(comparison, height=1.3, projection="polar")
    true = (first.theta_deg * np.exp(1j * np.radians(first.phi_deg))).to_numpy()
    places = _apart(true, reach * (0.27 if few else 0.07))
    angles, radii = np.angle(places), np.abs(places)
    for model, records in comparison.rows():
        cameras = records.assign(seen=_trained_at(records)).groupby("camera")
        cameras, panel = cameras[["place", "seen"]].mean().loc[first.index], axes[model]
        dots = panel.scatter(
            angles,
            radii,
            c=cameras.place,
            s=90 if few else 13,
            cmap=style.RATE_COLOURS,
            vmin=0,
            vmax=1,
            edgecolors=np.where(cameras.seen > 0, style.VERMILION, "none").tolist(),
            zorder=3,
            clip_on=False,
        )
        for number, rate in enumerate(cameras.place if few else ()):
            look: dict[str, Any] = {
                "color": "black" if rate > 0.55 else "white",
                "fontsize": "x-small",
            }
            panel.text(
                angles[number], radii[number], f"{number + 1}", ha="center", va="center", **look
            )
        for ends in np.c_[true, places][(true != places) & few]:
            panel.plot(np.angle(ends), np.abs(ends), color="black", linewidth=0.5, zorder=2.5)
        rings = polar_frame(panel, max(reach, radii.max()))
    label = f"success; rings at θ = {rings}; red rims: trained at"
    label += "; a line leads to the true place" * bool(few and (true != places).any())
    if few:
        names = camera_names(comparison)
        key = ",  ".join(
            f"{n}\N{NO-BREAK SPACE}{names[cell]}" for n, cell in enumerate(first.cell, 1)
        )
        label += "\n" + textwrap.fill(key, 100)
    canvas.colorbar(
        dots,
        ax=list(axes.values()),
        location="bottom",
        shrink=0.5,
        aspect=40,
        label=label,
        format=PercentFormatter(1),
    )
    return canvas


def _apart(points: NDArray[Any], gap: float) -> NDArray[Any]:
    """Return complex `points`, each moved just clear of those before it, unless they are many."""
    placed = points.copy()
    spiral = gap / 8 * np.sqrt(np.arange(600)) * np.exp(2.4j * np.arange(600))
    for number in range(1, len(points) if len(points) <= _MOST_APART else 0):
        tries = points[number] + spiral
        placed[number] = tries[
            (np.abs(tries[:, None] - placed[:number]) >= gap).all(axis=1).argmax()
        ]
    return placed


def polar_frame(panel: Axes, max_theta_deg: float) -> str:
    """Orient a polar panel as the stock camera sees it, and return the θ of its rings as text."""
    assert isinstance(panel, PolarAxes)
    panel.set_theta_zero_location("W")
    panel.set_theta_direction(-1)
    panel.set_thetagrids([0, 90, 180, 270], ["left", "above", "right", "below"], fontsize="small")
    panel.tick_params(pad=0)
    rings = [
        ring
        for ring in MaxNLocator(3).tick_values(0, max_theta_deg)
        if 0 < ring <= 1.1 * max_theta_deg
    ]
    panel.set_yticks(rings, [""] * len(rings))
    panel.set_ylim(0, max(1.12 * max_theta_deg, 1))
    panel.grid(linewidth=0.4)
    panel.spines[:].set_visible(False)
    return ", ".join(f"{ring:g}°" for ring in rings)


_SEEN: dict[str, Any] = {
    "marker": "o",
    "color": "white",
    "markeredgecolor": "black",
    "linestyle": "",
}


def _seen_handle() -> Line2D:
    return Line2D([], [], label="training pose", **_SEEN)


def _trained_at(records: pd.DataFrame) -> pd.Series:
    return (records.region == "seen") & (records.needs != "nothing")
