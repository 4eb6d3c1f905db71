"""Guess what a moved camera would see, from one frame and no simulator.

The scene is taken as two planes: the table top, and an upright one at its far edge, where the
robot stands. That is exact for what lies flat on the table, and rough for all else.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import FloatArray
from viewshift.geometry.arena import TABLETOP

_FAR_EDGE_M = TABLETOP.centre_x_m - 0.5
# Each maps a plane's own (a, b, 1) to homogeneous world points.
_TABLE = np.array([[1, 0, 0], [0, 1, 0], [0, 0, TABLETOP.surface_m], [0, 0, 1]])
_UPRIGHT = np.array([[0, 0, _FAR_EDGE_M], [1, 0, 0], [0, 1, 0], [0, 0, 1]])


def table_homography(source: FloatArray, moved: FloatArray) -> FloatArray:
    """Return the warp of the table top between two (3, 4) camera matrices."""
    warp: FloatArray = moved @ _TABLE @ np.linalg.inv(source @ _TABLE)
    return warp


def source_pixels(source: FloatArray, moved: FloatArray, resolution: int) -> NDArray[np.float32]:
    """Return u and v as (2, H, W): the place in the source view that each moved pixel shows."""
    to_table, to_upright = np.linalg.inv(moved @ _TABLE), np.linalg.inv(moved @ _UPRIGHT)
    x, _, w = to_table
    rows = [w, x - _FAR_EDGE_M * w, source @ _TABLE @ to_table, source @ _UPRIGHT @ to_upright]
    values = np.vstack(rows).astype(np.float32) @ _pixels(resolution)
    seen = np.where((values[0] > 0) & (values[1] > 0), values[2:5], values[5:])
    places = (seen[:2] / np.maximum(seen[2], 1e-6)).clip(-8 * resolution, 8 * resolution)
    return np.asarray(places.reshape(2, resolution, resolution), np.float32)


@cache
def _pixels(resolution: int) -> NDArray[np.float32]:
    v, u = np.indices((resolution, resolution), np.float32).reshape(2, -1)
    return np.stack([u, v, np.ones_like(u)])
