"""Replay a recorded episode, with the policy's targets drawn in."""

from pathlib import Path

from viewshift.data.settings import PAPER_RESOLUTION
from viewshift.evaluate.records import read_episodes
from viewshift.geometry.pose import Pose
from viewshift.report.video import episode_frames, write_video
from viewshift.sim.render import Renderer
from viewshift.sim.scene import Scene


def main(video: Path, visuals: Path, recording: Path, pose: Pose, number: int) -> None:
    [episode] = [
        e for e in read_episodes(recording)[0] if (e.cell, e.number) == (pose.name, number)
    ]
    renderer = Renderer(Scene.load(visuals), PAPER_RESOLUTION)
    caption = f"{episode.cell}, episode {number}: {episode.score.outcome}. Circles are its targets."
    write_video(video, episode_frames(renderer, episode.trace, pose.camera()), caption)
