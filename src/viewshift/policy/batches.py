"""Training batches. Each depends on the seed and its step alone, whichever process makes it."""

from collections.abc import Iterable, Iterator, Mapping

import cv2
import numpy as np
import torch
from torch.utils.data import Dataset

from viewshift.common.seeds import stream
from viewshift.data.augment import augment
from viewshift.data.cache import Cache
from viewshift.data.settings import Augmentation
from viewshift.geometry.camera import transform
from viewshift.policy.settings import Training
from viewshift.policy.tensors import Tensors

Schedule = Mapping[float, Augmentation]
"""Augmentations by the share of training at which each takes over. The first is at 0."""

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
        yield as_tensors(cache, rows) | {"image": images}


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
        warped = [augment(self._cache.image(row), self._schedule[phase], rng) for row in rows]
        keypoints = [
            transform(self._cache.columns["keypoint"][row], matrix)
            for row, (_, matrix) in zip(rows, warped, strict=True)
        ]
        batch["image"] = torch.from_numpy(np.stack([image for image, _ in warped]))
        batch["keypoint"] = torch.tensor(np.array(keypoints), dtype=torch.float32)
        return batch
