"""A task's goal: LIBERO's six predicates, as tests on positions, contacts and joints."""

import math
from typing import Annotated, Literal, Protocol

import numpy as np
from pydantic import Field

from viewshift.common.arrays import FloatArray
from viewshift.common.settings import Settings

CENTRED_M = 0.03
"""How near the middle of another an object must be, to be on it."""
_BELOW_TOP_M, _ABOVE_TOP_M, _BELOW_BOX_M = 0.005, 0.10, 0.01


class World(Protocol):
    """What the predicates read. Objects and fixtures are named by their root bodies."""

    def position(self, body: str) -> FloatArray:
        """Return a body's origin."""

    def region(self, site: str) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return a box's centre, its (3, 3) axes and its half-sides."""

    def touches(self, body: str, other: str) -> bool:
        """Return whether the loose object `body` touches any part of `other`."""

    def joint(self, name: str) -> float:
        """Return the position of a slide or a hinge."""


class _Predicate(Settings):
    text: str
    """As the BDDL file has it, such as `on akita_black_bowl_1 plate_1`."""


class OnObject(_Predicate):
    """`on`, between two objects: above it, centred on it, and touching it."""

    kind: Literal["on object"] = "on object"
    body: str
    base: str

    def holds(self, world: World) -> bool:
        x, y, z = world.position(self.body) - world.position(self.base)
        return bool(z >= 0 and math.hypot(x, y) < CENTRED_M and world.touches(self.body, self.base))


class OnRegion(_Predicate):
    """`on`, for a region: just above it, and touching the fixture that it belongs to, if any."""

    kind: Literal["on region"] = "on region"
    body: str
    site: str
    base: str | None

    def holds(self, world: World) -> bool:
        centre, axes, (length, width, top) = world.region(self.site)
        # LIBERO turns the offset by the axes, where their inverse would be right.
        x, y, z = axes @ (world.position(self.body) - centre)
        above = top - _BELOW_TOP_M < z < top + _ABOVE_TOP_M and abs(x) < length and abs(y) < width
        return bool(above and (not self.base or world.touches(self.body, self.base)))


class InRegion(_Predicate):
    """`in`: the object's origin is within a box."""

    kind: Literal["in region"] = "in region"
    body: str
    site: str

    def holds(self, world: World) -> bool:
        centre, axes, half_sides = world.region(self.site)
        # LIBERO's box is upright, and reaches as far as one corner of the turned region does.
        (length, width, height), (x, y, z) = (
            np.abs(axes @ half_sides),
            world.position(self.body) - centre,
        )
        return bool(abs(x) < length and abs(y) < width and -height - _BELOW_BOX_M < z < height)


class JointPast(_Predicate):
    """`open`, `close`, `turnon` or `turnoff`: a drawer, door or knob is past a threshold."""

    kind: Literal["joint past"] = "joint past"
    joint: str
    threshold: float
    sign: Literal[-1, 1]
    inclusive: bool

    def at(self, position: float) -> bool:
        """Return whether it holds with the joint at `position`."""
        past = self.sign * (position - self.threshold)
        return bool(past >= 0 if self.inclusive else past > 0)

    def holds(self, world: World) -> bool:
        return self.at(world.joint(self.joint))


Predicate = Annotated[OnObject | OnRegion | InRegion | JointPast, Field(discriminator="kind")]


class Goal(Settings):
    """A task succeeds when all its predicates hold at once."""

    predicates: tuple[Predicate, ...]
    strays: tuple[InRegion, ...] = ()
    """Beyond LIBERO's goals: none of these may hold. They count as one more predicate."""

    @property
    def texts(self) -> tuple[str, ...]:
        """Return the words for each flag of `check`."""
        own = tuple(predicate.text for predicate in self.predicates)
        return (*own, f"nothing else in {self.strays[0].site}") if self.strays else own

    def check(self, world: World) -> tuple[bool, ...]:
        """Return whether each predicate holds."""
        own = tuple(predicate.holds(world) for predicate in self.predicates)
        return (*own, not any(stray.holds(world) for stray in self.strays)) if self.strays else own

    @property
    def carried(self) -> str | None:
        """Return the object to be moved, if the goal is to move one object and nothing else."""
        only, *others = self.predicates
        return None if others or isinstance(only, JointPast) else only.body

    @property
    def bodies(self) -> list[str]:
        """Return the objects that the goal names, each before the one that it must be put on."""
        moved = [p.body for p in self.predicates if not isinstance(p, JointPast)]
        return moved + [p.base for p in self.predicates if isinstance(p, OnObject)]
