"""Film one of the expert's demos from the stock camera."""

from pathlib import Path

from viewshift.common.progress import progress
from viewshift.data.demos import read_demos
from viewshift.data.settings import PAPER_RESOLUTION
from viewshift.geometry.pose import STOCK
from viewshift.report.video import STRIDE, write_video
from viewshift.sim.render import Renderer
from viewshift.sim.scene import Scene


def main(video: Path, visuals: Path, demos: Path) -> None:
    renderer, states = Renderer(Scene.load(visuals), PAPER_RESOLUTION), read_demos(demos)[0].qpos
    frames = (renderer.render(qpos, STOCK) for qpos in progress(states[::STRIDE], "video frames"))
    write_video(video, frames, "The scripted expert.")
