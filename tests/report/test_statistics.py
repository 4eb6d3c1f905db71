import numpy as np
import pytest
from scipy import stats

from viewshift.report.statistics import (
    Design,
    effective_size,
    fisher,
    median_interval,
    paired,
    rate_interval,
    wilson,
)


def crossed(outcomes, shared_starts=False):
    """Return (seeds, cameras, episodes) outcomes as a flat sample."""
    seed, camera, episode = np.indices(outcomes.shape).reshape(3, -1)
    start = episode if shared_starts else camera * outcomes.shape[2] + episode
    return outcomes.ravel(), Design(seed, camera, start)


def first(count, of):
    return (np.arange(of) < count).reshape(1, of, 1)


def compare(one, other):
    return paired(one.ravel(), *crossed(other))


@pytest.mark.parametrize(("count", "of"), [(10, 25), (0, 24), (50, 50), (1, 2)])
def test_independent_episodes_get_wilsons_interval(count, of):
    expected = stats.binomtest(count, of).proportion_ci(method="wilson")
    assert wilson(count, of) == pytest.approx(expected)
    assert rate_interval(*crossed(first(count, of))) == pytest.approx(expected)


def test_independent_episodes_get_fishers_test():
    expected = stats.fisher_exact([[10, 15], [2, 23]]).pvalue
    assert fisher(crossed(first(10, 25)), crossed(first(2, 25))) == pytest.approx(expected)


@pytest.mark.parametrize("count", [10, 25])
def test_seeds_that_repeat_the_same_episodes_add_nothing(count):
    once, five_times = first(count, 25), first(count, 25).repeat(5, axis=0)
    assert rate_interval(*crossed(five_times)) == pytest.approx(rate_interval(*crossed(once)))
    assert compare(five_times, ~five_times).p_value == pytest.approx(compare(once, ~once).p_value)


def test_seeds_that_disagree_leave_the_rate_open():
    seeds = np.broadcast_to(np.array([True, True, False])[:, None, None], (3, 64, 3))
    low, high = rate_interval(*crossed(seeds))
    assert low < 0.1 and high > 0.95


def test_episodes_of_one_camera_or_one_start_count_as_one():
    by_camera = crossed(first(8, 16).repeat(50, axis=2))
    by_start = crossed(first(8, 16).reshape(1, 1, 16).repeat(50, axis=1), shared_starts=True)
    student = 15 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 15)) ** 2
    assert effective_size(*by_camera) == effective_size(*by_start) == pytest.approx(student)


@pytest.mark.parametrize(
    ("shape", "spreads"),
    [
        ((3, 25, 6), (0.1, 0.3, 0.05)),
        ((3, 60, 3), (0.2, 0.1, 0.1)),
        ((1, 8, 20), (0, 0.4, 0)),
        ((2, 20, 10), (0, 0, 0.4)),
        ((1, 30, 1), (0, 0, 0)),
    ],
)
def test_intervals_cover_the_truth_and_tests_keep_their_level(shape, spreads):
    rng, covered, rejected = np.random.default_rng(0), 0, 0

    def draw():
        sizes = np.where(np.eye(3), shape, 1)
        rates = 0.5 + sum(rng.uniform(-s, s, size) for s, size in zip(spreads, sizes, strict=True))
        return crossed(rng.random(shape) < rates, shared_starts=shape[2] > 1)

    for _ in range(400):
        low, high = rate_interval(*draw())
        covered += low < 0.5 < high
        rejected += paired(draw()[0], *draw()).p_value < 0.05
    # 400 draws of a true 5% give at most 32 in all but one of 250 tries.
    assert 400 - covered <= 32 and rejected <= 32


def test_an_interval_excludes_zero_exactly_when_its_test_rejects():
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(300):
        shape = rng.integers(1, [4, 12, 4])
        result = compare(*(rng.random(shape) < rng.random() for _ in range(2)))
        low, high = result.interval
        assert -1 <= low <= result.difference <= high <= 1
        assert (low > 0 or high < 0) == (result.p_value < 0.05)
        rejected += result.p_value < 0.05
    assert 30 < rejected < 270


def test_four_wins_in_eight_starts_decide_nothing():
    result = compare(first(2, 8), first(6, 8))
    assert result.p_value > 0.05 and result.interval[1] > 0


def test_independent_pairs_get_mcnemars_test():
    result = compare(first(18, 25), first(10, 25))
    assert (result.wins, result.losses, result.difference) == (8, 0, pytest.approx(0.32))
    assert result.p_value == pytest.approx(stats.chi2.sf((8 - 1) ** 2 / 8, 1))


def test_equal_models_get_an_interval_around_zero():
    result = compare(first(25, 25), first(25, 25))
    # With no pair that differs, the bound is Wilson's for 0 of 25, corrected by a whole count.
    low, high = result.interval
    assert result.p_value == 1 and low == pytest.approx(-high)
    assert (25 * high - 1) / np.sqrt(25 * high * (1 - high)) == pytest.approx(1.96, abs=1e-3)


def test_a_median_of_independent_values():
    values, design = crossed(np.random.default_rng(0).normal(size=(1, 400, 1)))
    expected = stats.quantile_test(values).confidence_interval()
    assert median_interval(values, design) == pytest.approx(expected, abs=0.02)
