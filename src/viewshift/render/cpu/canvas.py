"""The buffers of one tile, which has four samples a pixel."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

TILE = 256
"""The longest side of what is drawn at once. It bounds the memory that a frame takes."""
SAMPLES = 4
SAMPLE_X = np.array([0.625, 0.125, 0.875, 0.375], np.float32)
SAMPLE_Y = np.array([0.125, 0.375, 0.625, 0.875], np.float32)
"""Where Mesa has a pixel's samples, from its top left corner."""
NOTHING = -1


class Canvas(NamedTuple):
    """A sample's index is `(row * stride + column) * 4 + k`."""

    nearness: NDArray[np.float32]
    """For each sample, 1 over its depth."""
    owners: NDArray[np.int32]
    """For each sample, its triangle's place in `drawn`."""
    colours: NDArray[np.int32]
    drawn: NDArray[np.int32]
    """Each triangle that has held a sample, as its number in its own mesh."""
    ends: NDArray[np.int32]
    """For each part, where its triangles end in `drawn`."""
    starts: NDArray[np.int32]
    """For each of `drawn`, where its fragments start."""
    fragments: NDArray[np.int32]
    """(2, n): a pixel as `row << 16 | column`, and an owner of some of its samples."""
    unsorted: NDArray[np.int32]
    spare_floats: NDArray[np.float32]
    spare_ints: NDArray[np.int32]


def blank_canvas(parts: int, triangles: int) -> Canvas:
    """Return buffers that hold any tile of a scene. Pages that are never used take no memory."""
    samples = TILE**2 * SAMPLES + 16  # Lanes may be read from the last place on.
    counts = samples, samples, samples, triangles + 1, parts, triangles + 1
    nearness, *numbers = map(_aligned, counts)
    lists = (_aligned(2 * samples).reshape(2, -1) for _ in range(2))
    spare = _aligned(256).view(np.float32), _aligned(256)
    return Canvas(nearness.view(np.float32), *numbers, *lists, *spare)  # type: ignore[call-arg]


def _aligned(count: int) -> Any:
    room = np.zeros(count + 16, np.int32)
    return room[-room.ctypes.data % 64 // 4 :][:count]
