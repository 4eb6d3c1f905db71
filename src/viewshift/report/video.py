"""Replay recorded states as video."""

import base64
import html
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from viewshift.common.arrays import Image
from viewshift.common.errors import ViewshiftError
from viewshift.common.progress import progress
from viewshift.common.store import replacing
from viewshift.data.settings import PAPER_RESOLUTION
from viewshift.evaluate.records import Trace
from viewshift.geometry.camera import Camera, transform
from viewshift.render.renderer import Renderer
from viewshift.tasks.world import WorldState

STRIDE = 2
"""One frame in this many control steps, played in real time."""
_CONTROL_HZ = 20
_OPENING, _CLOSING, _WHITE = (0, 114, 178), (213, 94, 0), (255, 255, 255)


def episode_frames(renderer: Renderer, trace: Trace, camera: Camera) -> Iterator[Image]:
    """Yield an episode's frames, with the current chunk's targets drawn in.

    The arm is servoing to the filled one: blue with the gripper open, red with it closed.
    """
    matrix = camera.matrix(renderer.size[0])
    for step in progress(range(1, len(trace.qpos), STRIDE), "video frames"):
        frame = renderer.render(WorldState(trace.qpos[step], trace.fixtures), camera)
        chunk = trace.targets[np.searchsorted(trace.query_steps, step) - 1]
        pixels = transform(np.vstack([chunk, trace.goal[step]]), matrix)
        *targets, current = pixels.clip(-1e4, 1e4).round().astype(int).tolist()
        cv2.polylines(frame, [np.array(targets)], False, _WHITE, 1, cv2.LINE_AA)
        colour = _CLOSING if trace.closing[step] else _OPENING
        cv2.circle(frame, current, 5, colour, cv2.FILLED, cv2.LINE_AA)
        for target in targets:
            cv2.circle(frame, target, 5, _WHITE, 1, cv2.LINE_AA)
        yield frame


def write_video(path: Path, frames: Iterable[Image], caption: str) -> None:
    """Write a WebM file, and beside it an HTML page that plays it, for Snakemake's report."""
    with replacing(path) as scratch:
        size, written = (PAPER_RESOLUTION, PAPER_RESOLUTION), 0
        codec = cv2.VideoWriter.fourcc(*"VP80")
        writer = cv2.VideoWriter(str(scratch), codec, _CONTROL_HZ / STRIDE, size)
        for frame in frames:
            writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
            written += 1
        writer.release()
        # OpenCV does not report a failed write.
        if cv2.VideoCapture(str(scratch)).get(cv2.CAP_PROP_FRAME_COUNT) != written:
            raise ViewshiftError(f"{path} could not be written whole. Is the disk full?")
    source = f"data:video/webm;base64,{base64.b64encode(path.read_bytes()).decode()}"
    with replacing(path.with_suffix(".html")) as scratch:
        scratch.write_text(
            f'<!doctype html><meta charset="utf-8"><p>{html.escape(caption)}</p>'
            f'<video controls autoplay loop muted src="{source}"></video>\n',
            encoding="utf-8",
        )
