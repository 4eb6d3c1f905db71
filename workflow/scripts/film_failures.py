"""Replay some of a model's failures through both cameras, as MP4 files."""

from pathlib import Path

import numpy as np

from viewshift.common.progress import progress
from viewshift.common.settings import Many
from viewshift.common.store import replacing
from viewshift.data.movies import CONTROL_HZ, movie
from viewshift.evaluate.records import read_episodes
from viewshift.geometry.grid import Grid
from viewshift.render.choice import open_renderer
from viewshift.report.comparison import read_records
from viewshift.report.films import chosen_failures, write_page
from viewshift.report.video import STRIDE, episode_frames, wrist_frames
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.plus import cells_on
from viewshift.tasks.scene import Scene


def main(
    page: Path,
    folder: Path,
    episodes: Path,
    recordings: Many[Path],
    source: Many[Path],
    physics: Many[Path],
    tasks: list[TaskId],
    holders: dict[str, dict[str, int]],
    grid: Grid,
    size: tuple[int, int],
    most: int,
) -> None:
    """`holders` says, by task and cell, which of the `recordings` has its episodes."""
    records = read_records(episodes)
    chosen = chosen_failures(records, most)
    with replacing(folder) as scratch:
        scratch.mkdir()
        for row in progress(chosen.itertuples(), f"films in {folder}", len(chosen)):
            task, wanted = row.task_id, (row.cell, row.episode)
            recorded, _ = read_episodes(recordings[holders[str(task)][row.cell]])
            [trace] = [each.trace for each in recorded if (each.cell, each.number) == wanted]
            scene, pose = Scene.load(physics[tasks.index(task)]), cells_on(grid, task)[row.cell]
            renderer = open_renderer(source[tasks.index(task)], scene, size)
            left = episode_frames(renderer, trace, pose.camera(task.arena))
            right = wrist_frames(renderer, trace, scene, pose.wrist)
            with movie(scratch / row.file, (size[0], 2 * size[1]), CONTROL_HZ // STRIDE) as add:
                for pair in zip(left, right, strict=True):
                    add(np.hstack(pair))
    write_page(page, folder, records, chosen)
