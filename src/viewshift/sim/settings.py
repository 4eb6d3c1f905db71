"""Settings of the task, the layouts, the renderer and the servo."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, field_validator, model_validator

from viewshift.common.settings import Settings, UserPath, unknown

Detail = Literal["reduced", "stock"]
Resolution = Annotated[int, Field(ge=32, le=1024)]
OnTable = Annotated[float, Field(ge=-0.45, le=0.45)]
STORED_STARTS = 50
OPEN_AND_WAIT = np.array([0, 0, 0, 0, 0, 0, -1.0])


class Assets(Settings):
    """Where LIBERO's meshes and textures come from."""

    folder: UserPath | None = None


_PLACES = (
    "between_the_plate_and_the_ramekin",
    "next_to_the_ramekin",
    "from_table_center",
    "on_the_cookie_box",
    "in_the_top_drawer_of_the_wooden_cabinet",
    "on_the_ramekin",
    "next_to_the_cookie_box",
    "on_the_stove",
    "next_to_the_plate",
    "on_the_wooden_cabinet",
)
TASK_NAMES = tuple(f"pick_up_the_black_bowl_{p}_and_place_it_on_the_plate" for p in _PLACES)
"""LIBERO's names, by number."""


def _task_number(given: Any) -> Any:
    if not isinstance(given, str) or given.strip().lstrip("-").isdigit():
        return given
    name = "_".join(given.lower().split())
    if name not in (known := TASK_NAMES + _PLACES):
        raise ValueError(unknown("task", name, known if "bowl" in name else _PLACES))
    return known.index(name) % len(TASK_NAMES)


TaskNumber = Annotated[int, Field(ge=0, lt=len(TASK_NAMES)), BeforeValidator(_task_number)]
"""A task's number, for which its name may stand, or the part that says where the bowl is."""


class Task(Settings):
    """A LIBERO task, and the seed under which LIBERO places its fixtures."""

    suite: str = "libero_spatial"
    number: TaskNumber = 0
    fixture_seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @model_validator(mode="before")
    @classmethod
    def _lone_value(cls, given: Any) -> Any:
        return {"number": given} if isinstance(given, (int, str)) else given

    @field_validator("suite")
    @classmethod
    def _can_be_scored(cls, suite: str) -> str:
        if suite != "libero_spatial":
            raise ValueError(f'only the goals of libero_spatial can be scored, not "{suite}"')
        return suite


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

    resolution: Resolution = 112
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
