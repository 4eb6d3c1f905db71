"""The one style of all figures. Its colours, Okabe and Ito's and cividis, suit colour blindness."""

import io
import itertools
import math
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from viewshift.common.store import replacing
from viewshift.report.comparison import Comparison
from viewshift.report.settings import Style

BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, YELLOW, GREY = "#E69F00", "#56B4E9", "#F0E442", "#777777"
PALETTE = BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, YELLOW, "#000000"
RATE_COLOURS = "cividis"


def use(style: Style) -> None:
    """Make `style` the style of every figure drawn from now on, whatever matplotlibrc says."""
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(
        {
            "font.size": style.font_size_pt,
            "axes.titlesize": "medium",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "figure.figsize": (style.width_in, style.width_in),
            "figure.labelsize": "medium",
            "figure.constrained_layout.use": True,
            "legend.frameon": False,
            "lines.linewidth": 1.2,
            "lines.markersize": 4,
            "pdf.fonttype": 42,
            "savefig.dpi": style.dpi,
            "text.parse_math": False,
        }
    )


def figure(aspect: float) -> Figure:
    """Return an empty figure of the style's width, `aspect` times as high."""
    width = matplotlib.rcParams["figure.figsize"][0]
    return Figure(figsize=(width, aspect * width))


def panels(comparison: Comparison, height: float, **options: Any) -> tuple[Figure, dict[str, Axes]]:
    """Return a figure with a titled panel for each row of a table, four to a line."""
    models = comparison.table.rows
    columns = min(len(models), 4)
    lines = math.ceil(len(models) / columns)
    canvas = figure(lines * height / max(columns, 3) + 0.08)
    axes = {m: canvas.add_subplot(lines, columns, i + 1, **options) for i, m in enumerate(models)}
    for index, (model, panel) in enumerate(axes.items()):
        panel.set_title(textwrap.fill(comparison.labels[model], 24))
        panel.tick_params(labelleft=index % columns == 0)
    return canvas, axes


def model_lines(comparison: Comparison) -> dict[str, dict[str, Any]]:
    """Return each row's colour, marker and dashes. Controls are grey and dashed."""
    colours: Iterator[str] = itertools.cycle(c for c in PALETTE if c != YELLOW)
    lines = {}
    for model, marker in zip(comparison.table.rows, itertools.cycle("os^Dv<>PX*")):
        control = model in comparison.table.controls
        colour = GREY if control else next(colours)
        lines[model] = {"color": colour, "marker": marker, "linestyle": "--" if control else "-"}
    return lines


def model_legend(canvas: Figure, comparison: Comparison, models: Sequence[str]) -> None:
    """Add a legend of `models` below the figure."""
    handles = [Line2D([], [], **model_lines(comparison)[model]) for model in models]
    labels = [comparison.labels[model] for model in models]
    columns = min(len(labels), 4, max(1, 100 // (max(map(len, labels), default=0) + 6)))
    canvas.legend(handles, labels, loc="outside lower center", ncols=columns)


def plain_log_labels(axis: Axis) -> None:
    """Label a logarithmic axis at 1, 2 and 5 in decimals; the default labels need math text."""
    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def save(canvas: Figure, *paths: Path) -> None:
    """Write the figure in the format of each path."""
    for path in paths:
        # Written straight to a full disk, a PDF would fail with an error that hides the cause.
        content, kind = io.BytesIO(), path.suffix[1:]
        canvas.savefig(
            content, format=kind, metadata={"CreationDate": None} if kind == "pdf" else {}
        )
        with replacing(path) as scratch:
            scratch.write_bytes(content.getvalue())
