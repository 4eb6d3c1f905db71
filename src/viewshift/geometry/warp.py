"""Image warps as (3, 3) homographies."""

from dataclasses import dataclass

import numpy as np

from viewshift.common.arrays import FloatArray


@dataclass(frozen=True)
class Warp:
    """One warp about the image centre. Pairs are (horizontal, vertical).

    `shift` is a share of the image's side. `keystone` is the share of a side by which one edge
    grows, to first order, while the opposite one shrinks. `window` is the share of the image that
    is enlarged to fill the frame.
    """

    shift: tuple[float, float] = (0.0, 0.0)
    rotation_deg: float = 0.0
    shear: tuple[float, float] = (0.0, 0.0)
    keystone: tuple[float, float] = (0.0, 0.0)
    window: float = 1.0

    def matrix(self, resolution: int) -> FloatArray:
        """Return the map from source pixels to warped pixels."""
        cos, sin = np.cos(np.radians(self.rotation_deg)), np.sin(np.radians(self.rotation_deg))
        rotation = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        shear = np.array([[1, self.shear[0], 0], [self.shear[1], 1, 0], [0, 0, 1]])
        keystone = np.array([[1, 0, 0], [0, 1, 0], [2 * self.keystone[0], 2 * self.keystone[1], 1]])
        crop = np.array([[1, 0, self.shift[0]], [0, 1, self.shift[1]], [0, 0, self.window]])
        centre = (resolution - 1) / 2
        to_pixels = np.array([[resolution, 0, centre], [0, resolution, centre], [0, 0, 1]])
        warp: FloatArray = to_pixels @ crop @ keystone @ shear @ rotation @ np.linalg.inv(to_pixels)
        return warp
