"""Cut demos into samples and render them into a cache."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from viewshift.common.progress import progress
from viewshift.common.store import Json, replacing
from viewshift.data.cache import CACHE
from viewshift.data.demos import Demo
from viewshift.data.settings import Frames
from viewshift.geometry.camera import Camera, transform
from viewshift.sim.render import Renderer


def samples(demo: Demo, frames: Frames) -> dict[str, NDArray[Any]]:
    """Return a demo's samples, a row a frame. Targets lie at the next frames, the last repeated."""
    steps = np.arange(0, len(demo.actions), frames.stride)
    ahead = steps[:, None] + frames.stride * np.arange(1, frames.chunk + 1)
    ahead = ahead.clip(max=len(demo.actions))
    return {
        "step": steps,
        "eef_position": demo.eef_position[steps],
        "gripper_width": demo.gripper_width[steps, None],
        "targets": demo.eef_position[ahead],
        "close": demo.actions[ahead - 1, 6] > 0,
    }


def render_cache(
    path: Path,
    demos: Sequence[Demo],
    cameras: Sequence[Camera],
    frames: Frames,
    renderer: Renderer,
    about: Json,
    provenance: Json,
) -> None:
    """Write the samples of `demos`, each demo seen from the next of `cameras` in turn."""
    side = renderer.resolution
    views = list(zip(demos, itertools.cycle(cameras)))
    parts = []
    for number, (demo, camera) in enumerate(views):
        part = samples(demo, frames)
        part["keypoint"] = transform(part["eef_position"], camera.matrix(side))
        same = {
            "demo": number,
            "intrinsics": camera.intrinsics(side),
            "extrinsics": camera.extrinsics(),
        }
        parts.append(part | {k: np.array([v] * len(part["step"])) for k, v in same.items()})
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    with replacing(path) as scratch, h5py.File(scratch, "w", locking=False) as file:
        file.update(columns)
        images = file.create_dataset("image", (len(columns["step"]), side, side, 3), np.uint8)
        for row in progress(range(len(images)), f"frames of {path.parent.name}/{path.stem}"):
            demo, camera = views[columns["demo"][row]]
            images[row] = renderer.render(demo.qpos[columns["step"][row]], camera)
    CACHE.seal(path, about, provenance)
