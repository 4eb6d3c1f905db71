"""Results drawn where their cameras are."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.projections.polar import PolarAxes
from matplotlib.ticker import PercentFormatter

from viewshift.report import style
from viewshift.report.comparison import Comparison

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
    """Draw each rotation cell's rate of success, with θ outwards and φ around."""
    canvas, axes = style.panels(comparison, height=1.15, projection="polar")
    for model, records in comparison.rows():
        # At θ = 0 every φ is the same camera.
        poses = records.assign(phi_deg=records.phi_deg.where(records.theta_deg > 0, 0))
        cells = poses.assign(seen=_trained_at(poses)).groupby(["phi_deg", "theta_deg"])
        cells = cells[["place", "seen"]].mean().reset_index()
        panel = axes[model]
        dots = panel.scatter(
            np.radians(cells.phi_deg),
            cells.theta_deg,
            c=cells.place,
            s=13,
            cmap=style.RATE_COLOURS,
            vmin=0,
            vmax=1,
            edgecolors=np.where(cells.seen > 0, style.VERMILION, "none").tolist(),
            zorder=3,
        )
        polar_frame(panel, cells.theta_deg.max())
    label = f"success; θ = {cells.theta_deg.max():g}° at the outer ring; red rims: trained at"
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


def polar_frame(panel: Axes, max_theta_deg: float) -> None:
    """Orient a polar panel as the stock camera sees it: φ = 0 is to its left, φ = 90° above."""
    assert isinstance(panel, PolarAxes)
    panel.set_theta_zero_location("W")
    panel.set_theta_direction(-1)
    panel.set_thetagrids([0, 90, 180, 270], fontsize="small")
    panel.tick_params(pad=0)
    panel.set_yticks([max_theta_deg], [""])
    panel.set_ylim(0, max(1.12 * max_theta_deg, 1))
    panel.grid(linewidth=0.4)
    panel.spines[:].set_visible(False)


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
