"""Cut demos into samples and render them into a cache."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import local
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import BoolArray, FloatArray, Image, IntArray
from viewshift.common.progress import progress
from viewshift.common.seeds import stream
from viewshift.common.store import Json
from viewshift.data.cache import CACHE
from viewshift.data.demos import Demo
from viewshift.data.hdf5 import writing
from viewshift.data.labels import labels
from viewshift.data.settings import Frames
from viewshift.geometry.camera import Camera
from viewshift.render.renderer import Renderer
from viewshift.sim.simulator import METRES_PER_UNIT
from viewshift.tasks.catalogue import list_tasks
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import WorldState

_STILL_M, _STILL_FINGERS_M = 0.001, 0.0002
_LONGEST_PAUSE_STEPS = 9
_FRAMES_AT_ONCE = 256


@dataclass(frozen=True)
class Lesson:
    """The demos of one task, and how to draw them."""

    demos: Sequence[Demo]
    scene: Scene
    open_renderer: Callable[[], Renderer]


def samples(demo: Demo, frames: Frames) -> dict[str, NDArray[Any]]:
    """Return a demo's samples, a row a frame. Targets lie at the next frames, the last repeated.

    `events` are the gripper's positions when it closes on what it carries, and when it lets go.
    """
    closing, (steps, ahead) = demo.actions[:, 6] > 0, _cut(demo, frames)
    event_steps = _carry(closing, demo.eef_position)
    aimed = demo.eef_position[:-1] + METRES_PER_UNIT * demo.actions[:, :3].clip(-1, 1)
    return {
        "step": steps,
        "eef_position": demo.eef_position[steps],
        "gripper_width": demo.gripper_width[steps, None],
        "targets": aimed[ahead - 1] if frames.targets == "aimed" else demo.eef_position[ahead],
        "close": closing[ahead - 1],
        "events": np.tile(demo.eef_position[event_steps], (len(steps), 1, 1)),
        "pending": steps[:, None] <= event_steps,
    }


def _cut(demo: Demo, frames: Frames) -> tuple[IntArray, IntArray]:
    """Return the (n,) steps of a demo's frames, and the (n, chunk) steps of their targets."""
    kept = _without_pauses(demo)
    places = np.arange(0, len(kept), frames.stride)
    ahead = places[:, None] + frames.stride * np.arange(1, frames.chunk + 1)
    return kept[places], kept[ahead.clip(max=len(kept)) - 1] + 1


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
    lessons: Sequence[Lesson],
    cameras: Sequence[Camera],
    side: int,
    views: int,
    mixed: bool,
    frames: Frames,
    about: Json,
    provenance: Json,
    threads: int = 1,
) -> None:
    """Write the samples of all `lessons`, seen from `cameras` as `Dataset` describes.

    The file is the same with any number of `threads`. OpenGL allows only one.
    """
    told = list_tasks(*(lesson.scene.description.task.suite for lesson in lessons))
    demos = [(demo, lesson) for lesson in lessons for demo in lesson.demos]
    parts: list[dict[str, NDArray[Any]]] = [
        samples(demo, frames)
        | labels(demo, *_cut(demo, frames), frames.targets == "aimed", lesson.scene, told)
        for demo, lesson in demos
    ]
    for number, part in enumerate(parts):
        part["demo"] = np.full(len(part["step"]), number)
    columns = {name: np.concatenate([part[name] for part in parts] * views) for name in parts[0]}
    count = len(columns["demo"])
    at_random = stream("views").permutation(max(count, len(cameras)))
    seen_by = (at_random if mixed or views > 1 else columns["demo"])[:count] % len(cameras)
    columns["intrinsics"] = np.array([camera.intrinsics(side) for camera in cameras])[seen_by]
    columns["extrinsics"] = np.array([camera.extrinsics() for camera in cameras])[seen_by]
    sights = zip(seen_by, columns["eef_position"], strict=True)
    columns["keypoint"] = np.array([cameras[n].project(hand, side) for n, hand in sights])

    each_thread, names = local(), set()

    def draw(row: int) -> Image:
        demo, lesson = demos[columns["demo"][row]]
        if getattr(each_thread, "lesson", None) is not lesson:
            each_thread.lesson, each_thread.renderer = lesson, lesson.open_renderer()
            names.add(each_thread.renderer.name)
        renderer: Renderer = each_thread.renderer
        world = WorldState(demo.qpos[columns["step"][row]], demo.fixtures)
        return renderer.render(world, cameras[seen_by[row]])

    with writing(path) as file, ThreadPoolExecutor(threads) as pool:
        file.update(columns)
        images = file.create_dataset("image", (count, side, side, 3), np.uint8)
        by_demo, spread = (
            np.argsort(columns["demo"], kind="stable"),
            pool.map if threads > 1 else map,
        )
        # A few at a time, so that frames can't pile up before a slow disk.
        batches = np.split(by_demo, range(_FRAMES_AT_ONCE, count, _FRAMES_AT_ONCE))
        drawn = (pair for rows in batches for pair in zip(rows, spread(draw, rows), strict=True))
        for row, image in progress(drawn, f"frames of {path.parent.name}/{path.stem}", count):
            images[row] = image
    own = {"renderer": names.pop(), "instructions": [task.instruction for task in told]}
    CACHE.seal(path, about | own, provenance)
