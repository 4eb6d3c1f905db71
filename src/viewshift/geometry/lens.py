"""A calibrated lens, in OpenCV's model: a camera matrix and `plumb_bob` distortion."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field, model_validator
from typing_extensions import Self

from viewshift.common.arrays import BoolArray, FloatArray
from viewshift.common.settings import Settings

Size = int | tuple[int, int]
"""The side of a frame, or its height and width."""
# Rounding lets a lens come back from a CSV file as it went in.
Number = Annotated[float, AfterValidator(lambda value: round(value, 6) + 0.0)]
Side = Annotated[int, Field(ge=1, le=20_000)]

_SLOPES = np.linspace(0, 5, 5001)
"""The tangents of the angles from the optical axis at which distortion is tabulated."""
_ROUNDS, _CLOSE_ENOUGH, _MOST_BLIND = 12, 1e-4, 0.1


def sides(size: Size) -> tuple[int, int]:
    """Return the height and the width."""
    return (size[0], size[1]) if isinstance(size, (tuple, list)) else (size, size)


class Lens(Settings):
    """A calibration, in pixels whose centres lie on whole numbers.

    Attributes:
        width, height: The size of the frames that were calibrated.
        fx, fy, cx, cy: The focal lengths and the principal point.
        k1, k2, p1, p2, k3: The coefficients of distortion.
    """

    width: Side
    height: Side
    fx: Number
    fy: Number
    cx: Number
    cy: Number
    k1: Number = 0.0
    k2: Number = 0.0
    p1: Number = 0.0
    p2: Number = 0.0
    k3: Number = 0.0

    @model_validator(mode="after")
    def _is_of_a_camera(self) -> Self:
        frame = f"a frame {self.width} wide and {self.height} high"
        if not (0.1 <= self.fx / self.width <= 100 and 0.1 <= self.fy / self.height <= 100):
            raise ValueError(f"fx {self.fx:g} and fy {self.fy:g} can't be in pixels of {frame}")
        if not (0 <= self.cx <= self.width and 0 <= self.cy <= self.height):
            raise ValueError(f"the principal point ({self.cx:g}, {self.cy:g}) lies outside {frame}")
        if self.distortion.any():
            across = np.linspace([0, 0], [self.width, self.height], 20)
            x, y = ((across - [self.cx, self.cy]) / [self.fx, self.fy]).T
            if (share := 1 - self.rays(np.dstack(np.meshgrid(x, y)))[1].mean()) > _MOST_BLIND:
                raise ValueError(
                    f"under this distortion no ray reaches {share:.0%} of the frame. "
                    "Its order must be k1, k2, p1, p2, k3"
                )
        return self

    @property
    def distortion(self) -> FloatArray:
        """Return the five coefficients in OpenCV's order."""
        return np.array([self.k1, self.k2, self.p1, self.p2, self.k3])

    def intrinsics(self, size: Size) -> FloatArray:
        """Return the (3, 3) matrix once the frame is scaled to cover `size`, and cropped to it."""
        height, width = sides(size)
        scale = max(height / self.height, width / self.width)
        cx = scale * (self.cx - (self.width - 1) / 2) + (width - 1) / 2
        cy = scale * (self.cy - (self.height - 1) / 2) + (height - 1) / 2
        return np.array([[scale * self.fx, 0, cx], [0, scale * self.fy, cy], [0, 0, 1]])

    def bent(self, slopes: FloatArray) -> FloatArray:
        """Return where the lens brings rays, given as (..., 2) of x / z and y / z."""
        squares = np.square(slopes).sum(axis=-1, keepdims=True)
        return slopes * self._radial(squares) + self._tangential(slopes)

    def rays(self, bent: FloatArray) -> tuple[FloatArray, BoolArray]:
        """Undo `bent`, and say where that can be done.

        A fitted polynomial often turns back short of the frame's corners, which then have no ray.
        """
        reached = _SLOPES * self._radial(_SLOPES**2)
        rising = np.logical_and.accumulate(np.diff(reached, prepend=-1) > 0)
        slopes = np.zeros_like(bent)
        for _ in range(_ROUNDS if self.p1 or self.p2 else 1):
            rest = bent - self._tangential(slopes)
            radii = np.hypot(rest[..., :1], rest[..., 1:]).clip(1e-12)
            slopes = rest / radii * np.interp(radii, reached[rising], _SLOPES[rising])
        return slopes, np.abs(self.bent(slopes) - bent).max(axis=-1) < _CLOSE_ENOUGH

    def _radial(self, squares: FloatArray) -> FloatArray:
        return 1 + squares * (self.k1 + squares * (self.k2 + squares * self.k3))

    def _tangential(self, slopes: FloatArray) -> FloatArray:
        x, y = slopes[..., :1], slopes[..., 1:]
        shift: FloatArray = 2 * (self.p2 * x + self.p1 * y) * slopes
        return shift + (x * x + y * y) * [self.p2, self.p1]
