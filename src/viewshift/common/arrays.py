"""Names for the array types that the stages exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
Image = NDArray[np.uint8]
"""(height, width, 3) RGB, top row first."""
