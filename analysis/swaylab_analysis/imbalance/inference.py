"""Intervals and tests for rates, on arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, chdtrc, gammaln

from swaylab_analysis.arrays import Floats, Integers, divide
from swaylab_analysis.resampling import Interval

MIN_PARTICIPANTS = 5


@dataclass(frozen=True)
class RateTest:
    """A chi-squared test. With fewer than two arms to compare, its numbers are NaN."""

    statistic: float
    degrees_of_freedom: int
    p_value: float
    participants: int


def compare_rates(changed: ArrayLike, asked: ArrayLike, arm: ArrayLike) -> RateTest:
    """Test whether the rate of changed votes is the same in every arm.

    Each argument has one entry per participant: votes changed, re-votes cast, and the assigned arm.
    The statistic compares the arms' sums of changed − pooled rate × asked with their variance over
    all reassignments of whole participants. So one person's votes may be correlated, and an arm in
    which nobody changed needs no special case. Arms of fewer than five participants are left out.
    """
    changes, votes = np.asarray(changed, dtype=float), np.asarray(asked, dtype=float)
    arms = np.unique(np.asarray(arm), return_inverse=True)[1]
    sizes = np.bincount(arms[votes > 0], minlength=len(arms))
    large = sizes >= MIN_PARTICIPANTS
    used = large[arms] & (votes > 0)
    participants, freedom = int(used.sum()), int(large.sum()) - 1
    if freedom < 1:
        return RateTest(np.nan, 0, np.nan, participants)
    residuals = changes[used] - votes[used] * changes[used].sum() / votes[used].sum()
    variance = residuals @ residuals / (participants - 1)
    sums = np.bincount(arms[used], residuals, minlength=len(arms))[large]
    statistic = float((sums**2 / sizes[large]).sum() / variance) if variance > 1e-12 else 0.0
    return RateTest(statistic, freedom, float(chdtrc(freedom, statistic)), participants)


def clustered_rate(changed: Floats, asked: Floats) -> Interval:
    """The pooled rate of participants' counts, with a Jeffreys interval on their effective number.

    That number gives a binomial the cluster-robust variance. It is kept between the participants
    and their votes, and is the participants where the rate is 0 or 1.
    """
    people, votes = len(asked), asked.sum()
    rate = changed.sum() / votes
    variance = ((changed - rate * asked) ** 2).sum() / votes**2 * people / max(1, people - 1)
    effective = np.clip(divide(rate * (1 - rate), variance, people), people, votes)
    return jeffreys(np.atleast_1d(rate * effective), np.atleast_1d(effective))


def jeffreys(ups: Floats, votes: Floats) -> Interval:
    """Rates with the middle 95% of Beta(ups + ½, downs + ½), extended to a rate of 0 or 1."""
    # Pairs share few distinct counts, and the quantile is slow.
    distinct, places = np.unique(ups + 1j * (votes - ups), return_inverse=True)
    up, down = distinct.real, distinct.imag
    low = np.where(up > 0, betaincinv(up + 0.5, down + 0.5, 0.025), 0)
    high = np.where(down > 0, betaincinv(up + 0.5, down + 0.5, 0.975), 1)
    low, high = (np.where(up + down > 0, bound, np.nan)[places] for bound in (low, high))
    return Interval(divide(ups, votes), low, high)


def difference(first: Interval, second: Interval) -> Interval:
    """first − second for independent rates, by Newcombe's square-and-add of their intervals."""
    gap = first.estimate - second.estimate
    below = np.hypot(first.estimate - first.low, second.high - second.estimate)
    above = np.hypot(first.high - first.estimate, second.estimate - second.low)
    return Interval(gap, gap - below, gap + above)


def fisher_p(counts: Integers) -> Floats:
    """Fisher's exact test of each row of (pairs, 4) counts: twice the smaller tail, at most 1.

    scipy's hypergeometric distribution takes too long for a hundred thousand tables.
    """
    a, b, c, d = counts.T
    # Swap the columns where needed, so that the smaller tail is where the first cell falls.
    a, b, c, d = np.where(a * d > b * c, [b, a, d, c], [a, b, c, d]).astype(float)
    margins = gammaln(np.array([a + b, c + d, a + c, b + d]) + 1).sum(axis=0)
    term = np.exp(margins - gammaln(np.array([a, b, c, d, a + b + c + d]) + 1).sum(axis=0))
    tail, rows = term.copy(), np.arange(len(term))
    while rows.size:
        term = term * a * d / ((b + 1) * (c + 1))
        tail[rows] += term
        going = term > 1e-12 * tail[rows]
        rows, term = rows[going], term[going]
        a, b, c, d = a[going] - 1, b[going] + 1, c[going] + 1, d[going] - 1
    doubled: Floats = np.minimum(1, 2 * tail)
    return doubled
