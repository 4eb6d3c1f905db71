"""Sort a mesh into blocks of 16 triangles that lie close and face alike, to be skipped as one."""

import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import FloatArray, IntArray
from viewshift.render.cpu.lanes import WIDTH
from viewshift.render.cpu.shapes import Shape, face_normals, normalised

# How far apart two directions at right angles count as, in sides of a mesh.
_FACING_WEIGHT = 0.15


def packed(shape: Shape) -> NDArray[np.float32]:
    """Return the arrays of `parts.mesh_of`, end to end. NaN fills up the last 16 blocks."""
    facing = face_normals(shape.points)
    arrays = np.stack([shape.points, normalised(shape.normals), shape.coordinates])
    side_m = np.ptp(shape.points, axis=(0, 1)).max()
    order = _clustered(np.hstack([shape.points.mean(axis=1), _FACING_WEIGHT * side_m * facing]))
    spare = (0, -len(order) % WIDTH**2)
    arrays = np.pad(arrays[:, order], [(0, 0), spare, (0, 0), (0, 0)], constant_values=np.nan)
    # A triangle with no area faces nowhere.
    facing[~facing.any(axis=1)] = np.nan
    facing = np.pad(facing[order], [spare, (0, 0)], constant_values=np.nan).reshape(-1, WIDTH, 3)
    points = arrays[0].reshape(-1, 3 * WIDTH, 3)
    centres, axes = _middle(points), normalised(_middle(facing))
    radii = np.fmax.reduce(np.linalg.norm(points - centres[:, None], axis=2), axis=1)
    cosines = np.fmin.reduce((facing * axes[:, None]).sum(axis=2), axis=1).clip(0, 1)
    bounds = np.column_stack([centres, radii, axes, np.sqrt(1 - cosines**2)])
    blocks = bounds.reshape(-1, WIDTH, 8), arrays.reshape(-1, WIDTH, 9)
    return np.concatenate([array.swapaxes(1, 2) for array in blocks], axis=None, dtype=np.float32)


def _middle(blocks: FloatArray) -> FloatArray:
    return np.array((np.fmin.reduce(blocks, axis=1) + np.fmax.reduce(blocks, axis=1)) / 2)


def _clustered(features: FloatArray) -> IntArray:
    """Return the order of a k-d tree: halve each group along its longest axis, down to blocks."""
    places = np.arange(len(features))
    order, size = places, 1 << (len(features) - 1).bit_length()
    while size > WIDTH:
        rows, groups = features[order], places // size
        extents = np.maximum.reduceat(rows, places[::size]) - np.minimum.reduceat(
            rows, places[::size]
        )
        order, size = (
            order[np.lexsort([rows[places, extents.argmax(axis=1)[groups]], groups])],
            size // 2,
        )
    return order
