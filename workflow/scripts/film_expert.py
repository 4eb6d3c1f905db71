"""Film one of the expert's demos from the stock camera."""

from pathlib import Path

from viewshift.common.progress import progress
from viewshift.data.demos import read_demos
from viewshift.data.settings import PAPER_RESOLUTION
from viewshift.render.choice import open_renderer
from viewshift.report.video import STRIDE, write_video
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import WorldState


def main(video: Path, source: Path, physics: Path, demos: Path) -> None:
    scene, states = Scene.load(physics), read_demos(demos)[0].qpos[::STRIDE]
    renderer = open_renderer(source, scene, PAPER_RESOLUTION)
    camera = scene.description.task.arena.camera
    frames = (renderer.render(WorldState(q), camera) for q in progress(states, "video frames"))
    write_video(video, frames, "The scripted expert.")
