"""Decide each of the original study's claims from the records. paper/claims.yaml has the rules."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from viewshift.paper.records import select
from viewshift.paper.settings import Claim, Test
from viewshift.report.comparison import outcomes
from viewshift.report.statistics import paired, rate_interval, wilson

VERDICTS = "reproduced", "not reproduced", "undecided", "not run"
_NAMED_FAILURES = "wrong_target", "closed_early", "drift"


@dataclass(frozen=True)
class Estimate:
    """A quantity with its 95% interval."""

    value: float
    low: float
    high: float


def estimate(test: Test, records: pd.DataFrame) -> Estimate | None:
    """Return a test's quantity, or None if one of its models has no records."""
    models = [*test.of, *([test.minus] if test.minus else [])]
    parts = [select(records, model, test.grid, test.theta) for model in models]
    if any(part.empty for part in parts):
        return None
    measure = "grasp_plus" if test.grid == "translation" else "place"
    if test.minus:
        seeds = set(parts[0].seed) & set(parts[1].seed)
        result = paired(*(outcomes(part[part.seed.isin(seeds)], measure) for part in parts))
        return Estimate(result.difference, *result.interval)
    pooled = pd.concat(parts)
    if test.quantity == "rate":
        return Estimate(pooled[measure].mean(), *rate_interval(outcomes(pooled, measure)))
    if test.quantity == "named_failures":
        named = pooled.failure[~pooled.place].isin(_NAMED_FAILURES)
        return Estimate(named.mean(), *wilson(int(named.sum()), len(named)))
    if test.quantity == "median_miss_cm":
        errors = 100 * pooled.grasp_error_m[pooled.outcome == "miss"].dropna()
        return Estimate(errors.median(), *stats.quantile_test(errors).confidence_interval())
    runs = pooled.groupby(["model", "seed"])[["validation_loss", measure]].mean().rank()
    correlation = stats.pearsonr(runs.validation_loss, runs[measure])
    return Estimate(correlation.statistic, *correlation.confidence_interval())


def verdict(claim: Claim, estimates: list[Estimate | None]) -> str:
    """Return one of VERDICTS."""
    holds, fails = [], []
    for test, found in zip(claim.tests, estimates, strict=True):
        if found is None:
            return "not run"
        # An end that is on the bound must not pass it through round-off.
        ends = np.round([found.low, found.high], 12)
        inside = ends > test.above if test.above is not None else ends < test.below
        holds.append(inside.all())
        fails.append(np.isfinite(ends).all() and not inside.any())
    return "not reproduced" if any(fails) else "reproduced" if all(holds) else "undecided"
