"""Write the episode records of one model, seed and grid."""

from pathlib import Path

from viewshift.common.settings import Many
from viewshift.common.store import Json
from viewshift.evaluate.collect import collect
from viewshift.evaluate.settings import FailureRules
from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import Pose


def main(
    episodes: Path,
    recordings: Many[Path],
    model: str,
    seed: int,
    layout: str,
    grid_name: str,
    grid: Grid,
    names: dict[str, str],
    trained_at: list[Pose],
    rules: FailureRules,
    provenance: Json,
) -> None:
    labels = {"model": model, "seed": seed, "layout": layout, "grid": grid_name}
    collect(episodes, recordings, labels, grid, names, trained_at, rules, provenance)
