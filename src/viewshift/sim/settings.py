"""Settings of the task, the layouts, the renderer and the servo."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from viewshift.common.settings import Settings

Detail = Literal["reduced", "stock"]
OnTable = Annotated[float, Field(ge=-0.45, le=0.45)]


class Assets(Settings):
    """Where LIBERO's meshes and textures come from."""

    folder: Path | None = None


class Task(Settings):
    """A LIBERO task, and the seed under which LIBERO places its fixtures."""

    suite: Literal["libero_spatial"] = "libero_spatial"
    number: Annotated[int, Field(ge=0, le=0)] = 0
    fixture_seed: Annotated[int, Field(ge=0, lt=2**32)] = 0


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


class Render(Settings):
    """The frames that policies are trained and evaluated on."""

    resolution: Annotated[int, Field(ge=32, le=1024)] = 112
    detail: Detail = "reduced"


class Servo(Settings):
    """How the arm follows a target position."""

    full_speed_error_m: Annotated[float, Field(gt=0)] = 0.05
    tolerance_m: Annotated[float, Field(gt=0, le=0.1)] = 0.005
    min_steps: Annotated[int, Field(ge=1)] = 3
    max_steps: Annotated[int, Field(ge=1)] = 25

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_steps > self.max_steps:
            raise ValueError("min_steps must not exceed max_steps")
        return self
