"""A camera pose, as a set of moves away from LIBERO's stock `agentview` camera."""

from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from viewshift.common.settings import Settings
from viewshift.geometry.camera import Camera, look_at, rotation

TABLE_HEIGHT_M = 0.90
TABLE_FAR_EDGE_M = -0.50
_PLUS_CENTRE = np.array([0, 0, 0.8])
_STOCK_POSITION = np.array([0.6586131746834771, 0.0, 1.6103500240372424])
_STOCK_TILT_RAD = 2 * np.arctan2(0.3048498, 0.6380177736282349)
PIVOT = _STOCK_POSITION - (_STOCK_POSITION[2] - TABLE_HEIGHT_M) * np.array(
    [np.tan(_STOCK_TILT_RAD), 0, 1]
)
"""Where the stock optical axis meets the table."""
STOCK = look_at(_STOCK_POSITION, PIVOT)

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
    ("roll_deg",),
)
PLACEMENT = "cam_x", "cam_y", "cam_z", "quat_w", "quat_x", "quat_y", "quat_z"
"""The columns that give a camera as MuJoCo does."""


class Pose(Settings):
    """An orbit about the pivot, a shift along the camera's own axes, then LIBERO-Plus's moves."""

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
    roll_deg: Degrees = 0.0

    @classmethod
    def of(cls, camera: Camera) -> Self:
        """Return the shift and the turns in place that bring the stock camera to `camera`."""
        dx, dy, back = (camera.position - STOCK.position) @ STOCK.axes
        x, y, z = camera.axes[:, 2]
        pan, tilt = np.degrees([np.arctan2(y, x), np.arctan2(np.hypot(x, y), z) - _STOCK_TILT_RAD])
        level = cls.model_construct(pan_deg=pan, tilt_deg=tilt).camera()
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

    def camera(self) -> Camera:
        """Return the camera at this pose."""
        return self._camera

    @cached_property
    def _camera(self) -> Camera:
        theta, phi = np.radians([self.theta_deg, self.phi_deg])
        direction = [-np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)]
        distance = np.linalg.norm(STOCK.position - PIVOT)
        orbited = look_at(PIVOT + distance * (STOCK.axes @ direction), PIVOT)
        shift = orbited.axes @ [self.dx_m, self.dy_m, -self.dz_m]
        position, axes = orbited.position + shift, orbited.axes
        _, y, z = np.eye(3)
        if self.elevation_deg or self.azimuth_deg or self.distance_scale != 1:
            swing = rotation(z, self.azimuth_deg) @ rotation(y, -self.elevation_deg)
            position = _PLUS_CENTRE + self.distance_scale * swing @ (position - _PLUS_CENTRE)
            axes = swing @ axes
        if self.pan_deg or self.tilt_deg:
            axes = rotation(z, self.pan_deg) @ rotation(axes[:, 0], self.tilt_deg) @ axes
        if self.roll_deg:
            axes = rotation(axes[:, 2], self.roll_deg) @ axes
        return Camera(position, axes)

    @model_validator(mode="after")
    def _above_the_table(self) -> Self:
        height = self.camera().position[2]
        if height < TABLE_HEIGHT_M + 0.02:
            raise ValueError(
                f"camera {self.name} is inside or below the table: "
                f"its height is {height:.2f} m and the table top's {TABLE_HEIGHT_M:.2f} m"
            )
        return self
