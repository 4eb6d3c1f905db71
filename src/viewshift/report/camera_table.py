"""Models side by side at each camera of a grid, which suits a user's own few cameras."""

import pandas as pd

from viewshift.common.settings import csv_text
from viewshift.report.caption import caption
from viewshift.report.comparison import Comparison, outcomes
from viewshift.report.latex import Bold
from viewshift.report.sheet import Sheet, percent
from viewshift.report.statistics import rate_interval
from viewshift.report.text import PRINTABLE


def camera_names(comparison: Comparison) -> dict[str, str]:
    """Return the user's name for each cell, if LaTeX can print that, or else its moves."""
    first = comparison.records.drop_duplicates("cell")
    return {
        cell: name if name != cell and PRINTABLE.issuperset(name) else cell.replace("_", " ")
        for cell, name in zip(first.cell, first.camera_name, strict=True)
    }


def camera_table(comparison: Comparison) -> Sheet:
    """Return a line for each camera, with each model's successes there."""
    records, models, numbers = comparison.records, comparison.table.rows, []
    names = camera_names(comparison)
    parts = [(cell, names[cell], part) for cell, part in records.groupby("cell", sort=False)]
    lines = []
    for cell, name, part in [*parts, ("overall", Bold("Overall"), records)]:
        lines.append([name])
        for model in models:
            own = part[part.model == model]
            low, high = rate_interval(*outcomes(own, "place"))
            rate = f"{percent(own.place.mean())} ({percent(low)[:-1]}–{percent(high)[:-1]})"
            lines[-1].append(f"{own.place.sum()}/{len(own)} {rate}")
            numbers.append((model, cell, csv_text(name), own.place.sum(), len(own), low, high))
    return Sheet(
        comparison.name,
        caption(comparison, "Successes at each camera, with 95% intervals."),
        ["Camera", *(comparison.labels[model] for model in models)],
        [lines[:-1], lines[-1:]],
        pd.DataFrame(
            numbers, columns=["model", "cell", "label", "place", "episodes", "low", "high"]
        ),
    )
