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


class Layout(Settings):
    """How an episode starts. With `scatter`, only the bowl and the plate are on the table."""

    arm_noise_rad: Annotated[float, Field(ge=0, le=0.2)] = 0.02
    settle_steps: Annotated[int, Field(ge=0, le=100)] = 10
    scatter: Scatter | None = None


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
