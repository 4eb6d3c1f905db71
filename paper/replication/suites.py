"""The report's table and numbers for the policies that learn a whole suite."""

from collections.abc import Iterator

import pandas as pd

from replication.cells import NOT_RUN
from replication.records import select
from viewshift.report.comparison import outcomes
from viewshift.report.sheet import Sheet
from viewshift.report.statistics import rate_interval

_SCENES = {"spatial": "Spatial", "object": "Object", "shuffled": "Object, shuffled"}
_TESTS = {"stored": "standard", "libero_plus": "LIBERO-Plus", "libero_plus_again": "second start"}
_POLICIES = {"": "Ours", "_act": "ACT", "-other_object": "Other object", "_blind": "Blind"}
"""By the end of a model's name, which begins with its scenes."""


def _tests(scenes: str) -> Iterator[str]:
    """Yield the grids. LIBERO stores no starts for shuffled scenes."""
    return (grid for grid in _TESTS if scenes != "shuffled" or grid == "libero_plus")


def _percent(part: pd.DataFrame) -> str:
    """Return the rate of success. A whole number would hide one failure in 400."""
    return f"{round(100 * part.place.mean(), 1):g}"


def _with_interval(part: pd.DataFrame) -> str:
    if part.empty:
        return NOT_RUN
    low, high = rate_interval(*outcomes(part, "place"))
    return f"{_percent(part)} ({100 * low:.0f}–{100 * high:.0f})"


def table(records: pd.DataFrame) -> Sheet:
    """Return each policy's rate in each test."""
    blocks = [
        [
            [title, _TESTS[grid]]
            + [_with_interval(select(records, scenes + end, grid)) for end in _POLICIES]
            for grid in _tests(scenes)
        ]
        for scenes, title in _SCENES.items()
    ]
    text = (
        "Success on whole suites, in percent, with 95% intervals. In the stock scenes, all of "
        "LIBERO-Plus's cameras share one start a task, which makes those intervals wide."
    )
    header = ["Scenes", "Test", *_POLICIES.values()]
    return Sheet("suites", text, header, blocks, pd.DataFrame(), text_columns=2)


def numbers(records: pd.DataFrame) -> dict[str, object]:
    """Return the table's rates and the parts' by `MODEL/GRID`, and the length of training."""
    values: dict[str, object] = {"suites/steps": f"{records.training_steps.max():,}"}
    runs = [(s + end, g) for s in _SCENES for end in _POLICIES for g in _tests(s)]
    for model, grid in runs + [(m, "val_cameras") for m in ("shuffled", "one_camera", "no_hand")]:
        part = select(records, model, grid)
        values[f"{model}/{grid}"] = NOT_RUN if part.empty else f"{_percent(part)}%"
    return values
