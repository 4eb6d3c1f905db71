"""Render demos into a cache of training samples."""

import os
from functools import partial
from pathlib import Path

import mujoco

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import Many
from viewshift.common.store import Json
from viewshift.data.demos import read_demos
from viewshift.data.frames import Lesson, render_cache
from viewshift.data.settings import Frames
from viewshift.geometry.grid import Grid
from viewshift.render.choice import open_renderer
from viewshift.render.settings import Render
from viewshift.tasks.plus import cells_apart
from viewshift.tasks.scene import Scene


def main(
    cache: Path,
    demos: Many[Path],
    source: Many[Path],
    physics: Many[Path],
    grid: Grid,
    avoids: list[Grid],
    views: int,
    mixed: bool,
    frames: Frames,
    render: Render,
    provenance: Json,
) -> None:
    lessons, side = [], render.resolution
    for file, xml, scene in zip(demos, source, map(Scene.load, physics), strict=True):
        opener = partial(open_renderer, xml, scene, side, render.detail)
        lessons.append(Lesson(read_demos(file), scene, opener))
    tasks = [lesson.scene.description.task for lesson in lessons]
    poses, count = cells_apart(grid, avoids, tasks), sum(len(lesson.demos) for lesson in lessons)
    if views == 1 and not mixed and cache.stem == "train" and count < len(poses):
        raise ViewshiftError(f"the {count} of {demos[0]} can't fill {len(poses)} cameras")
    about = {
        "source": "scripted expert" if lessons[0].demos[0].last is None else "LIBERO file",
        "demos": count,
        "cameras": len(poses),
        "views": views,
        "mixed": mixed,
        "render": render.model_dump(),
        "mujoco": mujoco.__version__,
    }
    cameras = [pose.camera(tasks[0].arena) for pose in poses]
    # Snakemake sets this to the cores that it gives the job.
    threads = int(os.environ.get("OMP_NUM_THREADS", "1")) if render.detail == "fast" else 1
    render_cache(cache, lessons, cameras, side, views, mixed, frames, about, provenance, threads)
