import numpy as np
import pytest

from swaylab_analysis.resampling import MIN_ROOMS, ratio_of_sums


def test_the_interval_is_as_wide_as_theory_says_for_a_mean_of_rooms():
    means = np.random.default_rng(0).normal(size=(400, 1))
    interval = ratio_of_sums(means, np.ones_like(means), seed=0)
    assert interval.estimate == pytest.approx(means.mean())
    assert interval.high - interval.low == pytest.approx(2 * 1.96 * means.std() / 20, rel=0.1)


def test_more_observations_within_rooms_do_not_narrow_the_interval():
    totals, counts = np.arange(8.0)[:, None], np.ones((8, 1))
    few, many = ratio_of_sums(totals, counts, 0), ratio_of_sums(50 * totals, 50 * counts, 0)
    np.testing.assert_allclose([few.low, few.high], [many.low, many.high])


def test_too_few_rooms_give_an_estimate_but_no_interval():
    counts = np.ones((MIN_ROOMS - 1, 1))
    interval = ratio_of_sums(2 * counts, counts, 0)
    np.testing.assert_array_equal([interval.estimate, interval.low], [[2], [np.nan]])
