"""Grids: the sets of poses that policies are trained at or evaluated on."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from viewshift.common.settings import Many, Settings
from viewshift.geometry.pose import Pose

MAX_CELLS = 5000

Starts = Literal["test", "validation"]
Region = Literal["seen", "between", "outside"]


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


class Grid(Settings):
    """Every combination of the values in `axes`, and then the listed `poses`."""

    axes: dict[str, Annotated[Many[float], BeforeValidator(_expand_span)]] = {}
    poses: Many[Pose] = ()
    episodes: Annotated[int, Field(ge=1, le=1000)] = 1
    starts: Starts = "test"

    @cached_property
    def cells(self) -> dict[str, Pose]:
        """Return the poses by name, in an order that the order of keys does not affect."""
        keys = sorted(self.axes, key=[*Pose.model_fields, *self.axes].index)
        combinations = itertools.product(*(self.axes[key] for key in keys)) if keys else []
        product = [Pose.model_validate(dict(zip(keys, c, strict=True))) for c in combinations]
        return {pose.name: pose for pose in [*product, *self.poses]}

    @model_validator(mode="after")
    def _has_distinct_cells(self) -> Self:
        count = len(self.poses) + (math.prod(map(len, self.axes.values())) if self.axes else 0)
        if not 1 <= count <= MAX_CELLS:
            raise ValueError(f"a grid needs 1 to {MAX_CELLS} cells, and this one has {count}")
        if len(self.cells) < count:
            raise ValueError("a pose appears twice; raise `episodes` to run it more often")
        return self


def regions(poses: Sequence[Pose], trained_at: Sequence[Pose]) -> list[Region]:
    """Say where each pose lies: at a training pose, within their range of parameters, or beyond."""
    cameras = [pose.camera() for pose in trained_at]
    trained = np.array([list(pose.model_dump().values()) for pose in trained_at])

    def region(pose: Pose) -> Region:
        if any(map(pose.camera().coincides, cameras)):
            return "seen"
        values = np.array(list(pose.model_dump().values()))
        within = (trained.min(axis=0) <= values) & (values <= trained.max(axis=0))
        return "between" if within.all() else "outside"

    return [region(pose) for pose in poses]
