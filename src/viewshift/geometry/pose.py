"""A camera pose, as a set of moves away from a task's stock `agentview` camera."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field, model_validator
from typing_extensions import Self

from viewshift.common.settings import Settings
from viewshift.common.store import checksum_of
from viewshift.geometry.arena import TABLETOP, Arena
from viewshift.geometry.camera import Camera, look_at, rotation
from viewshift.geometry.lens import Lens

_PLUS_CENTRE = np.array([0, 0, 0.8])
_LONGEST_NAME = 180
"""It must fit in the name of a file, with room to spare."""

# Rounding makes a pose equal to what its name says; adding zero turns -0.0 into 0.0.
Amount = Annotated[float, AfterValidator(lambda value: round(value, 4) + 0.0)]
Metres = Annotated[Amount, Field(ge=-2, le=2)]
Degrees = Annotated[Amount, Field(ge=-360, le=360)]
FieldOfView = Annotated[Amount, Field(ge=5, le=160)]
Nearby = Annotated[Amount, Field(ge=-0.5, le=0.5)]

_NAMED_TOGETHER = (
    ("theta_deg", "phi_deg"),
    ("dx_m", "dy_m"),
    ("dz_m",),
    ("elevation_deg", "azimuth_deg"),
    ("distance_scale",),
    ("pan_deg", "tilt_deg"),
    ("pitch_deg",),
    ("roll_deg",),
    ("fovy_deg",),
)
PLACEMENT = "cam_x", "cam_y", "cam_z", "quat_w", "quat_x", "quat_y", "quat_z"
"""The columns that give a camera as MuJoCo does."""
_ON_THE_HAND = Camera(np.array([0.05, 0, 0]), np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]]))
"""The stock wrist camera, in the frame of the hand."""


def nested(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return `given` with keys such as `fx` under `lens`, and `wrist_dx_m` under `wrist`."""
    keys = dict(given)
    for key in map(str, given):
        part = "lens" if key in Lens.model_fields else "wrist" if key.startswith("wrist_") else None
        if part:
            others = keys.get(part) or {}
            if not isinstance(others, Mapping) or key.removeprefix("wrist_") in others:
                raise ValueError(f"`{key}` is given beside `{part}`")
            keys[part] = {**others, key.removeprefix("wrist_"): keys.pop(key)}
    return keys


class _Viewpoint(Settings):
    """What both cameras have: moves, and a field of view or a lens."""

    @model_validator(mode="before")
    @classmethod
    def _nest(cls, given: Any) -> Any:
        keys = nested(given) if isinstance(given, dict) else given
        if isinstance(keys, dict) and keys.get("lens"):
            stock = cls.model_fields["fovy_deg"].default
            if keys.get("fovy_deg", stock) not in (stock, str(stock)):
                raise ValueError("give `fovy_deg` or a calibration, and not both")
        return keys

    def _name(self) -> str:
        changed = self.model_dump(exclude_defaults=True)
        moves = [keys for keys in _NAMED_TOGETHER if any(key in changed for key in keys)]
        parts = [f"{k.split('_')[0]}{getattr(self, k):.8g}" for keys in moves for k in keys]
        return "_".join(
            parts + [f"lens{checksum_of(changed.get('lens'))[:6]}"] * ("lens" in changed)
        )

    def _changes(self) -> dict[str, Any]:
        changed = self.model_dump(exclude_defaults=True, exclude={"wrist"})
        lens: dict[str, float] = changed.pop("lens", {})
        return changed | lens


class Mount(_Viewpoint):
    """Moves of the wrist camera on the hand, along and about its own axes, in this order.

    Attributes:
        dx_m, dy_m, dz_m: A shift right, up and forward.
        pan_deg, tilt_deg, roll_deg: Turns left, up, and anticlockwise as seen from behind.
        fovy_deg, lens: As for a `Camera`.
    """

    dx_m: Nearby = 0.0
    dy_m: Nearby = 0.0
    dz_m: Nearby = 0.0
    pan_deg: Degrees = 0.0
    tilt_deg: Degrees = 0.0
    roll_deg: Degrees = 0.0
    fovy_deg: FieldOfView = 75.0
    lens: Lens | None = None

    @classmethod
    def moves_to(cls, camera: Camera) -> dict[str, float]:
        """Return the moves that give `camera`, which is in the frame of the hand."""
        dx, dy, back = (camera.position - _ON_THE_HAND.position) @ _ON_THE_HAND.axes
        x, y, z = camera.axes[:, 2] @ _ON_THE_HAND.axes
        pan, tilt = np.degrees([np.arctan2(x, z), np.arctan2(-y, np.hypot(x, z))])
        level = cls.model_construct(pan_deg=pan, tilt_deg=tilt).camera(_ON_THE_HAND)
        turns = {"pan_deg": pan, "tilt_deg": tilt, "roll_deg": _roll_deg(level, camera)}
        return {"dx_m": dx, "dy_m": dy, "dz_m": -back} | turns

    def camera(self, stock: Camera) -> Camera:
        """Return the wrist camera, given where the stock one is."""
        position, axes = (
            stock.position + stock.axes @ [self.dx_m, self.dy_m, -self.dz_m],
            stock.axes,
        )
        for axis, angle_deg in (1, self.pan_deg), (0, self.tilt_deg), (2, self.roll_deg):
            axes = rotation(axes[:, axis], angle_deg) @ axes if angle_deg else axes
        return Camera(position, axes, self.fovy_deg, self.lens)


def _roll_deg(level: Camera, rolled: Camera) -> float:
    right, up, _ = rolled.axes[:, 0] @ level.axes
    return float(np.degrees(np.arctan2(up, right)))


class Pose(_Viewpoint):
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
        fovy_deg, lens: As for a `Camera`.
        on_base: Whether the moves are those of the `tabletop` room, and the camera has the same
            place relative to the robot's base in any other.
        wrist: The moves of the wrist camera.
        label: The user's name for the pose. It changes no episode.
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
    fovy_deg: FieldOfView = 45.0
    lens: Lens | None = None
    on_base: bool = False
    wrist: Mount = Mount()
    label: Annotated[str, Field(exclude=True)] = ""

    @staticmethod
    def moves() -> tuple[str, ...]:
        """Return the names of the fields that move the third-person camera."""
        return sum(_NAMED_TOGETHER[:-1], ())

    @classmethod
    def of(cls, camera: Camera, arena: Arena) -> Self:
        """Return the shift and the turns in place that bring the stock camera to `camera`."""
        dx, dy, back = (camera.position - arena.camera.position) @ arena.camera.axes
        x, y, z = camera.axes[:, 2]
        pan, tilt = np.degrees([np.arctan2(y, x), np.arctan2(np.hypot(x, y), z) - arena.tilt_rad])
        level = cls.model_construct(pan_deg=pan, tilt_deg=tilt).camera(arena)
        roll = _roll_deg(level, camera)
        return cls(dx_m=dx, dy_m=dy, dz_m=-back, pan_deg=pan, tilt_deg=tilt, roll_deg=roll)

    @cached_property
    def name(self) -> str:
        """Return a file name such as `theta25_phi90`. It also seeds the pose's episodes."""
        wrist = self.wrist._name()
        parts = self._name(), "base" * self.on_base, wrist and f"wrist_{wrist}"
        name = "_".join(filter(None, parts)) or "stock"
        return name if len(name) <= _LONGEST_NAME else f"{name[:80]}_{checksum_of(name)[:8]}"

    def changes(self) -> dict[str, Any]:
        """Return those of `COLUMNS` that are not as for the stock cameras."""
        return self._changes() | {f"wrist_{k}": v for k, v in self.wrist._changes().items()}

    def columns(self) -> dict[str, float]:
        """Return all moves, and any other changes, as numbers for a CSV file."""
        moves = {name: getattr(self, name) for name in self.moves()}
        return moves | self.changes() | ({"on_base": 1} if self.on_base else {})

    def camera(self, arena: Arena) -> Camera:
        """Return the camera at this pose in a room."""
        if arena not in self._cameras:
            self._cameras[arena] = self._camera(arena)
        return self._cameras[arena]

    @cached_property
    def _cameras(self) -> dict[Arena, Camera]:
        return {}

    def _camera(self, room: Arena) -> Camera:
        arena = TABLETOP if self.on_base else room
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
        position = position + np.subtract(room.base_m, arena.base_m)
        return Camera(position, axes, self.fovy_deg, self.lens)


class PlacedPose(Pose):
    """A pose that was given as a position in one room, and so means nothing in another."""


_OWN = *Pose.moves(), "fovy_deg", *Lens.model_fields
COLUMNS = (
    *_OWN,
    "on_base",
    *(f"wrist_{k}" for k in _OWN if k in Mount.model_fields | Lens.model_fields),
)
"""Each of a pose's numbers, by the name that it has in a CSV file."""
