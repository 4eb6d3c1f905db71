"""Guess what a moved camera would see, from one frame and no simulator.

The scene is taken as two planes: the table top, and an upright one at its far edge, where the
robot stands. That is exact for what lies flat on the table, and rough for all else.
"""

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.geometry.pose import TABLE_FAR_EDGE_M, TABLE_HEIGHT_M

# Each maps a plane's own (a, b, 1) to homogeneous world points.
_TABLE = np.array([[1, 0, 0], [0, 1, 0], [0, 0, TABLE_HEIGHT_M], [0, 0, 1]])
_UPRIGHT = np.array([[0, 0, TABLE_FAR_EDGE_M], [1, 0, 0], [0, 1, 0], [0, 0, 1]])


def table_homography(source: FloatArray, moved: FloatArray) -> FloatArray:
    """Return the warp of the table top between two (3, 4) camera matrices."""
    warp: FloatArray = moved @ _TABLE @ np.linalg.inv(source @ _TABLE)
    return warp


def source_pixels(source: FloatArray, moved: FloatArray, resolution: int) -> FloatArray:
    """Return, for each pixel of the moved view, the (u, v) in the source view that it shows."""
    v, u = np.indices((resolution, resolution))
    pixels = np.stack([u, v, np.ones_like(u)], axis=-1)
    flat, upright = (pixels @ np.linalg.inv(moved @ plane).T for plane in (_TABLE, _UPRIGHT))
    on_table = (flat[..., 2:] > 0) & (flat[..., :1] > TABLE_FAR_EDGE_M * flat[..., 2:])
    seen = np.where(on_table, flat @ (source @ _TABLE).T, upright @ (source @ _UPRIGHT).T)
    places: FloatArray = seen[..., :2] / np.maximum(seen[..., 2:], 1e-6)
    return places.clip(-8 * resolution, 8 * resolution)
