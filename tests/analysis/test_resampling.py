import numpy as np
import pytest
from scipy.stats import ttest_1samp
from statsmodels.stats.multitest import multipletests

from swaylab_analysis.resampling import MIN_ROOMS, holm, ratio_of_sums


def test_equal_rooms_give_students_interval_and_test():
    means = np.random.default_rng(0).normal(size=(6, 3))
    found = ratio_of_sums(means, np.ones((6, 1)))
    expected = ttest_1samp(means, 0.5)
    np.testing.assert_allclose([found.low, found.high], expected.confidence_interval())
    np.testing.assert_allclose(found.p(0.5), expected.pvalue)


def test_more_observations_within_rooms_do_not_narrow_the_interval():
    totals, counts = np.arange(8.0)[:, None], np.ones((8, 1))
    few, many = ratio_of_sums(totals, counts), ratio_of_sums(50 * totals, 50 * counts)
    np.testing.assert_allclose([few.low, few.high], [many.low, many.high])


def test_too_few_rooms_give_an_estimate_but_no_interval_and_empty_rooms_do_not_count():
    counts = np.array([1.0] * (MIN_ROOMS - 1) + [0, 0])[:, None]
    found = ratio_of_sums(2 * counts, counts)
    np.testing.assert_array_equal([found.estimate, found.low, found.p()], [[2], [np.nan], [np.nan]])


def test_an_interval_stays_among_the_possible_values():
    found = ratio_of_sums(np.array([[0.0], [0], [0], [0], [1]]), np.ones((5, 1)), within=(0, 1))
    assert found.low == 0


def test_holms_adjustment_skips_tests_that_could_not_be_made():
    p = [0.04, 0.01, 0.011, 0.6]
    expected = [np.nan, *multipletests(p, method="holm")[1]]
    assert holm([np.nan, *p]) == pytest.approx(expected, nan_ok=True)
