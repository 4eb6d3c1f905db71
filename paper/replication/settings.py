"""The shapes of paper/plan.yaml and paper/claims.yaml."""

from pathlib import Path
from typing import Literal, Self

from pydantic import TypeAdapter, model_validator
from ruamel.yaml import YAML

from viewshift.common.settings import Many, Name, Settings

Run = tuple[str, int, str]
"""A model, a seed and a grid."""
DEFAULT_PRESET = "config"


class _Block(Settings):
    preset: Name = DEFAULT_PRESET
    models: Many[Name]
    seeds: Many[int]
    grids: Many[Name]


class Test(Settings):
    """A quantity, and the side of a bound on which a claim puts it."""

    quantity: Literal["rate", "loss_correlation", "median_miss_cm", "named_failures"] = "rate"
    of: Many[Name]
    minus: Name | None = None
    times: int = 1
    """The rate of `minus` is multiplied by this."""
    grid: Literal["rotation", "translation"] = "rotation"
    theta: tuple[float, float] | None = None
    above: float | None = None
    below: float | None = None
    name: Name | None = None
    """Tells a claim's tests apart in its row, and lets the prose quote the result."""

    @model_validator(mode="after")
    def _one_bound(self) -> Self:
        if (self.above is None) == (self.below is None):
            raise ValueError("give either `above` or `below`")
        return self

    @property
    def ceiling(self) -> float:
        """The rate of `minus` that leaves no room for a gain."""
        return 0.95 / self.times

    @property
    def bound(self) -> float:
        """Whichever of `above` and `below` is given."""
        return self.above or self.below or 0


class Claim(Settings):
    """A claim of the original study, with the evidence that it gave."""

    claim: str
    published: str
    tests: Many[Test]


def read_plan(path: Path) -> dict[str, list[Run]]:
    """Return the runs of the plan, under the name of their file in config/."""
    plan: dict[str, list[Run]] = {}
    for b in TypeAdapter(list[_Block]).validate_python(YAML(typ="safe").load(path)):
        runs = [(m, s, g) for s in b.seeds for m in b.models for g in b.grids]
        plan.setdefault(b.preset, []).extend(runs)
    return plan


def read_claims(path: Path) -> list[Claim]:
    """Return the claims."""
    return TypeAdapter(list[Claim]).validate_python(YAML(typ="safe").load(path))
