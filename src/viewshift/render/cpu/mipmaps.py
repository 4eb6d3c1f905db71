"""A texture at each half of its size, in the form that `texturing` reads."""

import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import Image


def level_sizes(width: int, height: int) -> list[tuple[int, int]]:
    """Return the width and height of each level, down to one texel."""
    return [
        (max(width >> n, 1), max(height >> n, 1)) for n in range(max(width, height).bit_length())
    ]


def mipmaps(faces: Image) -> NDArray[np.int32]:
    """Return (faces, height, width, 3) colours as one texel a number, level after level."""
    levels = []
    for width, height in level_sizes(faces.shape[2], faces.shape[1]):
        faces = _shrunk(_shrunk(faces, width, axis=2), height, axis=1)
        levels.append(np.pad(faces.reshape(-1, 3), [(0, 0), (0, 1)]))
    return np.concatenate(levels).view(np.int32).ravel()


def _shrunk(faces: Image, count: int, axis: int) -> Image:
    """Interpolate at the centres of `count` texels, with Mesa's weights of eight bits."""
    if count == faces.shape[axis]:
        return faces
    centres = np.rint((np.arange(count) + 0.5) / count * faces.shape[axis] * 256).astype(int) - 128
    weight = (centres % 256).astype(np.uint16).reshape(-1, *[1] * (3 - axis))
    low, high = (faces.take(centres // 256 + step, axis, mode="clip") for step in (0, 1))
    return np.array((low * (256 - weight) + high * weight + 128) >> 8, np.uint8)
