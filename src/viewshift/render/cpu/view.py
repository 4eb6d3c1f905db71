"""What one tile sees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import FloatArray


class View(NamedTuple):
    """A camera and a size. A point is in view if `clip` · (x, y, 1) is at least its nearness."""

    matrix: FloatArray
    """(3, 4) from the world to homogeneous pixels, with (0, 0) at the tile's top left corner."""
    eye: NDArray[np.float32]
    clip: NDArray[np.float32]
    width: int
    height: int
    stride: int
    """The width, up to a multiple of four."""
    mirrored: bool = False
    dim: float = 1.0
    """The factor on the colours of things."""

    def cropped(self, left: int, top: int, width: int, height: int) -> "View":
        """Return a rectangle of this view."""
        matrix = self.matrix - np.outer([left, top, 0], self.matrix[2])
        a, b, c = self.clip
        clip, stride = np.array([a, b, c + a * left + b * top], np.float32), width + -width % 4
        return self._replace(matrix=matrix, clip=clip, width=width, height=height, stride=stride)

    def reflected(self, plane: FloatArray, reflectance: float) -> "View":
        """Return the view in a mirror, which lies where `plane` · (x, y, z, 1) is 0."""
        flip = np.eye(4) - 2 * np.outer([*plane[:3], 0], plane)
        eye = np.append(self.eye, 1)
        clip = -np.linalg.solve(self.matrix[:, :3].T, plane[:3]) / (plane @ eye)
        eye, clip = (flip @ eye)[:3].astype(np.float32), clip.astype(np.float32)
        matrix = self.matrix @ flip
        return self._replace(matrix=matrix, eye=eye, clip=clip, mirrored=True, dim=reflectance)

    def maps(self, poses: FloatArray) -> NDArray[np.float32]:
        """Return the matrix, five planes around the view, and the eye, in (n, 4, 4) frames."""
        sides = [[1, 0, 0], [0, 1, 0], [-1, 0, self.stride], [0, -1, self.height], self.clip]
        planes = np.array(sides) @ self.matrix
        planes[4, 3] -= 1
        planes /= np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
        maps = np.empty((len(poses), 9, 4), np.float32)
        maps[:, :8] = np.concatenate([self.matrix, planes]) @ poses
        maps[:, 8:, :3] = (self.eye - poses[:, None, :3, 3]) @ poses[:, :3, :3]
        return maps
