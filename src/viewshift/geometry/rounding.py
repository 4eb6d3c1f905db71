"""Rotations with robosuite's float32 rounding, without which we would leave LIBERO's path."""

import math

import numpy as np

from viewshift.common.arrays import FloatArray


def rounded_matrix(quaternion: FloatArray) -> FloatArray:
    """Return the (3, 3) rotation of a (w, x, y, z) quaternion."""
    single = quaternion.astype(np.float32)
    scale = math.sqrt(2 / float(single @ single))
    single = (single.astype(np.float64) * scale).astype(np.float32)
    q = np.outer(single, single)
    square = q.diagonal().astype(np.float64)
    return np.array(
        [
            [1 - square[2] - square[3], q[1, 2] - q[3, 0], q[1, 3] + q[2, 0]],
            [q[1, 2] + q[3, 0], 1 - square[1] - square[3], q[2, 3] - q[1, 0]],
            [q[1, 3] - q[2, 0], q[2, 3] + q[1, 0], 1 - square[1] - square[2]],
        ]
    )


def rounded_product(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the product of two (x, y, z, w) quaternions."""
    vector = first[3] * second[:3] + second[3] * first[:3] + np.cross(first[:3], second[:3])
    product = np.append(vector, first[3] * second[3] - first[:3] @ second[:3])
    return product.astype(np.float32).astype(np.float64)
