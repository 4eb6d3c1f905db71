"""All the episode records behind the report."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from viewshift.common.formats import EPISODES
from viewshift.report.comparison import read_records


def read_study(files: Sequence[Path]) -> pd.DataFrame:
    """Return every episode, with its policy's `validation_loss`."""
    parts = []
    for file in files:
        policy = EPISODES.check(file)["about"]["policy"]["about"]
        parts.append(read_records(file).assign(validation_loss=policy["validation_loss"]))
    return pd.concat(parts, ignore_index=True)


def select(
    records: pd.DataFrame, model: str, grid: str, theta: tuple[float, float] | None = None
) -> pd.DataFrame:
    """Return a model's episodes on a grid, perhaps within a range of θ."""
    chosen = records[(records.model == model) & (records.grid == grid)]
    return chosen[chosen.theta_deg.between(*theta)] if theta else chosen
