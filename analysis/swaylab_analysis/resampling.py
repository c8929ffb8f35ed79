"""Intervals from resampling whole rooms, since what happens within a room is not independent."""

from dataclasses import dataclass

import numpy as np

from swaylab_analysis.arrays import Floats, divide

RESAMPLES = 2000
LEVEL = 0.05
"""The significance level of every test."""
# With fewer rooms there are too few distinct resamples for a 95% interval to mean anything.
MIN_ROOMS = 5


@dataclass(frozen=True)
class Interval:
    """Estimates with their 95% percentile bounds, which are NaN with too few rooms."""

    estimate: Floats
    low: Floats
    high: Floats


def ratio_of_sums(top: Floats, bottom: Floats, seed: int) -> Interval:
    """Estimate sum(top) ÷ sum(bottom) for each column of two (rooms, statistics) arrays.

    With each room's total on top and its count below, this is a pooled mean. All columns see the
    same resamples, so comparisons between them are paired.
    """
    estimate = divide(top.sum(axis=0), bottom.sum(axis=0))
    rooms = len(top)
    if rooms < MIN_ROOMS:
        return Interval(estimate, np.full_like(estimate, np.nan), np.full_like(estimate, np.nan))
    rng = np.random.default_rng(seed)
    draws = (
        np.bincount(rng.integers(rooms, size=rooms), minlength=rooms) for _ in range(RESAMPLES)
    )
    ratios = [divide(times @ top, times @ bottom) for times in draws]
    low, high = np.quantile(ratios, [0.025, 0.975], axis=0)
    return Interval(estimate, low, high)
