import numpy as np
import pytest

from viewshift.report.statistics import fisher, paired, rate_interval, wilson


def first(count, of):
    return (np.arange(of) < count).reshape(1, of, 1)


def test_wilson():
    assert wilson(10, 25) == pytest.approx((0.234, 0.593), abs=5e-4)


def test_fisher():
    assert fisher(first(10, 25), first(2, 25)) == pytest.approx(0.018, abs=5e-4)


def test_no_successes_is_not_certainty():
    assert rate_interval(first(0, 24)) == pytest.approx((0, 0.138), abs=5e-4)


def test_seeds_that_disagree_widen_the_interval():
    seeds = np.broadcast_to(np.array([True, True, False])[:, None, None], (3, 64, 3))
    assert rate_interval(seeds) == (0, 1)


def test_episodes_of_one_cell_do_not_count_as_independent():
    low, high = rate_interval(np.repeat(first(8, 16), 50, axis=2))
    assert (low, high) == pytest.approx((0.25, 0.75), abs=0.04)


def test_intervals_cover_the_truth_when_cells_and_seeds_vary():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(30):
        rates = 0.5 + rng.uniform(-0.1, 0.1, (3, 1, 1)) + rng.uniform(-0.4, 0.4, (1, 25, 1))
        low, high = rate_interval(rng.random((3, 25, 6)) < rates)
        covered += low < 0.5 < high
    assert covered >= 27


def test_mcnemar_counts_only_the_starts_that_differ():
    result = paired(first(18, 25), first(10, 25))
    assert (result.wins, result.losses, result.difference) == (8, 0, pytest.approx(0.32))
    assert result.p_value == pytest.approx(2 * 0.5**8)
    assert 0 < result.interval[0] < 0.32 < result.interval[1]


def test_equal_models_get_an_interval_around_zero():
    result = paired(first(25, 25), first(25, 25))
    assert result.p_value == 1
    assert result.interval == pytest.approx((-0.133, 0.133), abs=5e-4)
