"""Training batches. Each depends on the seed and its step alone, whichever process makes it."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from viewshift.common.seeds import stream
from viewshift.data.augment import augment
from viewshift.data.cache import Cache
from viewshift.data.settings import Augmentation
from viewshift.geometry.camera import transform
from viewshift.policy.settings import Training
from viewshift.policy.tensors import Tensors

Schedule = Mapping[float, Augmentation]
"""Augmentations by the share of training at which each takes over. The first is at 0."""

_BATCHES_A_WORKER = 3
"""Two wait, and one is being made or used."""

# OpenCV's thread pool would fight the trainer's, and hangs in forked loaders.
cv2.setNumThreads(0)


def as_tensors(cache: Cache, rows: slice | Iterable[int] = slice(None)) -> Tensors:
    """Return rows of the cache's small columns as float32."""
    index = rows if isinstance(rows, slice) else list(rows)
    return {k: torch.tensor(v[index], dtype=torch.float32) for k, v in cache.columns.items()}


def plain_batches(cache: Cache, size: int) -> Iterator[Tensors]:
    """Yield every sample once, in order and unaugmented."""
    for first in range(0, len(cache), size):
        rows = range(first, min(first + size, len(cache)))
        images = torch.from_numpy(np.stack([cache.image(row) for row in rows]))
        batch = as_tensors(cache, rows)
        yield batch | {"image": images, "view_matrix": batch["camera_matrix"]}


class Batches(Dataset[Tensors]):
    """The batch for each step. Models that share a seed see the same samples in the same order."""

    def __init__(
        self, cache: Cache, schedule: Schedule, training: Training, seed: int, images: bool = True
    ) -> None:
        self._cache, self._schedule, self._training = cache, schedule, training
        self._seed, self._images = seed, images

    def __getitem__(self, step: int) -> Tensors:
        count, size = len(self._cache), self._training.batch_size
        rows = stream("batch", self._seed, step).choice(count, size, replace=count < size)
        batch = as_tensors(self._cache, rows)
        if not self._images:
            return batch
        phase = max(share for share in self._schedule if share * self._training.steps <= step)
        rng = stream("warp", self._seed, step)
        cameras, keypoints = (
            self._cache.columns[name][rows] for name in ("camera_matrix", "keypoint")
        )
        changed = [
            augment(self._cache.image(row), camera, self._schedule[phase], rng)
            for row, camera in zip(rows, cameras, strict=True)
        ]
        warps = np.array([sample.warp for sample in changed])
        moved = {
            "keypoint": list(map(transform, keypoints, warps)),
            # These two differ off the table's plane, where a warp can't follow a moved camera.
            "camera_matrix": warps @ cameras,
            "view_matrix": [sample.camera for sample in changed],
        }
        batch["image"] = torch.from_numpy(np.stack([sample.image for sample in changed]))
        return batch | {k: torch.tensor(np.array(v), dtype=torch.float32) for k, v in moved.items()}


def loaded(batches: Batches, steps: range, workers: int, pinned: bool) -> Iterator[Tensors]:
    """Yield the batches of `steps`, made by that many other processes, or with none by this one.

    Tensors travel through shared memory, of which Docker gives 64 MB. Arrays go through a pipe.
    """
    room = not workers or shutil.disk_usage("/dev/shm").free > (
        workers * _BATCHES_A_WORKER * sum(value.nbytes for value in batches[0].values())
    )
    loader = DataLoader(
        batches,
        batch_size=None,
        sampler=steps,
        num_workers=workers,
        pin_memory=pinned,
        collate_fn=None if room else _as_arrays,
    )
    for batch in loader:
        yield {name: torch.as_tensor(value) for name, value in batch.items()}


def _as_arrays(batch: Any) -> dict[str, Any]:
    return {name: value.numpy() for name, value in batch.items()}
