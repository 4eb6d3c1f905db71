"""Intervals and tests for episodes that are not independent. All are two-sided, at 95%.

Episodes that share a camera, a start or a seed say less than as many unrelated ones. Each
function works out how many unrelated episodes they are worth, and applies a textbook method to
that number. An interval and its p-value come from one statistic, so they always agree.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

from viewshift.common.arrays import BoolArray, FloatArray, IntArray

Interval = tuple[float, float]
_Z = float(stats.norm.ppf(0.975))


@dataclass(frozen=True)
class Design:
    """For each of N episodes, (N,) numbers that are equal where episodes share that thing."""

    seed: IntArray
    camera: IntArray
    start: IntArray


def effective_size(values: FloatArray | BoolArray, design: Design) -> float:
    """Return how many independent episodes would give as sure a mean of the (N,) `values`.

    The variance of the mean is that between episodes, plus what cameras, starts and seeds each
    add to it. Few cameras or seeds give a rough variance, which Student's t allows for.
    """
    residuals, starts = values - values.mean(), len(set(design.start))
    independent = (residuals**2).sum() / len(values) ** 2
    if independent < 1e-20:
        return starts
    episode = np.unique([design.camera, design.start], axis=1, return_inverse=True)[1].ravel()
    between = (np.bincount(episode, residuals) ** 2).sum() / len(values) ** 2
    within = residuals - (np.bincount(episode, residuals) / np.bincount(episode))[episode]
    # Each episode's mean over the seeds has taken one degree of freedom from `within`.
    noise = (within**2).sum() / len(values) / max(len(values) - int(episode.max()) - 1, 1)
    variance, roughness = between, 0.0
    for labels, explained in (
        (design.camera, between),
        (design.start, between),
        (design.seed, noise),
    ):
        groups = np.unique(labels, return_inverse=True)[1]
        if (count := groups.max() + 1) == 1 or explained is between and count > episode.max():
            continue
        own = (np.bincount(groups, residuals) ** 2).sum() / len(values) ** 2 * count / (count - 1)
        if own > explained:
            variance, roughness = variance + own - explained, roughness + own**2 / (count - 1)
    if not variance:
        return starts
    # Satterthwaite's degrees of freedom.
    t = stats.t.ppf(0.975, max(variance**2 / roughness, 1)) if roughness else _Z
    return float(min(starts, len(values) * independent / variance * (_Z / t) ** 2))


def wilson(successes: float, episodes: float) -> Interval:
    """Return Wilson's interval for the rate of independent episodes. Counts need not be whole."""
    middle = successes + _Z**2 / 2
    half = _Z * np.sqrt(successes * (episodes - successes) / episodes + _Z**2 / 4)
    low, high = np.clip(np.array([middle - half, middle + half]) / (episodes + _Z**2), 0, 1)
    return float(low), float(high)


def rate_interval(success: BoolArray, design: Design) -> Interval:
    """Return Wilson's interval for the rate of (N,) outcomes, at their effective size."""
    size = effective_size(success, design)
    return wilson(success.mean() * size, size)


def median_interval(values: FloatArray, design: Design) -> Interval:
    """Return Woodruff's interval: the quantiles at the ends of that for the share below."""
    size = effective_size(values <= np.median(values), design)
    low, high = np.quantile(values, wilson(size / 2, size))
    return float(low), float(high)


def fisher(*samples: tuple[BoolArray, Design]) -> float:
    """Return the p-value of Fisher's exact test between two unpaired samples' effective counts."""
    rates = [(success.mean(), effective_size(success, design)) for success, design in samples]
    table = [[round(rate * size), round((1 - rate) * size)] for rate, size in rates]
    return float(stats.fisher_exact(table).pvalue)


@dataclass(frozen=True)
class Paired:
    """Two models on the same episodes. `wins` are those where only the first succeeds."""

    wins: int
    losses: int
    difference: float
    interval: Interval
    p_value: float


def paired(first: BoolArray, second: BoolArray, design: Design) -> Paired:
    """Compare (N,) outcomes by Tango's score test, with a correction for continuity.

    At a difference of zero it is McNemar's test. The interval holds each difference that it
    does not reject.
    """
    gains = first.astype(float) - second
    size, difference = effective_size(gains, design), float(gains.mean())
    wins, losses = (gains > 0).mean() * size, (gains < 0).mean() * size

    def score(delta: float) -> float:
        linear = -wins - losses + (2 * size - wins + losses) * delta
        root = np.sqrt(max(linear**2 + 8 * size * losses * delta * (1 - delta), 0))
        variance = size * ((root - linear) / (2 * size) + delta * (1 - delta))
        return float(max(abs(wins - losses - size * delta) - 1, 0) / np.sqrt(max(variance, 1e-30)))

    low, high = (
        optimize.brentq(lambda delta: score(delta) - _Z, difference, end)
        if score(end) > _Z
        else end
        for end in (-1.0, 1.0)
    )
    counts = int((gains > 0).sum()), int((gains < 0).sum())
    return Paired(*counts, difference, (low, high), float(2 * stats.norm.sf(score(0))))
