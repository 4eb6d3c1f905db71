"""Bend a pinhole frame as a lens does."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from viewshift.common.arrays import BoolArray, FloatArray, Image
from viewshift.geometry.lens import Lens

_MOST_GROWTH = 2.5
"""How much larger than the frame the pinhole one may be, along a side."""


class Window(NamedTuple):
    """A pinhole frame."""

    size: tuple[int, int]
    intrinsics: FloatArray

    @property
    def from_corner(self) -> FloatArray:
        """Return the intrinsics with (0, 0) at the frame's top left corner."""
        return self.intrinsics + [[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]]


class Bending(NamedTuple):
    """A pinhole frame that covers a lens's view, and where in it each of the lens's pixels lies."""

    window: Window
    places: NDArray[np.float32]
    reached: BoolArray
    """Pixels that no ray reaches are zero."""

    def blended(self, image: Image) -> Image:
        """Return the lens's frame, with each colour mixed from four pixels."""
        bent = np.zeros((*self.reached.shape, 3), np.uint8)
        _blend(image, self.places, self.reached, bent)
        return bent

    def picked(self, frame: NDArray[Any]) -> NDArray[Any]:
        """Return the lens's frame, with each value from the nearest pixel."""
        u, v = np.moveaxis(self.places.round().astype(np.int32), -1, 0)
        picked: NDArray[Any] = frame[v, u] * self.reached
        return picked


@lru_cache(8)
def bending(lens: Lens, size: tuple[int, int]) -> Bending:
    """Return how to make a frame of `size` through `lens`."""
    (fx, _, cx), (_, fy, cy), _ = lens.intrinsics(size)
    v, u = np.indices(size)
    slopes, reached = lens.rays(np.dstack([(u - cx) / fx, (v - cy) / fy]))
    slopes[~reached] = 0
    low, span = slopes.min(axis=(0, 1)), np.ptp(slopes, axis=(0, 1))
    focal = np.minimum([fx, fy], _MOST_GROWTH * np.array(size[::-1]) / span.clip(1e-9))
    # A margin of a pixel keeps all four neighbours of each place within the frame.
    centre, (width, height) = 1 - low * focal, (span * focal).astype(int) + 4
    intrinsics = np.array([[focal[0], 0, centre[0]], [0, focal[1], centre[1]], [0, 0, 1]])
    places = (slopes * focal + centre).astype(np.float32)
    return Bending(Window((int(height), int(width)), intrinsics), places, reached)


@njit(cache=True)
def _blend(image: Image, places: NDArray[np.float32], reached: BoolArray, bent: Image) -> None:
    for row, column in np.ndindex(reached.shape):
        if reached[row, column]:
            u, v = places[row, column, 0], places[row, column, 1]
            x, y = int(u), int(v)
            right, down = u - x, v - y
            for channel in range(3):
                upper = image[y, x, channel] * (1 - right) + image[y, x + 1, channel] * right
                lower = (
                    image[y + 1, x, channel] * (1 - right) + image[y + 1, x + 1, channel] * right
                )
                bent[row, column, channel] = upper * (1 - down) + lower * down + 0.5
