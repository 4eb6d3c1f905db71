"""Models side by side on several grids."""

import pandas as pd

from viewshift.report.caption import caption
from viewshift.report.comparison import Comparison, outcomes
from viewshift.report.sheet import Sheet, percent
from viewshift.report.statistics import rate_interval
from viewshift.report.wording import grid_heading


def summary_table(comparison: Comparison) -> Sheet:
    """Return each row's rate of success on each grid, with what the row needs."""
    table, rows, numbers = comparison.table, {}, []
    for model, records in comparison.rows():
        needs = records.needs.iloc[0]
        rows[model] = [comparison.labels[model], needs]
        for grid in table.grid:
            part = records[records.grid == grid]
            low, high = rate_interval(*outcomes(part, "place"))
            rows[model].append(
                f"{percent(part.place.mean())} ({percent(low)[:-1]}–{percent(high)[:-1]})"
            )
            numbers.append((model, needs, grid, part.place.sum(), len(part), low, high))
    return Sheet(
        comparison.name,
        caption(comparison, "Episodes that succeed, with 95% intervals."),
        ["Model", "Needs", *(grid_heading(comparison, grid) for grid in table.grid)],
        [[rows[model] for model in models] for models in (table.models, table.controls)],
        pd.DataFrame(
            numbers, columns=["model", "needs", "grid", "place", "episodes", "low", "high"]
        ),
        text_columns=2,
    )
