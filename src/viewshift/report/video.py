"""Replay recorded states as video."""

import base64
import html
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from viewshift.common.arrays import Image
from viewshift.common.progress import progress
from viewshift.common.store import replacing
from viewshift.data.movies import CONTROL_HZ, movie
from viewshift.data.settings import PAPER_RESOLUTION
from viewshift.evaluate.records import Trace
from viewshift.geometry.camera import Camera
from viewshift.geometry.pose import Mount
from viewshift.render.renderer import Renderer
from viewshift.sim.hand import Hand
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import WorldState

STRIDE = 2
"""One frame in this many control steps, played in real time."""
_OPENING, _CLOSING, _WHITE = (0, 114, 178), (213, 94, 0), (255, 255, 255)


def episode_frames(renderer: Renderer, trace: Trace, camera: Camera) -> Iterator[Image]:
    """Yield an episode's frames, with the current chunk's targets drawn in.

    The arm is servoing to the filled one: blue with the gripper open, red with it closed.
    """
    for step in progress(range(1, len(trace.qpos), STRIDE), "video frames"):
        frame = renderer.render(WorldState(trace.qpos[step], trace.fixtures), camera)
        chunk = trace.targets[np.searchsorted(trace.query_steps, step) - 1]
        pixels = camera.project(np.vstack([chunk, trace.goal[step]]), renderer.size)
        *targets, current = pixels.clip(-1e4, 1e4).round().astype(int).tolist()
        cv2.polylines(frame, [np.array(targets)], False, _WHITE, 1, cv2.LINE_AA)
        colour = _CLOSING if trace.closing[step] else _OPENING
        cv2.circle(frame, current, 5, colour, cv2.FILLED, cv2.LINE_AA)
        for target in targets:
            cv2.circle(frame, target, 5, _WHITE, 1, cv2.LINE_AA)
        yield frame


def wrist_frames(renderer: Renderer, trace: Trace, scene: Scene, mount: Mount) -> Iterator[Image]:
    """Yield what the wrist camera saw at the steps of `episode_frames`."""
    hand = Hand(scene.model)
    for qpos in trace.qpos[1::STRIDE]:
        yield renderer.render(WorldState(qpos, trace.fixtures), hand.camera(qpos, mount))


def write_video(path: Path, frames: Iterable[Image], caption: str) -> None:
    """Write a WebM file, and beside it an HTML page that plays it, for Snakemake's report."""
    with movie(path, (PAPER_RESOLUTION, PAPER_RESOLUTION), CONTROL_HZ // STRIDE) as add:
        for frame in frames:
            add(frame)
    source = f"data:video/webm;base64,{base64.b64encode(path.read_bytes()).decode()}"
    with replacing(path.with_suffix(".html")) as scratch:
        scratch.write_text(
            f'<!doctype html><meta charset="utf-8"><p>{html.escape(caption)}</p>'
            f'<video controls autoplay loop muted src="{source}"></video>\n',
            encoding="utf-8",
        )
