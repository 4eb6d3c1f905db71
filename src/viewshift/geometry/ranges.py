"""Poses drawn at random from ranges of their parameters."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from viewshift.geometry.pose import Pose


def _valid_ends(ranges: dict[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
    for end in 0, 1:
        Pose.model_validate({key: ends[end] for key, ends in ranges.items()})
    return ranges


Ranges = Annotated[dict[str, tuple[float, float]], AfterValidator(_valid_ends)]
"""The two ends of each parameter that varies."""


def draw_parameters(choices: Sequence[Ranges], rng: np.random.Generator) -> dict[str, float]:
    """Pick one of `choices`, and draw each of its parameters uniformly."""
    ranges = choices[int(rng.integers(len(choices)))]
    return {key: rng.uniform(min(ends), max(ends)) for key, ends in sorted(ranges.items())}
