"""Settings of the layouts and the servo."""

import math
from typing import Annotated

from pydantic import Field, model_validator
from typing_extensions import Self

from viewshift.common.settings import Settings

OnTable = Annotated[float, Field(ge=-0.45, le=0.45)]


class Scatter(Settings):
    """The region in which the bowl and the plate are placed."""

    x_m: tuple[OnTable, OnTable] = (-0.18, 0.08)
    y_m: tuple[OnTable, OnTable] = (-0.18, 0.18)
    min_gap_m: Annotated[float, Field(ge=0.13)] = 0.18

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        sides = self.x_m[1] - self.x_m[0], self.y_m[1] - self.y_m[0]
        if min(sides) < 0:
            raise ValueError("x_m and y_m are [lowest, highest]")
        if self.min_gap_m > 0.8 * math.hypot(*sides):
            raise ValueError("min_gap_m must be at most 80% of the region's diagonal")
        return self


class Shuffle(Settings):
    """How far each grocery and the basket may stand from one of LIBERO's places.

    A `stock_share` of the episodes keep LIBERO's own groceries in their own places.
    """

    shift_m: Annotated[float, Field(ge=0, le=0.03)] = 0.03
    basket_shift_m: Annotated[float, Field(ge=0, le=0.06)] = 0.06
    stock_share: Annotated[float, Field(ge=0, le=1)] = 0.0


class Layout(Settings):
    """How an episode starts: as in LIBERO's first stored start, unless one of these is given.

    Attributes:
        resets: Objects and fixtures stand as a seeded reset of LIBERO puts them.
        scatter: Only the bowl and the plate are on the table.
        shift_m: The goal's objects are moved by up to this, along x and along y.
        shuffle: The named grocery and five others, drawn afresh, are dealt out over the places.
    """

    arm_noise_rad: Annotated[float, Field(ge=0, le=0.2)] = 0.02
    settle_steps: Annotated[int, Field(ge=0, le=100)] = 10
    resets: bool = False
    scatter: Scatter | None = None
    shift_m: Annotated[float, Field(ge=0, le=0.1)] = 0.0
    shuffle: Shuffle | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.resets + bool(self.scatter) + bool(self.shift_m) + bool(self.shuffle) > 1:
            raise ValueError("give only one of `resets`, `scatter`, `shift_m` and `shuffle`")
        return self

    @property
    def is_the_papers(self) -> bool:
        """Return whether the expert keeps its hand straight, as the paper's models must."""
        return not (self.resets or self.shuffle)

    @property
    def is_liberos_scene(self) -> bool:
        """Return whether the scene has LIBERO's own objects, no more and no fewer."""
        return not (self.scatter or self.shuffle)


class Servo(Settings):
    """How the arm follows a target position.

    Attributes:
        full_speed_error_m: The distance at which the action reaches ±1.
        tolerance_m: The distance within which a target is reached.
        min_steps, max_steps: The least and the most control steps for one target.
    """

    full_speed_error_m: Annotated[float, Field(gt=0)] = 0.05
    tolerance_m: Annotated[float, Field(gt=0, le=0.1)] = 0.005
    min_steps: Annotated[int, Field(ge=1)] = 3
    max_steps: Annotated[int, Field(ge=1)] = 25

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_steps > self.max_steps:
            raise ValueError("min_steps must not exceed max_steps")
        return self
