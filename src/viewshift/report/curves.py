"""Success, losses and failure modes as curves and bars."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from viewshift.evaluate.failures import FAILURES, UNFINISHED
from viewshift.report import style
from viewshift.report.camera_table import camera_names
from viewshift.report.comparison import Comparison, outcomes
from viewshift.report.statistics import rate_interval
from viewshift.report.wording import grid_heading, theta_labels

_MOST_CAMERAS = 30


def _rate_and_errors(records: pd.DataFrame, measure: str) -> tuple[float, float, float]:
    rate, (low, high) = records[measure].mean(), rate_interval(*outcomes(records, measure))
    return rate, max(rate - low, 0), max(high - rate, 0)


def _rates_along(
    comparison: Comparison, column: str, ticks: dict[Any, tuple[float, str]], title: str
) -> Figure:
    """Draw the rate of success for each value of `column`, at its place and label in `ticks`."""
    canvas, lines = style.figure(0.45), style.model_lines(comparison)
    panel = canvas.subplots()
    places, labels = zip(*ticks.values(), strict=True)
    spread = 0.06 * np.diff(places).min(initial=5) * (np.arange(len(lines)) - (len(lines) - 1) / 2)
    for (model, records), nudge in zip(comparison.rows(), spread, strict=True):
        points = [_rate_and_errors(records[records[column] == value], "place") for value in ticks]
        rates, *errors = np.transpose(points)
        panel.errorbar(np.add(places, nudge), rates, errors, elinewidth=0.6, **lines[model])
    panel.set_xticks(places, labels)
    panel.set(xlabel=title, ylabel="successes, with 95% interval", ylim=(-0.03, 1.03))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    style.model_legend(canvas, comparison, comparison.table.rows)
    return canvas


def theta(comparison: Comparison) -> Figure:
    """Draw the rate of success against θ."""
    labels = theta_labels(comparison.records.theta_deg)
    return _rates_along(comparison, "theta_deg", {v: (v, text) for v, text in labels.items()}, "θ")


def calibration(comparison: Comparison) -> Figure:
    """Draw the rate of success against each grid's error of calibration."""
    ticks = {
        g: (float(i), grid_heading(comparison, g)) for i, g in enumerate(comparison.table.grid)
    }
    return _rates_along(comparison, "grid", ticks, "error of the camera's position and direction")


def cameras(comparison: Comparison) -> Figure:
    """Draw the rate of success at each camera. Of many, those at which the models do worst."""
    names, lines = camera_names(comparison), style.model_lines(comparison)
    rates = comparison.records.groupby("cell", sort=False).place.mean()
    cells = [cell for cell in rates.index if cell in rates.nsmallest(_MOST_CAMERAS)]
    canvas = style.figure(0.14 + len(cells) * (0.025 + 0.012 * len(lines)))
    panel, spread = canvas.subplots(), 0.7 * ((np.arange(len(lines)) + 0.5) / len(lines) - 0.5)
    for (model, records), nudge in zip(comparison.rows(), spread, strict=True):
        points = [_rate_and_errors(records[records.cell == cell], "place") for cell in cells]
        rate, *errors = np.transpose(points)
        look: dict[str, Any] = lines[model] | {"linestyle": "", "elinewidth": 0.6}
        panel.errorbar(rate, np.arange(len(cells)) + nudge, xerr=errors, **look)
    panel.set_yticks(range(len(cells)), [textwrap.fill(names[cell], 40) for cell in cells])
    panel.set(
        xlabel="successes, with 95% interval", xlim=(-0.03, 1.03), ylim=(len(cells) - 0.5, -0.5)
    )
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    if len(cells) < len(rates):
        panel.set_title(f"The {len(cells)} hardest of {len(rates)} cameras")
    style.model_legend(canvas, comparison, comparison.table.rows)
    return canvas


def training(comparison: Comparison) -> Figure:
    """Draw the training and validation loss of every seed."""
    canvas, lines = style.figure(0.42), style.model_lines(comparison)
    axes = canvas.subplots(1, 2, sharey=True)
    for panel, key in zip(axes, ("train_loss", "validation_loss"), strict=True):
        for model in comparison.trained():
            for policy in comparison.policies(model):
                curve = pd.DataFrame(policy["curve"]).query(f"step <= {policy['step']}")
                panel.plot(curve.step, curve[key], markersize=2.5, **lines[model])
        panel.set(
            xlabel="step", yscale="log", title=key.replace("_", " ").replace("train ", "training ")
        )
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        style.plain_log_labels(panel.yaxis)
    style.model_legend(canvas, comparison, comparison.trained())
    return canvas


def validation_loss(comparison: Comparison) -> Figure:
    """Draw success against validation loss: a point for each seed of each row."""
    canvas, lines = style.figure(0.45), style.model_lines(comparison)
    panel = canvas.subplots()
    for model in comparison.trained():
        records = comparison.records[comparison.records.model == model]
        losses = [policy["validation_loss"] for policy in comparison.policies(model)]
        seeds = [_rate_and_errors(part, comparison.measure) for _, part in records.groupby("seed")]
        rates, *errors = np.transpose(seeds)
        lines[model]["linestyle"] = ""
        panel.errorbar(losses, rates, errors, elinewidth=0.6, **lines[model])
    panel.set(xlabel="validation loss at the evaluated checkpoint", ylim=(-0.03, 1.03))
    panel.set_ylabel(f"{comparison.measure_name}, with 95% interval")
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    style.model_legend(canvas, comparison, comparison.trained())
    return canvas


def failures(comparison: Comparison) -> Figure:
    """Draw the share of episodes that end in each failure mode, by θ or by region."""
    canvas, axes = style.panels(comparison, height=1.3, ylim=(0, 1))
    colours = dict(zip(FAILURES, style.PALETTE, strict=True))
    if (comparison.records.failure == UNFINISHED).any():
        colours[UNFINISHED] = style.GREY
    rotation = comparison.table.kind == "rotation"
    for model, records in comparison.rows():
        parts = records.theta_deg if rotation else records.region
        shares = pd.crosstab(parts, records.failure, normalize="index")
        order = shares.index if rotation else ["seen", "between", "outside"]
        shares = shares.reindex(index=order, columns=list(colours)).fillna(0)
        panel = axes[model]
        shares.plot.bar(ax=panel, stacked=True, color=colours, width=0.85, legend=False)
        names = [f"{part:.0f}" if rotation else part for part in shares.index]
        panel.set_xticks(range(len(names)), names, rotation=0, fontsize="x-small")
        panel.set(xlabel="θ (degrees)" if rotation else "", ylim=(0, 1))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.tick_params(axis="y", labelsize="small")
    canvas.supylabel("episodes")
    handles = [
        Patch(color=colour, label=name.replace("_", " ")) for name, colour in colours.items()
    ]
    canvas.legend(handles=handles, loc="outside lower center", ncols=4)
    return canvas
