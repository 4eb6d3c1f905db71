"""LIBERO's standard score: success from its stored starts at the stock camera, task by task."""

import pandas as pd

from viewshift.report.caption import caption
from viewshift.report.comparison import Comparison, outcomes
from viewshift.report.sheet import Bold, Sheet, percent
from viewshift.report.statistics import rate_interval
from viewshift.report.wording import listed


def standard_table(comparison: Comparison) -> Sheet:
    """Return each row's rate on each task, and over all of them with an interval."""
    table, rows, numbers = comparison.table, {}, []
    for model, records in comparison.rows():
        rows[model] = [comparison.labels[model]]
        for task, part in [*records.groupby("task"), ("overall", records)]:
            interval = rate_interval(*outcomes(part, "place"))
            numbers.append((model, task, int(part.place.sum()), len(part), *interval))
            rows[model].append(percent(part.place.mean())[:-1])
        low, high = (100 * end for end in numbers[-1][-2:])
        rows[model][-1] = f"{100 * records.place.mean():.1f} ({low:.1f}–{high:.1f})"
    episodes = listed(comparison.records.groupby(["model", "task"]).size())
    text = (
        "Success in percent on each libero_spatial task, and overall with a 95% interval, "
        f"from {episodes} episodes a task."
    )
    return Sheet(
        comparison.name,
        caption(comparison, text),
        ["Model", *map(str, sorted(set(comparison.records.task))), Bold("Overall")],
        [[rows[model] for model in models] for models in (table.models, table.controls)],
        pd.DataFrame(numbers, columns=["model", "task", "place", "episodes", "low", "high"]),
    )
