"""Gather a grid's recorded episodes into one CSV file."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import EPISODES
from viewshift.common.settings import csv_text
from viewshift.common.store import Json, lineage, replacing, sha256
from viewshift.evaluate.failures import UNFINISHED, Band, failure, grasp_error_m
from viewshift.evaluate.records import Episode, read_episodes
from viewshift.evaluate.settings import FailureRules
from viewshift.geometry.grid import Grid
from viewshift.geometry.orbit import regions
from viewshift.geometry.pose import COLUMNS, Pose
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.plus import cells_on, plus_cameras

_Results = dict[tuple[str, int], tuple[str, Json]]
"""By cell and number: an episode's `start_id`, and the columns that say how it ended."""


def collect(
    path: Path,
    recordings: Sequence[Path],
    labels: Json,
    grid: Grid,
    names: dict[str, str],
    trained_at: Sequence[Pose],
    rules: FailureRules,
    provenance: Json,
) -> None:
    """Write a row an episode, task by task, in the grid's order. Each row starts with `labels`.

    `names` are the user's for some cells.
    """
    results: dict[TaskId, _Results] = {}
    policy, renderers, rollouts = None, set(), {}
    for recording in recordings:
        episodes, about = read_episodes(recording)
        policy = policy or about["policy"]
        if about["policy"]["sha256"] != policy["sha256"]:
            raise ViewshiftError(
                f"{recording} and {recordings[0]} come from different policies. Run again."
            )
        renderers.add(about["renderer"])
        task = TaskId.parse(about["task"])
        ends = {(e.cell, e.number): (e.start_id, _ending(e, about, rules)) for e in episodes}
        results.setdefault(task, {}).update(ends)
        # A suite's jobs differ in their task and poses alone, so the last one stands for all.
        rollouts[task.suite] = recording, about["provenance"]
    assert policy
    labels = labels | {"needs": policy["about"]["needs"]}
    rows = [labels | row for t in results for row in _rows(t, results[t], grid, trained_at)]
    if names:
        rows = [row | {"label": csv_text(names.get(row["cell"], ""))} for row in rows]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    summary = {"policy": policy, "renderers": sorted(filter(None, renderers))}
    summary |= {"idle": True} if about.get("idle") else {}
    made = [
        {"kind": "rollouts", "sha256": sha256(f), "provenance": p} for f, p in rollouts.values()
    ]
    EPISODES.seal(path, summary, provenance | {"lineage": lineage(made)})


def _ending(episode: Episode, about: Json, rules: FailureRules) -> Json:
    score, trace = episode.score, episode.trace
    success, mode, error_m = score.outcome == "place", UNFINISHED, None
    if about["band"]:
        grasp = about["grasp_m"] or Band(*about["band"])
        mode, error_m = failure(score.outcome, trace, rules, grasp), grasp_error_m(trace, grasp)
    at_the_end = zip(about["predicates"], trace.predicates[-1], strict=True)
    return {
        "success": success,
        **vars(score),
        "unmet": "" if success else "; ".join(text for text, holds in at_the_end if not holds),
        "failure": "" if success else mode,
        "grasp_error_m": None if error_m is None else round(error_m, 4),
    }


def _rows(
    task: TaskId, results: _Results, grid: Grid, trained_at: Sequence[Pose]
) -> Iterator[Json]:
    cells = cells_on(grid, task)
    ids = {pose.name: n for n, pose in plus_cameras(task).items()} if grid.libero_plus else {}
    given = {name for pose in cells.values() for name in pose.columns()}
    used = [name for name in COLUMNS if name in given]
    where = regions(list(cells.values()), trained_at, task.arena)
    for (cell, pose), region in zip(cells.items(), where, strict=True):
        position = pose.camera(task.arena).position.round(6) + 0.0
        for number in range(grid.episodes):
            start_id, ending = results[cell, number]
            yield {
                "suite": task.suite,
                "task": task.number,
                "cell": cell,
                **({"plus_id": ids[cell]} if ids else {}),
                "episode": number,
                "starts": grid.starts,
                "start_id": start_id,
                **dict.fromkeys(used),
                **pose.columns(),
                **dict(zip(("cam_x", "cam_y", "cam_z"), position.tolist(), strict=True)),
                **grid.disturbance.model_dump(),
                "region": region,
                **ending,
                "format_version": EPISODES.version,
            }
