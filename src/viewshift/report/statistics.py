"""Intervals and tests for success counts. Everything is two-sided, at 95%."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from viewshift.common.arrays import BoolArray, FloatArray, IntArray

Interval = tuple[float, float]
_RESAMPLES = 4000


def wilson(successes: int, episodes: int) -> Interval:
    """Return Wilson's interval for a rate, taking the episodes as independent."""
    low, high = stats.binomtest(successes, episodes).proportion_ci(method="wilson")
    return float(low), float(high)


def fisher(first: BoolArray, second: BoolArray) -> float:
    """Return the p-value of Fisher's exact test between two unpaired sets of outcomes."""
    table = [[outcomes.sum(), (~outcomes).sum()] for outcomes in (first, second)]
    return float(stats.fisher_exact(table).pvalue)


def rate_interval(success: BoolArray) -> Interval:
    """Return an interval for the rate of (seeds, cells, episodes) outcomes.

    It is a bootstrap over seeds and cells, widened to hold Wilson's interval: where all cells
    agree, a bootstrap alone would claim certainty.
    """
    return _hull(_bootstrap(success.mean(axis=2)), wilson(int(success.sum()), success.size))


@dataclass(frozen=True)
class Paired:
    """Two models on the same starts. `wins` are starts where only the first succeeds."""

    wins: int
    losses: int
    difference: float
    interval: Interval
    p_value: float


def paired(first: BoolArray, second: BoolArray) -> Paired:
    """Compare (seeds, cells, episodes) outcomes. The p-value is McNemar's exact one.

    The interval is a bootstrap over seeds and cells, widened to hold Newcombe's for pairs.
    """
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    difference = first.mean(axis=2) - second.mean(axis=2)
    interval = _hull(_bootstrap(difference), _newcombe(first.ravel(), second.ravel()))
    p_value = float(stats.binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0
    return Paired(wins, losses, float(difference.mean()), interval, p_value)


def _newcombe(first: BoolArray, second: BoolArray) -> Interval:
    """Combine two Wilson intervals into one for the difference of two correlated rates."""
    varies = first.std() > 0 and second.std() > 0
    correlation = np.corrcoef(first, second)[0, 1] if varies else 0.0
    a, b = (np.abs(np.array(wilson(int(x.sum()), x.size)) - x.mean()) for x in (first, second))
    down, up = np.sqrt((a**2 + b[::-1] ** 2 - 2 * correlation * a * b[::-1]).clip(min=0))
    difference = first.mean() - second.mean()
    return float(difference - down), float(difference + up)


def _bootstrap(values: FloatArray) -> Interval:
    """Return a percentile interval for the mean of (seeds, cells) values, resampling both."""
    if np.ptp(values) == 0:
        return float(values.flat[0]), float(values.flat[0])
    values = values.squeeze()

    def mean(*indices: IntArray) -> float:
        return float(values[np.ix_(*indices)].mean())

    low, high = stats.bootstrap(
        [np.arange(size) for size in values.shape],
        mean,
        vectorized=False,
        n_resamples=_RESAMPLES,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)


def _hull(first: Interval, second: Interval) -> Interval:
    return min(first[0], second[0]), max(first[1], second[1])
