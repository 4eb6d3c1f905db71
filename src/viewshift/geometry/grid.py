"""Grids: the sets of poses that policies are trained at or evaluated on."""

import itertools
import math
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, model_validator
from typing_extensions import Self

from viewshift.common.seeds import stream
from viewshift.common.settings import Many, Settings
from viewshift.geometry.pose import COLUMNS, Pose
from viewshift.geometry.ranges import Ranges, draw_parameters

MAX_CELLS = 5000

Starts = Literal["test", "validation", "libero"]


class Span(Settings):
    """`count` evenly spaced values, both ends included."""

    first: float
    last: float
    count: Annotated[int, Field(ge=1, le=MAX_CELLS)]


def _expand_span(values: Any) -> Any:
    if not isinstance(values, dict):
        return values
    span = Span.model_validate(values)
    return np.linspace(span.first, span.last, span.count).tolist()


Axes = dict[str, Annotated[Many[float], BeforeValidator(_expand_span)]]


class Sample(Settings):
    """`count` random poses, each from one of `ranges`."""

    count: Annotated[int, Field(ge=1, le=MAX_CELLS)]
    ranges: Annotated[Many[Ranges], Field(min_length=1)]
    seed: int = 0

    def poses(self) -> list[Pose]:
        """Return the poses. A larger count keeps those of a smaller one."""
        rng = stream("poses", self.seed)
        return [Pose.model_validate(draw_parameters(self.ranges, rng)) for _ in range(self.count)]


class Disturbance(Settings):
    """What goes wrong in a grid's episodes, apart from the camera's pose."""

    calibration_error_m: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    calibration_error_deg: Annotated[float, Field(ge=0, le=45)] = 0.0
    nudge_m: Annotated[float, Field(ge=0, le=0.1)] = 0.0


def _all_or_count(given: Any) -> Any:
    if given is True or str(given).lower() == "all":
        return "all"
    if given is not None and not (str(given).isdigit() and int(given) > 0):
        raise ValueError(f'write "all" or a number of cameras a task, not "{given}"')
    return given


class Grid(Settings):
    """Every combination of values in each set of `axes`, the listed `poses`, and `random` ones.

    Or, with `libero_plus`, that many of the cameras that LIBERO-Plus has for each task.
    """

    axes: Many[Axes] = ()
    poses: Many[Pose] = ()
    random: Sample | None = None
    libero_plus: Annotated[int | Literal["all"] | None, BeforeValidator(_all_or_count)] = None
    episodes: Annotated[int, Field(ge=1, le=1000)] = 1
    starts: Starts = "test"
    first_start: Annotated[int, Field(ge=0)] | None = None
    disturbance: Disturbance = Disturbance()

    @cached_property
    def cells(self) -> dict[str, Pose]:
        """Return the poses by name, in an order that the order of keys does not affect."""
        poses = [pose for axes in self.axes for pose in _product(axes)]
        poses += [*self.poses, *(self.random.poses() if self.random else ())]
        return {pose.name: pose for pose in poses}

    @model_validator(mode="after")
    def _has_distinct_cells(self) -> Self:
        count = sum(math.prod(map(len, axes.values())) for axes in self.axes if axes)
        count += len(self.poses) + (self.random.count if self.random else 0)
        if self.first_start is not None and self.starts != "libero":
            raise ValueError("first_start goes with starts: libero")
        if self.libero_plus:
            if count:
                raise ValueError("a grid with LIBERO-Plus's cameras takes no others")
            return self
        if not 1 <= count <= MAX_CELLS:
            raise ValueError(f"a grid needs 1 to {MAX_CELLS} cells, and this one has {count}")
        if len(self.cells) < count:
            raise ValueError("a pose appears twice; raise `episodes` to run it more often")
        return self


def _product(axes: Axes) -> list[Pose]:
    keys = sorted(axes, key=[*COLUMNS, *axes].index)
    combinations = itertools.product(*(axes[key] for key in keys)) if keys else []
    return [Pose.model_validate(dict(zip(keys, values, strict=True))) for values in combinations]
