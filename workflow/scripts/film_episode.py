"""Replay a recorded episode, with the policy's targets drawn in."""

from pathlib import Path

from viewshift.data.settings import PAPER_RESOLUTION
from viewshift.evaluate.records import read_episodes
from viewshift.geometry.pose import Pose
from viewshift.render.choice import open_renderer
from viewshift.report.video import episode_frames, write_video
from viewshift.tasks.scene import Scene


def main(
    video: Path, source: Path, physics: Path, recording: Path, pose: Pose, number: int
) -> None:
    [episode] = [
        e for e in read_episodes(recording)[0] if (e.cell, e.number) == (pose.name, number)
    ]
    scene = Scene.load(physics)
    renderer = open_renderer(source, scene, PAPER_RESOLUTION)
    camera = pose.camera(scene.description.task.arena)
    caption = f"{episode.cell}, episode {number}: {episode.score.outcome}. Circles are its targets."
    write_video(video, episode_frames(renderer, episode.trace, camera), caption)
