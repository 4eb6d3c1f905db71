"""Render demos into a cache of training samples."""

from pathlib import Path

import mujoco

from viewshift.common.errors import ViewshiftError
from viewshift.common.store import Json
from viewshift.data.demos import read_demos
from viewshift.data.frames import render_cache
from viewshift.data.settings import Frames
from viewshift.geometry.pose import Pose
from viewshift.render.choice import open_renderer
from viewshift.render.settings import Render
from viewshift.tasks.scene import Scene


def main(
    cache: Path,
    demos: Path,
    source: Path,
    physics: Path,
    poses: list[Pose],
    views: int,
    frames: Frames,
    render: Render,
    provenance: Json,
) -> None:
    trajectories = read_demos(demos)
    if views == 1 and cache.stem == "train" and len(trajectories) < len(poses):
        raise ViewshiftError(f"the {len(trajectories)} of {demos} can't fill {len(poses)} cameras")
    scene = Scene.load(physics)
    renderer = open_renderer(source, scene, render.resolution, render.detail)
    about = {
        "source": "scripted expert" if trajectories[0].fixtures is None else "LIBERO file",
        "demos": len(trajectories),
        "cameras": len(poses),
        "views": views,
        "render": render.model_dump(),
        "mujoco": mujoco.__version__,
        "renderer": renderer.name,
    }
    cameras = [pose.camera(scene.description.task.arena) for pose in poses]
    render_cache(cache, trajectories, cameras, views, frames, renderer, about, provenance)
