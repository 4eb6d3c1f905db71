"""The array types that the stages exchange."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
Image = NDArray[np.uint8]
"""(height, width, 3) RGB, top row first."""


def read_only(values: ArrayLike) -> FloatArray:
    """Return a copy that can't be changed."""
    array = np.array(values, float)
    array.flags.writeable = False
    return array
