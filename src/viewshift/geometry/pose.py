"""A camera pose, as a set of moves away from a task's stock `agentview` camera."""

from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field
from typing_extensions import Self

from viewshift.common.settings import Settings
from viewshift.geometry.arena import Arena
from viewshift.geometry.camera import Camera, look_at, rotation

_PLUS_CENTRE = np.array([0, 0, 0.8])

# Rounding makes a pose equal to what its name says; adding zero turns -0.0 into 0.0.
Amount = Annotated[float, AfterValidator(lambda value: round(value, 4) + 0.0)]
Metres = Annotated[Amount, Field(ge=-2, le=2)]
Degrees = Annotated[Amount, Field(ge=-360, le=360)]

_NAMED_TOGETHER = (
    ("theta_deg", "phi_deg"),
    ("dx_m", "dy_m"),
    ("dz_m",),
    ("elevation_deg", "azimuth_deg"),
    ("distance_scale",),
    ("pan_deg", "tilt_deg"),
    ("pitch_deg",),
    ("roll_deg",),
)
PLACEMENT = "cam_x", "cam_y", "cam_z", "quat_w", "quat_x", "quat_y", "quat_z"
"""The columns that give a camera as MuJoCo does."""


class Pose(Settings):
    """Moves away from a task's stock camera, in metres and degrees. They apply in this order.

    Attributes:
        theta_deg, phi_deg: An orbit by θ about the point where the optical axis meets the work
            surface, re-aimed at it. φ = 0 goes left, and 90 up.
        dx_m, dy_m, dz_m: A shift right, up and forward.
        elevation_deg, azimuth_deg: A swing up about the y-parallel axis through (0, 0, 0.8), and
            then about the world's z axis.
        distance_scale: A factor on the distance from (0, 0, 0.8).
        pan_deg, tilt_deg: Turns in place, left and up.
        pitch_deg: LIBERO-Plus's turn in place, about the world's y axis; down at the stock camera.
        roll_deg: A turn about the optical axis, anticlockwise as seen from behind.
    """

    theta_deg: Annotated[Amount, Field(ge=0, le=90)] = 0.0
    phi_deg: Degrees = 0.0
    dx_m: Metres = 0.0
    dy_m: Metres = 0.0
    dz_m: Metres = 0.0
    elevation_deg: Degrees = 0.0
    azimuth_deg: Degrees = 0.0
    distance_scale: Annotated[Amount, Field(ge=0.2, le=5)] = 1.0
    pan_deg: Degrees = 0.0
    tilt_deg: Degrees = 0.0
    pitch_deg: Degrees = 0.0
    roll_deg: Degrees = 0.0

    @classmethod
    def of(cls, camera: Camera, arena: Arena) -> Self:
        """Return the shift and the turns in place that bring the stock camera to `camera`."""
        dx, dy, back = (camera.position - arena.camera.position) @ arena.camera.axes
        x, y, z = camera.axes[:, 2]
        pan, tilt = np.degrees([np.arctan2(y, x), np.arctan2(np.hypot(x, y), z) - arena.tilt_rad])
        level = cls.model_construct(pan_deg=pan, tilt_deg=tilt).camera(arena)
        right, up, _ = camera.axes[:, 0] @ level.axes
        roll = np.degrees(np.arctan2(up, right))
        return cls(dx_m=dx, dy_m=dy, dz_m=-back, pan_deg=pan, tilt_deg=tilt, roll_deg=roll)

    @cached_property
    def name(self) -> str:
        """Return a file name such as `theta25_phi90`. It also seeds the pose's episodes."""
        changed = self.model_dump(exclude_defaults=True)
        moves = [keys for keys in _NAMED_TOGETHER if any(key in changed for key in keys)]
        parts = [f"{k.split('_')[0]}{getattr(self, k):.8g}" for keys in moves for k in keys]
        return "_".join(parts) or "stock"

    def camera(self, arena: Arena) -> Camera:
        """Return the camera at this pose in a room."""
        if arena not in self._cameras:
            self._cameras[arena] = self._camera(arena)
        return self._cameras[arena]

    @cached_property
    def _cameras(self) -> dict[Arena, Camera]:
        return {}

    def _camera(self, arena: Arena) -> Camera:
        stock, pivot = arena.camera, arena.pivot
        theta, phi = np.radians([self.theta_deg, self.phi_deg])
        direction = [-np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)]
        distance = np.linalg.norm(stock.position - pivot)
        orbited = look_at(pivot + distance * (stock.axes @ direction), pivot)
        shift = orbited.axes @ [self.dx_m, self.dy_m, -self.dz_m]
        position, axes = orbited.position + shift, orbited.axes
        _, y, z = np.eye(3)
        if self.elevation_deg or self.azimuth_deg or self.distance_scale != 1:
            swing = rotation(z, self.azimuth_deg) @ rotation(y, -self.elevation_deg)
            position = _PLUS_CENTRE + self.distance_scale * swing @ (position - _PLUS_CENTRE)
            axes = swing @ axes
        if self.pan_deg or self.tilt_deg:
            axes = rotation(z, self.pan_deg) @ rotation(axes[:, 0], self.tilt_deg) @ axes
        if self.pitch_deg:
            axes = rotation(y, -self.pitch_deg) @ axes
        if self.roll_deg:
            axes = rotation(axes[:, 2], self.roll_deg) @ axes
        return Camera(position, axes)


class PlacedPose(Pose):
    """A pose that was given as a position in one room, and so means nothing in another."""
