"""Cut demos into samples and render them into a cache."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import BoolArray, FloatArray, IntArray
from viewshift.common.progress import progress
from viewshift.common.seeds import stream
from viewshift.common.store import Json
from viewshift.data.cache import CACHE
from viewshift.data.demos import Demo
from viewshift.data.hdf5 import writing
from viewshift.data.settings import Frames
from viewshift.geometry.camera import Camera
from viewshift.render.renderer import Renderer
from viewshift.tasks.world import WorldState

_STILL_M, _STILL_FINGERS_M = 0.001, 0.0002
_LONGEST_PAUSE_STEPS = 9


def samples(demo: Demo, frames: Frames) -> dict[str, NDArray[Any]]:
    """Return a demo's samples, a row a frame. Targets lie at the next frames, the last repeated.

    `events` are the gripper's positions when it closes on what it carries, and when it lets go.
    """
    closing, kept = demo.actions[:, 6] > 0, _without_pauses(demo)
    places = np.arange(0, len(kept), frames.stride)
    steps = kept[places]
    ahead = places[:, None] + frames.stride * np.arange(1, frames.chunk + 1)
    ahead = kept[ahead.clip(max=len(kept)) - 1] + 1
    event_steps = _carry(closing, demo.eef_position)
    return {
        "step": steps,
        "eef_position": demo.eef_position[steps],
        "gripper_width": demo.gripper_width[steps, None],
        "targets": demo.eef_position[ahead],
        "close": closing[ahead - 1],
        "events": np.tile(demo.eef_position[event_steps], (len(steps), 1, 1)),
        "pending": steps[:, None] <= event_steps,
    }


def _without_pauses(demo: Demo) -> IntArray:
    """Return the steps to learn from. A long pause would teach a policy to stay for ever."""
    kept, since = [], 0
    closing = demo.actions[:, 6] > 0
    for step in range(len(closing)):
        if (
            np.linalg.norm(demo.eef_position[step + 1] - demo.eef_position[since]) > _STILL_M
            or abs(demo.gripper_width[step + 1] - demo.gripper_width[since]) > _STILL_FINGERS_M
            or closing[step] != closing[since]
        ):
            since = step
        if step - since < _LONGEST_PAUSE_STEPS:
            kept.append(step)
    return np.array(kept)


def _carry(closing: BoolArray, positions: FloatArray) -> IntArray:
    """Return the first step of the grasp that ends furthest from its start, and the step after it.

    Any other grasp failed, or only set the bowl right.
    """
    grasps = np.flatnonzero(np.diff(closing, prepend=False, append=False)).reshape(-1, 2)
    if not len(grasps):
        return np.array([0, len(closing)])
    carried_m = np.linalg.norm(np.diff(positions[grasps, :2], axis=1), axis=-1)
    return np.array(grasps[carried_m.argmax()])


def render_cache(
    path: Path,
    demos: Sequence[Demo],
    cameras: Sequence[Camera],
    views: int,
    frames: Frames,
    renderer: Renderer,
    about: Json,
    provenance: Json,
) -> None:
    """Write the samples of `demos`, seen from `cameras` as `Dataset` describes."""
    parts = [samples(demo, frames) for demo in demos]
    for number, part in enumerate(parts):
        part["demo"] = np.full(len(part["step"]), number)
    columns = {name: np.concatenate([part[name] for part in parts] * views) for name in parts[0]}
    count, (side, _) = len(columns["demo"]), renderer.size
    dealt = columns["demo"] if views == 1 else stream("views").permutation(max(count, len(cameras)))
    seen_by = dealt[:count] % len(cameras)
    columns["intrinsics"] = np.array([camera.intrinsics(side) for camera in cameras])[seen_by]
    columns["extrinsics"] = np.array([camera.extrinsics() for camera in cameras])[seen_by]
    sights = zip(seen_by, columns["eef_position"], strict=True)
    columns["keypoint"] = np.array([cameras[n].project(hand, side) for n, hand in sights])

    with writing(path) as file:
        file.update(columns)
        images = file.create_dataset("image", (count, side, side, 3), np.uint8)
        for row in progress(range(count), f"frames of {path.parent.name}/{path.stem}"):
            demo = demos[columns["demo"][row]]
            world = WorldState(demo.qpos[columns["step"][row]], demo.fixtures)
            images[row] = renderer.render(world, cameras[seen_by[row]])
    CACHE.seal(path, about, provenance)
