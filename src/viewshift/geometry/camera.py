"""A pinhole camera with a square image, and projection through it."""

from dataclasses import dataclass

import numpy as np

from viewshift.common.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Camera:
    """A camera in the world frame. The columns of `axes` are its right, up and backward axes."""

    position: FloatArray
    axes: FloatArray
    fovy_deg: float = 45.0

    def intrinsics(self, resolution: int) -> FloatArray:
        """Return the (3, 3) OpenCV matrix: pixel centres lie on whole numbers."""
        focal = resolution / 2 / np.tan(np.radians(self.fovy_deg) / 2)
        centre = (resolution - 1) / 2
        return np.array([[focal, 0, centre], [0, focal, centre], [0, 0, 1]])

    def extrinsics(self) -> FloatArray:
        """Return the (3, 4) map from the world to OpenCV's frame: x right, y down, z forward."""
        rotation = (self.axes * [1, -1, -1]).T
        return np.column_stack([rotation, -rotation @ self.position])

    def matrix(self, resolution: int) -> FloatArray:
        """Return the (3, 4) map from world points to homogeneous pixels."""
        return self.intrinsics(resolution) @ self.extrinsics()


def look_at(position: FloatArray, target: FloatArray) -> Camera:
    """Return the camera at `position` that is aimed at `target`, with no roll."""
    backward = (position - target) / np.linalg.norm(position - target)
    heading = np.arctan2(backward[1], backward[0])
    right = np.array([-np.sin(heading), np.cos(heading), 0])
    return Camera(position, np.column_stack([right, np.cross(backward, right), backward]))


def rotation(axis: FloatArray, angle_deg: float) -> FloatArray:
    """Return the (3, 3) right-handed rotation about a unit `axis`."""
    cross, angle = np.cross(np.eye(3), axis), np.radians(angle_deg)
    matrix: FloatArray = np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    return matrix


def transform(points: FloatArray, matrix: FloatArray) -> FloatArray:
    """Return (..., 2) pixels (u right, v down) for points under a projective `matrix`.

    A (3, 4) camera matrix takes (..., 3) points in metres; a (3, 3) warp takes (..., 2) pixels.
    """
    homogeneous = points @ matrix[:, :-1].T + matrix[:, -1]
    return homogeneous[..., :2] / homogeneous[..., 2:]
