"""Write the episode records of one model, seed and grid."""

from pathlib import Path

from viewshift.common.settings import Many
from viewshift.common.store import Json
from viewshift.evaluate.collect import collect
from viewshift.evaluate.settings import FailureRules
from viewshift.geometry.grid import Grid


def main(
    episodes: Path,
    recordings: Many[Path],
    model: str,
    seed: int,
    layout: str,
    grid_name: str,
    grid: Grid,
    names: dict[str, str],
    trained_at: Grid,
    rules: FailureRules,
    provenance: Json,
) -> None:
    labels = {"model": model, "seed": seed, "layout": layout, "grid": grid_name}
    poses = list(trained_at.cells.values())
    collect(episodes, recordings, labels, grid, names, poses, rules, provenance)
