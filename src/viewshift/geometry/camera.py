"""A camera, and projection through it."""

from dataclasses import dataclass

import numpy as np

from viewshift.common.arrays import FloatArray, read_only
from viewshift.common.errors import BadValue
from viewshift.geometry.lens import Lens, Size, sides

_FARTHEST_M = 10_000


@dataclass(frozen=True, eq=False)
class Camera:
    """A camera in the world frame.

    Attributes:
        position: (3,) in metres.
        axes: A (3, 3) rotation, whose columns are the camera's right, up and backward axes.
        fovy_deg: The field of view, from the frame's top to its bottom.
        lens: A calibration, which takes the place of `fovy_deg`.
    """

    position: FloatArray
    axes: FloatArray
    fovy_deg: float = 45.0
    lens: Lens | None = None

    def __post_init__(self) -> None:
        # Cameras are shared, the stock ones by all environments of a process.
        for name in "position", "axes":
            object.__setattr__(self, name, read_only(getattr(self, name)))

    def checked(self) -> "Camera":
        """Return the camera, or refuse one that a user has written wrong."""
        position, axes = self.position, self.axes
        if position.shape != (3,) or not (np.abs(position) <= _FARTHEST_M).all():
            raise BadValue(
                f"a camera's position must be 3 numbers within ±{_FARTHEST_M} m, and is {position}"
            )
        square = axes.shape == (3, 3) and np.allclose(axes.T @ axes, np.eye(3), atol=1e-2)
        if not square or np.linalg.det(axes) < 0:
            raise BadValue(f"a camera's axes must be a (3, 3) rotation, and are {axes.tolist()}")
        if not 1 <= self.fovy_deg < 180:
            raise BadValue(f"fovy_deg must be from 1 to below 180, and is {self.fovy_deg}")
        if not isinstance(self.lens, Lens | None):
            raise BadValue(f"a camera's lens must be a viewshift.Lens, and is {self.lens!r:.100}")
        return self

    def intrinsics(self, size: Size) -> FloatArray:
        """Return OpenCV's (3, 3) matrix for a side, or a height and a width, in pixels."""
        if self.lens:
            return self.lens.intrinsics(size)
        height, width = sides(size)
        focal = height / 2 / np.tan(np.radians(self.fovy_deg) / 2)
        return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])

    @property
    def distortion(self) -> FloatArray:
        """Return OpenCV's k1, k2, p1, p2 and k3."""
        return self.lens.distortion if self.lens else np.zeros(5)

    def extrinsics(self) -> FloatArray:
        """Return the (3, 4) map from the world to OpenCV's frame: x right, y down, z forward."""
        rotation = (self.axes * [1, -1, -1]).T
        return np.column_stack([rotation, -rotation @ self.position])

    def matrix(self, size: Size) -> FloatArray:
        """Return the (3, 4) map from world points to homogeneous pixels, before any distortion."""
        return self.intrinsics(size) @ self.extrinsics()

    def project(self, points: FloatArray, size: Size) -> FloatArray:
        """Return the (..., 2) pixels (u right, v down) at which (..., 3) world points are drawn."""
        if not self.lens:
            return transform(points, self.matrix(size))
        bent = self.lens.bent(transform(points, self.extrinsics()))
        return transform(bent, self.intrinsics(size))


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


def random_direction(rng: np.random.Generator, dimensions: int) -> FloatArray:
    """Return a unit vector."""
    vector = rng.normal(size=dimensions)
    return vector / np.linalg.norm(vector)


def transform(points: FloatArray, matrix: FloatArray) -> FloatArray:
    """Return (..., 2) pixels (u right, v down) for points under a projective `matrix`.

    A (3, 4) camera matrix takes (..., 3) points in metres; a (3, 3) warp takes (..., 2) pixels.
    """
    homogeneous = points @ matrix[:, :-1].T + matrix[:, -1]
    return homogeneous[..., :2] / homogeneous[..., 2:]
