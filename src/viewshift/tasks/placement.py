"""Where a reset of LIBERO puts the objects and the fixtures.

Each random number is drawn in LIBERO's order, so that a seed gives LIBERO's own series of scenes.
"""

import math
from typing import NamedTuple

import numpy as np

from viewshift.common.arrays import FloatArray
from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import Settings
from viewshift.geometry.arena import Point
from viewshift.geometry.rounding import rounded_matrix, rounded_product

Range = tuple[float, float]
_TRIES = 5000
_ARM_JOINTS = 7


class Slide(Settings):
    """The drawer that carries a region."""

    joint: str
    axis: Point


class Spot(Settings):
    """The rule for one object or fixture."""

    body: str
    joint: str | None
    """Its free joint. A fixture has none."""
    x_m: Range
    y_m: Range
    offset_m: Point
    """From the world's origin, or from the body `upon`, to where x and y are measured from."""
    upon: str | None
    region_m: Point | None
    """A further offset, in the frame of that body."""
    slide: Slide | None
    turns_rad: tuple[tuple[int, float, float], ...]
    """The axis and the range of each turn."""
    keeps_clear: bool
    radius_m: float
    bottom_m: float
    top_m: float


class Placement(Settings):
    """A task's rules, in the order in which LIBERO applies them."""

    joints: tuple[tuple[str, Range], ...]
    """The drawers, doors and knobs that don't start at zero."""
    spots: tuple[Spot, ...]


class Placed(NamedTuple):
    """The qpos of each joint that a reset draws, and each fixture's position and quaternion."""

    joints: dict[str, FloatArray]
    fixtures: dict[str, FloatArray]


class Resets:
    """The resets of a new LIBERO environment, from a seed or from a generator.

    `loads` is how often LIBERO has loaded the scene before: once, to make the environment.
    """

    def __init__(
        self, placement: Placement, seed: int | np.random.RandomState, loads: int = 1
    ) -> None:
        rng = seed if isinstance(seed, np.random.RandomState) else np.random.RandomState(seed)
        self._placement, self._rng, self._loads = placement, rng, loads

    def __next__(self) -> Placed:
        # The arm's noise is drawn, though its size is zero.
        self._rng.randn(_ARM_JOINTS)
        # Each reset loads the scene anew, and adds its joints' rules to those of the earlier loads.
        self._loads += 1
        rules = self._placement.joints * self._loads
        joints = {name: np.array([self._rng.uniform(*ends)]) for name, ends in rules}
        poses: dict[str, tuple[Spot, FloatArray]] = {}
        for spot in self._placement.spots:
            position = self._position(spot, poses, joints)
            poses[spot.body] = spot, np.concatenate([position, self._quaternion(spot)])
        joints |= {spot.joint: pose for spot, pose in poses.values() if spot.joint}
        return Placed(joints, {spot.body: pose for spot, pose in poses.values() if not spot.joint})

    def _position(
        self, spot: Spot, poses: dict[str, tuple[Spot, FloatArray]], joints: dict[str, FloatArray]
    ) -> FloatArray:
        origin = np.array(spot.offset_m)
        if spot.upon:
            below = poses[spot.upon][1]
            region = np.array(spot.region_m or (0, 0, 0.0))
            if spot.slide:
                region += np.array(spot.slide.axis) * joints.get(spot.slide.joint, 0)
            origin += below[:3] + rounded_matrix(below[3:]) @ region
        for _ in range(_TRIES):
            x, y = self._rng.uniform(*spot.x_m), self._rng.uniform(*spot.y_m)
            position: FloatArray = origin + [x, y, -spot.bottom_m]
            overlaps = (
                math.dist(position[:2], pose[:2]) <= other.radius_m + spot.radius_m
                and position[2] - pose[2] <= other.top_m - spot.bottom_m
                for other, pose in poses.values()
            )
            if not (spot.keeps_clear and any(overlaps)):
                return position
        raise ViewshiftError(f"LIBERO's rules leave no room for {spot.body}. Reset again.")

    def _quaternion(self, spot: Spot) -> FloatArray:
        turns = []
        for axis, low, high in spot.turns_rad:
            half = self._rng.uniform(low, high) / 2
            turns.append(np.append(np.eye(3)[axis] * np.sin(half), np.cos(half)))
        if not spot.joint:
            return np.roll(turns[0], 1)
        # LIBERO works out an object's (x, y, z, w), and hands it to MuJoCo as (w, x, y, z).
        if len(turns) == 1:
            return turns[0]
        product = np.array([0, 0, 0, 1.0])
        for turn in turns:
            product = rounded_product(turn, product)
        return product
