"""Write an HDF5 file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py

from viewshift.common.store import replacing


@contextmanager
def writing(path: Path) -> Iterator[h5py.File]:
    """Yield a file that becomes `path`. On a full disk, HDF5's own driver would crash."""
    with replacing(path) as scratch, scratch.open("w+b") as stream, h5py.File(stream, "w") as file:
        yield file
