"""Read an HDF5 cache of rendered training samples."""

import os
from pathlib import Path

import h5py
import numpy as np

from viewshift.common.arrays import Image
from viewshift.common.store import Format

CACHE = Format("cache", 1)


class Cache:
    """The samples of one file. Images stay on disk; the small `columns` are held in memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.manifest = CACHE.check(path)
        with h5py.File(path, locking=False) as file:
            self.resolution: int = file["image"].shape[1]
            self.columns = {name: np.asarray(file[name]) for name in file if name != "image"}
        self.columns["camera_matrix"] = self.columns["intrinsics"] @ self.columns["extrinsics"]
        self._images: dict[int, h5py.Dataset] = {}

    def __len__(self) -> int:
        return len(self.columns["demo"])

    def image(self, index: int) -> Image:
        """Return one frame."""
        # A forked loader must not share its parent's HDF5 handle.
        if (process := os.getpid()) not in self._images:
            self._images[process] = h5py.File(self._path, locking=False)["image"]
        image: Image = self._images[process][index]
        return image
