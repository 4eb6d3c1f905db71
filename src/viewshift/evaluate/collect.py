"""Gather a grid's recorded episodes into one CSV file."""

import csv
from collections.abc import Sequence
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import EPISODES
from viewshift.common.store import Json, lineage, replacing, sha256
from viewshift.evaluate.failures import failure, grasp_error_m
from viewshift.evaluate.records import read_episodes
from viewshift.evaluate.settings import FailureRules
from viewshift.geometry.grid import Grid
from viewshift.geometry.orbit import regions
from viewshift.geometry.pose import Pose
from viewshift.sim.rim import RIM_GRASP_M


def collect(
    path: Path,
    recordings: Sequence[Path],
    labels: Json,
    grid: Grid,
    trained_at: Sequence[Pose],
    rules: FailureRules,
    provenance: Json,
) -> None:
    """Write a row an episode, in the grid's order. `labels` are the first columns of each."""
    region = dict(zip(grid.cells, regions(list(grid.cells.values()), trained_at), strict=True))
    rows, policy, renderers = {}, None, set()
    for recording in recordings:
        episodes, about = read_episodes(recording)
        policy = policy or about["policy"]
        if about["policy"]["sha256"] != policy["sha256"]:
            raise ViewshiftError(
                f"{recording} and {recordings[0]} come from different policies. Run again."
            )
        renderers.add(about["renderer"])
        # The first release had one task and one kind of policy, and did not write this.
        grasp_m = about.get("grasp_m", RIM_GRASP_M)
        for episode in episodes:
            pose, error_m = grid.cells[episode.cell], grasp_error_m(episode.trace, grasp_m)
            position = pose.camera().position.round(6) + 0.0
            rows[episode.cell, episode.number] = {
                **labels,
                "needs": policy["about"]["needs"],
                "cell": episode.cell,
                "episode": episode.number,
                "starts": grid.starts,
                "start_id": episode.start_id,
                **pose.model_dump(),
                **dict(zip(("cam_x", "cam_y", "cam_z"), position.tolist(), strict=True)),
                **grid.disturbance.model_dump(),
                "region": region[episode.cell],
                **vars(episode.score),
                "failure": failure(episode.score.outcome, episode.trace, rules, grasp_m),
                "grasp_error_m": None if error_m is None else round(error_m, 4),
                "format_version": EPISODES.version,
            }
    ordered = [rows[cell, number] for cell in grid.cells for number in range(grid.episodes)]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(ordered[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(ordered)
    summary = {"policy": policy, "renderers": sorted(filter(None, renderers))}
    # A grid's jobs differ in their poses alone, so the last one stands for all.
    rollouts = {"kind": "rollouts", "sha256": sha256(recording), "provenance": about["provenance"]}
    EPISODES.seal(path, summary, provenance | {"lineage": lineage([rollouts])})
