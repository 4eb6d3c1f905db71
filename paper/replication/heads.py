"""The report's table of what earns the recipes' gain: the head, or its training views."""

import pandas as pd

from replication import cells
from replication.records import MEASURES, select
from viewshift.report.comparison import compared
from viewshift.report.sheet import Sheet

_VIEWS = {
    "plain": ("none_scattered", "locate_plain"),
    "warped": ("direct_moved", "image_only"),
    "re-rendered": ("direct_rerendered", "rerendered"),
}
"""The model with the original's head, and the model with ours."""


def _pair(records: pd.DataFrame, views: str, grid: str) -> list[pd.DataFrame]:
    """Return the episodes of both heads, from the seeds that both have."""
    direct, locating = (select(records, model, grid) for model in _VIEWS[views])
    return [direct[direct.seed.isin(locating.seed)], locating[locating.seed.isin(direct.seed)]]


def _gain(direct: pd.DataFrame, locating: pd.DataFrame) -> str:
    return cells.change(compared(locating, direct, "place"))


def table(records: pd.DataFrame) -> Sheet:
    """Return each head's rate with each kind of training view."""
    blocks = []
    for grid in MEASURES:
        block: list[list[str]] = []
        for views in _VIEWS:
            pair = _pair(records, views, grid)
            rates = [cells.rate(part, "place") for part in pair]
            seeds = str(pair[0].seed.nunique())
            block.append(["" if block else grid, views, seeds, *rates, _gain(*pair)])
        blocks.append(block)
    text = (
        "Two heads, each with three kinds of training view, in the scattered layout: the "
        "percentage placed and the difference in points, with 95% intervals. A row has the seeds "
        "that both of its policies have."
    )
    header = ["Grid", "Views", "Seeds", "Original's head", "Locating head", "Difference"]
    return Sheet("heads", text, header, blocks, pd.DataFrame(), text_columns=2)


def numbers(records: pd.DataFrame) -> dict[str, object]:
    """Return each difference of the table by `heads/VIEWS/GRID`."""
    return {
        f"heads/{views}/{grid}": _gain(*_pair(records, views, grid))
        for views in _VIEWS
        for grid in MEASURES
    }
