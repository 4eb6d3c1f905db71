"""Decide each of the original study's claims from the records. paper/claims.yaml has the rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from replication.records import MEASURES, rate_and_ends, select
from replication.settings import Claim, Test
from viewshift.report.comparison import compared, design
from viewshift.report.statistics import median_interval, rate_interval

VERDICTS = "reproduced", "not reproduced", "not testable here", "undecided", "not run"
_NAMED_FAILURES = "wrong_target", "closed_early", "drift"
LEAST_SEEDS = 3
"""Fewer training runs can't tell a method from one run's luck."""


@dataclass(frozen=True)
class Estimate:
    """A quantity with its 95% interval, and whether enough training runs are behind it."""

    value: float
    low: float
    high: float
    replicated: bool = True
    baseline: float = 0.0
    """In a comparison, the rate of the policy that is subtracted."""


def estimate(test: Test, records: pd.DataFrame) -> Estimate | None:
    """Return a test's quantity, or None if one of its models has no records."""
    models = [*test.of, *([test.minus] if test.minus else [])]
    parts = [select(records, model, test.grid, test.theta) for model in models]
    if any(part.empty for part in parts):
        return None
    measure = MEASURES[test.grid]
    if test.minus:
        return _difference(parts[0], parts[1], measure, test.times)
    pooled = pd.concat(parts)
    replicated = pooled.groupby(["model", "seed"]).ngroups >= LEAST_SEEDS
    if test.quantity == "rate":
        return Estimate(*rate_and_ends(pooled, measure), replicated)
    if test.quantity == "named_failures":
        failed = pooled[~pooled.place]
        named = failed.failure.isin(_NAMED_FAILURES).to_numpy()
        return Estimate(named.mean(), *rate_interval(named, design(failed)), replicated)
    if test.quantity == "median_miss_cm":
        missed = pooled[(pooled.outcome == "miss") & pooled.grasp_error_m.notna()]
        if missed.empty:
            return Estimate(np.nan, np.nan, np.nan)
        errors = 100 * missed.grasp_error_m.to_numpy()
        return Estimate(np.median(errors), *median_interval(errors, design(missed)), replicated)
    runs = pooled.groupby(["model", "seed"])[["validation_loss", measure]].mean()
    value = stats.spearmanr(runs.validation_loss, runs[measure]).statistic
    # A model's seeds are alike in both, so each model counts once towards the interval.
    return Estimate(*_with_fishers_interval(value, len(parts)), replicated)


def _difference(
    records: pd.DataFrame, baseline: pd.DataFrame, measure: str, times: float
) -> Estimate | None:
    """Return one policy's rate less `times` another's, or None if they share no episodes."""
    if not (paired := compared(records, baseline, measure)):
        return None
    seeds = set(records.seed) & set(baseline.seed)
    value, (low, high) = paired.difference, paired.interval
    if times > 1:
        # The paired interval is for a plain difference. The two rates' own ends are safe.
        ours, theirs = (
            np.array(rate_and_ends(part[part.seed.isin(seeds)], measure))
            for part in (records, baseline)
        )
        value, low, high = ours - times * theirs[[0, 2, 1]]
    return Estimate(value, low, high, len(seeds) >= LEAST_SEEDS, baseline[measure].mean())


def _with_fishers_interval(value: float, count: int) -> tuple[float, float, float]:
    """Return a rank correlation of `count` independent points, and the ends of its interval."""
    if count < 4:
        return value, -1, 1
    # A perfect order would have an interval of no width. It gets that of one swap of neighbours.
    most = 1 - 12 / (count**3 - count)
    centre = np.arctanh(np.clip(value, -most, most))
    low, high = np.tanh(stats.norm.interval(0.95, centre, (count - 3) ** -0.5))
    return value, min(low, value), max(high, value)


Decided = tuple[Claim, list[Estimate | None]]


def decide(claim: Claim, records: pd.DataFrame) -> Decided:
    """Return a claim with the quantity of each of its tests."""
    return claim, [estimate(test, records) for test in claim.tests]


def with_retests(decided: Sequence[Decided], records: pd.DataFrame, setting: str) -> list[Decided]:
    """Follow each claim that is not testable here with its tests on another setting's records."""
    rows = []
    for claim, estimates in decided:
        rows.append((claim, estimates))
        if verdict(claim, estimates) == "not testable here":
            again = {"claim": f"The same, in the closest setting: {setting}", "published": ""}
            rows.append(decide(claim.model_copy(update=again), records))
    return rows


def _inside(test: Test, found: Estimate) -> NDArray[np.bool_]:
    """Return whether each end of the interval lies on the claimed side of the bound."""
    # An end that is on the bound must not pass it through round-off.
    ends = np.round([found.low, found.high], 12)
    return ends > test.above if test.above is not None else ends < test.below


def _opposes(test: Test, found: Estimate) -> bool:
    return bool(np.isfinite([found.low, found.high]).all() and not _inside(test, found).any())


def doubted(claim: Claim, estimates: list[Estimate | None]) -> bool:
    """Return whether a claim is undecided only because too few seeds speak against it."""
    tests = zip(claim.tests, estimates, strict=True)
    return verdict(claim, estimates) == "undecided" and any(f and _opposes(t, f) for t, f in tests)


def verdict(claim: Claim, estimates: list[Estimate | None]) -> str:
    """Return one of VERDICTS."""
    holds, fails, at_ceiling = [], [], []
    for test, found in zip(claim.tests, estimates, strict=True):
        if found is None:
            return "not run"
        holds.append(found.replicated and _inside(test, found).all())
        fails.append(found.replicated and _opposes(test, found))
        at_ceiling.append(found.replicated and not holds[-1] and found.baseline >= test.ceiling)
    if any(at_ceiling):
        return "not testable here"
    return "not reproduced" if any(fails) else "reproduced" if all(holds) else "undecided"
