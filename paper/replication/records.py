"""All the episode records behind the report."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from viewshift.common.formats import EPISODES
from viewshift.report.comparison import outcomes, read_records
from viewshift.report.statistics import rate_interval

PAPERS_MODELS = "none", "all", "crop"
MEASURES = {"rotation": "place", "translation": "grasp_plus"}
"""What the original scores each kind of move by."""


def read_study(files: Sequence[Path]) -> pd.DataFrame:
    """Return every episode, with its `commits`, its `resolution` and facts about its training."""
    parts = []
    for file in files:
        manifest = EPISODES.check(file)
        policy, made = manifest["about"]["policy"]["about"], manifest["provenance"]
        training = {"validation_loss": policy["validation_loss"], "training_steps": policy["step"]}
        training["resolution"] = policy["data"]["render"]["resolution"]
        weights = next(step for step in made["lineage"].values() if step["kind"] == "weights")
        training["batch_size"] = weights["settings"]["training"]["batch_size"]
        commits = {step["commit"] or "unknown" for step in [made, *made["lineage"].values()]}
        parts.append(read_records(file).assign(**training, commits=" ".join(commits)))
    return pd.concat(parts, ignore_index=True)


def published_rates(rotation: pd.DataFrame, translation: pd.DataFrame) -> dict[str, float]:
    """Return the original's rates on each grid, for its three models together."""
    counts = translation[["place", "grasp", "miss"]].sum()
    return {
        "rotation": rotation.successes.sum() / rotation.episodes.sum(),
        "translation": 1 - counts.miss / counts.sum(),
    }


def select(
    records: pd.DataFrame, model: str, grid: str, theta: tuple[float, float] | None = None
) -> pd.DataFrame:
    """Return a model's episodes on a grid, perhaps within a range of θ."""
    chosen = records[(records.model == model) & (records.grid == grid)]
    return chosen[chosen.theta_deg.between(*theta)] if theta else chosen


def rate_and_ends(records: pd.DataFrame, measure: str) -> tuple[float, float, float]:
    """Return the episodes' rate, and the low and high ends of its interval."""
    return records[measure].mean(), *rate_interval(*outcomes(records, measure))


def rates_by_seed(records: pd.DataFrame, model: str) -> list[float]:
    """Return each of a model's training runs' rate of placing on the rotation grid."""
    return list(select(records, model, "rotation").groupby("seed").place.mean())
