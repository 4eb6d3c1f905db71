"""Tables over many tasks: LIBERO's standard score, LIBERO-Plus's moves, and each task alone."""

from collections.abc import Iterable, Iterator

import pandas as pd

from viewshift.report.caption import caption
from viewshift.report.comparison import Comparison, outcomes
from viewshift.report.latex import Bold
from viewshift.report.sheet import Sheet, percent
from viewshift.report.statistics import rate_interval
from viewshift.report.wording import grid_heading, listed
from viewshift.tasks.catalogue import in_order

_COUNTS = ["place", "episodes", "low", "high"]
_MOVES = {
    "Distance": {"distance_scale"},
    "Orbit": {"azimuth_deg"},
    "Raised orbit": {"azimuth_deg", "elevation_deg"},
    "Turn in place": {"pan_deg", "tilt_deg", "pitch_deg"},
}
"""LIBERO-Plus's kinds of move, each with the parameters that it may change."""


def _counts(records: pd.DataFrame) -> tuple[float, ...]:
    return int(records.place.sum()), len(records), *rate_interval(*outcomes(records, "place"))


def _rate(records: pd.DataFrame) -> str:
    return f"{100 * records.place.mean():.1f}"


def _overall(records: pd.DataFrame) -> str:
    low, high = (100 * end for end in _counts(records)[2:])
    return f"{_rate(records)} ({low:.1f}–{high:.1f})"


def _by_suite(records: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for suite in dict.fromkeys(task.suite for task in in_order(set(records.task_id))):
        yield suite, records[records.suite == suite]


def _sheet(
    comparison: Comparison,
    text: str,
    header: Iterable[str],
    rows: dict[str, list[str]],
    data: pd.DataFrame,
) -> Sheet:
    blocks = comparison.table.models, comparison.table.controls
    return Sheet(
        comparison.name,
        caption(comparison, text),
        ["Model", *header, Bold("Overall")],
        [[[comparison.labels[model], *rows[model]] for model in models] for models in blocks],
        data,
    )


def standard_table(comparison: Comparison) -> Sheet:
    """Return each row's rate on each suite, or on each task of a lone suite, and overall."""
    suites = [suite for suite, _ in _by_suite(comparison.records)]
    numbered = sorted(set(comparison.records.task))
    by_task, rows, numbers = len(suites) == 1 and len(numbered) <= 10, {}, []
    for model, records in comparison.rows():
        for suite, part in _by_suite(records):
            numbers += [(model, suite, task, *_counts(own)) for task, own in part.groupby("task")]
            numbers.append((model, suite, "overall", *_counts(part)))
        numbers += [(model, "overall", "overall", *_counts(records))] * (len(suites) > 1)
        if by_task:
            rates = [percent(part.place.mean())[:-1] for _, part in records.groupby("task")]
        else:
            rates = [_rate(part) for _, part in _by_suite(records)]
        rows[model] = [*rates, _overall(records)]
    episodes = listed(comparison.records.groupby(["model", "suite", "task"]).size())
    text = (
        f"Success in percent on each {f'{suites[0]} task' if by_task else 'suite'}, and over all "
        f"episodes with a 95% interval, from {episodes} episode{'s' * (episodes != '1')} a task."
    )
    names = [suite.removeprefix("libero_").capitalize() for suite in suites]
    header = map(str, numbered) if by_task else ("Long" if n == "10" else n for n in names)
    if by_task and len(numbered) == 1:
        header = (f"Task {number}" for number in numbered)
    data = pd.DataFrame(numbers, columns=["model", "suite", "task", *_COUNTS])
    return _sheet(comparison, text, header, rows, data)


def _move(changed: frozenset[str]) -> str:
    kinds = (name for name, parameters in _MOVES.items() if changed <= parameters)
    return next(kinds, "Other") if changed else "None"


def moves_table(comparison: Comparison) -> Sheet:
    """Return each row's rate under each of LIBERO-Plus's kinds of camera move, and overall."""
    moves = comparison.records.changed.map(_move)
    kinds = [kind for kind in ("None", *_MOVES, "Other") if (moves == kind).any()]
    rows, numbers = {}, []
    for model, records in comparison.rows():
        parts = {kind: records[moves[records.index] == kind] for kind in kinds}
        rows[model] = [*map(_rate, parts.values()), _overall(records)]
        numbers += [
            (model, k, *_counts(part)) for k, part in (parts | {"overall": records}).items()
        ]
    data = pd.DataFrame(numbers, columns=["model", "move", *_COUNTS])
    sizes = ", ".join(listed(data.episodes[data.move == kind]) for kind in kinds)
    text = (
        "Success in percent by the kind of camera move, and overall with a 95% interval. "
        f"Episodes in each column: {sizes}."
    )
    return _sheet(comparison, text, kinds, rows, data)


def tasks_table(comparison: Comparison) -> Sheet:
    """Return a line for each task, with each model's successes there."""
    table, numbers = comparison.table, []
    blocks: list[list[list[str]]] = []
    # A standard table's grids are its tasks.
    grids = table.grid if len(table.grid) > 1 and table.kind != "standard" else ("",)
    for _, suite in _by_suite(comparison.records):
        blocks.append([])
        for _, records in suite.groupby("task"):
            task = records.task_id.iloc[0]
            for grid in grids:
                part = records[records.grid == grid] if grid else records
                if part.empty:
                    continue
                counts = {model: _counts(part[part.model == model]) for model in table.rows}
                heading = [grid_heading(comparison, grid)] if grid else []
                blocks[-1].append(
                    [str(task), *heading, *(f"{c[0]}/{c[1]}" for c in counts.values())]
                )
                where = task.suite, task.number, task.instruction, listed(part.grid)
                numbers += [(model, *where, *counts[model]) for model in table.rows]
    return Sheet(
        f"{comparison.name}-tasks",
        caption(comparison, "Successes and episodes in each task."),
        ["Task", *["Grid"] * (len(grids) > 1), *(comparison.labels[m] for m in table.rows)],
        blocks,
        pd.DataFrame(numbers, columns=["model", "suite", "task", "instruction", "grid", *_COUNTS]),
        text_columns=1 + (len(grids) > 1),
    )
