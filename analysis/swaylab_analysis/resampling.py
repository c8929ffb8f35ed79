"""Intervals from leaving out whole rooms, since what happens within a room is not independent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from swaylab_analysis.arrays import Floats, divide

LEVEL = 0.05
"""The significance level of every test."""
MIN_ROOMS = 5
"""With fewer independent units (rooms, or people who act alone), nothing is tested or claimed."""

# An exact fit leaves only rounding as its error, and a test of that would mean nothing.
NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Interval:
    """Estimates with their 95% bounds, which are NaN with too little data."""

    estimate: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Jackknife(Interval):
    """An interval that can also be tested."""

    standard_error: Floats
    degrees_of_freedom: Floats

    def p(self, null: float = 0.0) -> Floats:
        """Two-sided, against the value `null`. NaN with too little data, or no spread."""
        error = np.where(self.standard_error > NEGLIGIBLE, self.standard_error, np.nan)
        statistic = np.abs(self.estimate - null) / error
        return np.asarray(2 * stdtr(self.degrees_of_freedom, -statistic), dtype=np.float64)

    def on_log_scale(self) -> Interval:
        """For what can't be negative and has a long tail, such as an error or a ratio of two."""
        spread = divide(self.standard_error, self.estimate, 0 * self.standard_error)
        factor = np.exp(spread * stdtrit(self.degrees_of_freedom, 1 - LEVEL / 2))
        return Interval(self.estimate, self.estimate / factor, self.estimate * factor)


def ratio_of_sums(
    top: Floats, bottom: Floats, *, within: tuple[float, float] = (-np.inf, np.inf)
) -> Jackknife:
    """Estimate sum(top) ÷ sum(bottom) for each column of two (rooms, statistics) arrays.

    With each room's total on top and its count below, this is a pooled mean. A room with 0 in both
    has no part in that column. `within` is the range of possible values, such as (0, 1).
    """
    top, bottom = np.broadcast_arrays(top, bottom)
    estimate = divide(top.sum(axis=0), bottom.sum(axis=0))
    without_each = divide(top.sum(axis=0) - top, bottom.sum(axis=0) - bottom)
    sizes = np.where(bottom != 0, np.abs(bottom), np.abs(top))
    return jackknife(estimate, without_each, sizes, within=within)


def jackknife(
    estimate: Floats,
    without_each: Floats,
    sizes: ArrayLike = 1.0,
    *,
    within: tuple[float, float] = (-np.inf, np.inf),
) -> Jackknife:
    """The interval of any smooth statistics, from their values without each room in turn.

    `without_each` is (rooms, statistics). `sizes` has that shape or is (rooms, 1), and says how
    much each room weighs. A few large rooms tell less than their number suggests, so the degrees
    of freedom are Kish's effective number of rooms, less one.
    """
    weights = np.broadcast_to(np.asarray(sizes, dtype=float), without_each.shape)
    rooms = (weights > 0).sum(axis=0)
    squares = np.where(weights > 0, np.square(without_each - estimate), 0).sum(axis=0)
    error = np.where(rooms >= MIN_ROOMS, np.sqrt(squares * divide(rooms - 1, rooms)), np.nan)
    effective = divide(np.square(weights.sum(axis=0)), np.square(weights).sum(axis=0))
    freedom = np.maximum(effective - 1, 1)
    reach = error * stdtrit(freedom, 1 - LEVEL / 2)
    low = np.clip(estimate - reach, *within)
    high = np.clip(estimate + reach, *within)
    return Jackknife(estimate, low, high, error, freedom)


def holm(p_values: ArrayLike) -> Floats:
    """Adjust p-values for a sentence that picks among their tests, by Holm's method.

    A test that could not be made stays NaN and is not counted.
    """
    adjusted = np.array(p_values, dtype=np.float64)
    order = np.argsort(adjusted)[: np.isfinite(adjusted).sum()]
    scaled = adjusted[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted
