"""One description of each camera, whichever moves it was written with."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.geometry.arena import Arena
from viewshift.geometry.pose import COLUMNS, Pose

Region = Literal["seen", "between", "outside"]
# Cameras this close are one, typed to a different number of decimals.
_SAME_M, _SAME_DEG = 0.001, 0.1
_OTHERS = [name for name in COLUMNS if name not in (*Pose.moves(), "on_base")]
_STOCK = {"fovy_deg": Pose().fovy_deg, "wrist_fovy_deg": Pose().wrist.fovy_deg}


class Orbit(NamedTuple):
    """The orbit that gives a camera's direction, and the shift and roll that give the rest.

    So θ is the angle between its optical axis and the stock camera's.
    """

    theta_deg: float
    phi_deg: float
    dx_m: float
    dy_m: float
    dz_m: float
    roll_deg: float


def orbit(pose: Pose, arena: Arena) -> Orbit:
    """Return a pose's orbit: as written if it has no other moves, else to 0.1° and 0.1 mm."""
    if not pose.changes().keys() & {*Pose.moves(), "on_base"} - set(Orbit._fields):
        return Orbit(*(getattr(pose, name) for name in Orbit._fields))
    camera = pose.camera(arena)
    x, y, z = camera.axes[:, 2] @ arena.camera.axes
    theta, phi = np.degrees([np.arctan2(np.hypot(x, y), z), np.arctan2(y, -x)])
    orbited = Pose.model_construct(theta_deg=theta, phi_deg=phi).camera(arena)
    dx, dy, back = ((camera.position - orbited.position) @ orbited.axes).round(4)
    right, up, _ = camera.axes[:, 0] @ orbited.axes
    theta, phi, roll = np.round([theta, phi, np.degrees(np.arctan2(up, right))], 1)
    return Orbit(*(float(value) + 0.0 for value in (theta, phi % 360, dx, dy, -back, roll)))


def coordinates(pose: Pose, arena: Arena) -> FloatArray:
    """Return θ, θ cos φ, θ sin φ, roll, dx, dy and dz, and the lens's and the wrist's numbers.

    They are the same for the same cameras.
    """
    theta, phi, dx, dy, dz, roll = orbit(pose, arena)
    sideways, upwards = theta * np.cos(np.radians(phi)), theta * np.sin(np.radians(phi))
    changes = _STOCK | pose.changes()
    others = (changes.get(name, 0) for name in _OTHERS)
    return np.array([theta, sideways, upwards, (roll + 180) % 360 - 180, dx, dy, dz, *others])


def regions(poses: Sequence[Pose], trained_at: Sequence[Pose], arena: Arena) -> list[Region]:
    """Say where each camera lies: at a training camera, within their ranges, or beyond."""
    trained = np.array([coordinates(pose, arena) for pose in trained_at])
    slack = np.repeat([_SAME_DEG, _SAME_M], [4, 3 + len(_OTHERS)])

    def region(values: FloatArray) -> Region:
        if (np.abs(trained - values) < slack).all(axis=1).any():
            return "seen"
        low, high = trained.min(axis=0) - slack, trained.max(axis=0) + slack
        return "between" if ((low < values) & (values < high)).all() else "outside"

    return [region(coordinates(pose, arena)) for pose in poses]
