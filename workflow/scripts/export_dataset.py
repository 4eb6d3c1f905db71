"""Render a data set through both cameras, for another trainer."""

import csv
from collections.abc import Iterator
from pathlib import Path

from viewshift.common.progress import progress
from viewshift.common.settings import Many, csv_text
from viewshift.common.store import read_manifest, replacing
from viewshift.data.lerobot_export import write_lerobot
from viewshift.data.libero_export import write_libero
from viewshift.data.takes import Stage, Take
from viewshift.geometry.pose import Pose
from viewshift.render.settings import Look
from viewshift.tasks.scene import Scene


def main(
    index: Path,
    folder: Path,
    demos: Many[Path],
    source: Many[Path],
    physics: Many[Path],
    form: str,
    poses: list[Pose],
    names: dict[str, str],
    views: int,
    look: Look,
    mirrored: bool,
) -> None:
    rows: list[list[object]] = []

    def takes() -> Iterator[Take]:
        for files in zip(demos, source, map(Scene.load, physics), strict=True):
            for take in Stage(*files).takes(poses, views, look, len(rows)):
                task, cell = take.task, take.pose.name
                camera = cell, csv_text(names.get(cell, ""))
                rows.append([len(rows), task.suite, task.number, take.number, *camera, len(take)])
                yield take

    total = views * sum(read_manifest(path)["about"]["demos"] for path in demos)
    shown = progress(takes(), f"episodes of {folder}", total)
    with replacing(folder) as scratch:
        if form == "lerobot":
            write_lerobot(scratch, shown, mirrored)
        else:
            write_libero(scratch, shown)
    with replacing(index) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        header = ["episode", "suite", "task", "demo", "cell", "label", "steps"]
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
