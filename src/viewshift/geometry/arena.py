"""LIBERO's five rooms: where the stock camera, the work surface and the robot are in each.

A run is planned before any scene is compiled, so these measures stand here. Tests hold them to
LIBERO's own models.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewshift.common.arrays import FloatArray, read_only
from viewshift.geometry.camera import Camera, look_at

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Arena:
    """A room's measures, in metres in the world frame. The robot faces +x, and z is up."""

    camera_m: Point
    """The position of the stock camera, LIBERO's `agentview`."""
    tilt_rad: float
    """The angle between its optical axis and straight down."""
    surface_m: float
    """The height of the table top, or of the floor where there is no table."""
    base_m: Point
    """The foot of the robot's arm."""
    centre_x_m: float = 0.0
    """The middle of the area in which LIBERO places objects."""
    square: bool = False
    """Whether the walls meet behind the robot. In most rooms those two corners are cut off."""

    @cached_property
    def pivot(self) -> FloatArray:
        """Return where the stock optical axis meets the work surface."""
        height_m = self.camera_m[2] - self.surface_m
        return read_only(self.camera_m - height_m * np.array([np.tan(self.tilt_rad), 0, 1]))

    @cached_property
    def camera(self) -> Camera:
        """Return the stock camera."""
        return look_at(np.array(self.camera_m), self.pivot)


_STEEP = 2 * math.atan2(0.3048498, 0.6380177736282349)
_SHALLOW = 2 * math.atan2(0.3432311, 0.6182172)
_OVER_TABLE = 0.6586131746834771, 0.0, 1.6103500240372424

ARENAS = {
    "tabletop": Arena(_OVER_TABLE, _STEEP, 0.90, (-0.66, 0, 0.912)),
    "kitchen": Arena(_OVER_TABLE, _STEEP, 0.90, (-0.66, 0, 0.912), square=True),
    "study": Arena((0.4586131746834771, *_OVER_TABLE[1:]), _STEEP, 0.885, (-0.75, 0, 0.912), -0.2),
    "living_room": Arena((0.6065773716836134, 0.0, 0.96), _SHALLOW, 0.437, (-0.51, 0, 0.42)),
    "floor": Arena((0.8965773716836134, 0.0, 0.65), _SHALLOW, 0.0, (-0.6, 0, 0.0)),
}
TABLETOP = ARENAS["tabletop"]
"""The room of `libero_spatial`, in which the built-in policies are trained."""
