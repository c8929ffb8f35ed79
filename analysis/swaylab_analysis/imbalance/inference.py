"""Intervals and tests for rates, on arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import pinvh
from scipy.special import betaincinv, chdtrc

from swaylab_analysis.arrays import Floats, Integers, Mask, divide
from swaylab_analysis.resampling import MIN_ROOMS, NEGLIGIBLE, Interval
from swaylab_experiments.forum import camps

MIN_PARTICIPANTS = MIN_ROOMS


@dataclass(frozen=True)
class RateTest:
    """A chi-squared test. With fewer than two arms to compare, its numbers are NaN."""

    statistic: float
    degrees_of_freedom: int
    p_value: float
    participants: int


def compare_rates(
    changed: ArrayLike,
    asked: ArrayLike,
    arm: ArrayLike,
    stratum: ArrayLike = 0,
    sizes: ArrayLike = 1,
) -> RateTest:
    """Test whether the rate of changed votes is the same in every arm, within each stratum.

    Each argument has one entry per participant: votes changed, re-votes cast, the assigned arm, and
    the stratum. The statistic compares the arms' sums of changed − the stratum's rate × asked with
    their covariance over all reassignments of whole participants within strata. So one person's
    votes may be correlated, and an arm in which nobody changed needs no special case. Where entries
    are teams, their `sizes` allow for arms whose teams are larger.
    """
    changes = np.asarray(changed, dtype=float)
    votes = np.asarray(asked, dtype=float)
    arms = np.unique(np.asarray(arm), return_inverse=True)[1]
    strata = np.unique(np.broadcast_to(stratum, votes.shape), return_inverse=True)[1]
    used = comparable(arms, strata, votes > 0)
    if not used.any():
        return RateTest(np.nan, 0, np.nan, 0)
    weights = np.broadcast_to(sizes, votes.shape)
    width = arms.max() + 1
    sums = np.zeros(width)
    spread = np.zeros((width, width))
    covariance = np.zeros((width, width))
    for number in np.unique(strata[used]):
        rows = used & (strata == number)
        residuals = changes[rows] - votes[rows] * changes[rows].sum() / votes[rows].sum()
        totals = np.bincount(arms[rows], weights[rows] / weights[rows].mean(), minlength=width)
        shuffled = np.diag(totals) - np.outer(totals, totals) / totals.sum()
        sums += np.bincount(arms[rows], residuals, minlength=width)
        spread += shuffled
        covariance += shuffled * (residuals @ residuals) / (rows.sum() - 1)
    freedom = int(np.linalg.matrix_rank(spread, tol=NEGLIGIBLE))
    statistic = float(sums @ pinvh(covariance, atol=NEGLIGIBLE) @ sums)
    return RateTest(statistic, freedom, float(chdtrc(freedom, statistic)), int(used.sum()))


def comparable(arms: Integers, strata: Integers, rows: Mask) -> Mask:
    """Those of the rows that share a stratum with another arm, in arms of five or more such."""
    while rows.any():
        sizes = np.zeros((strata.max() + 1, arms.max() + 1), dtype=np.int64)
        np.add.at(sizes, (strata[rows], arms[rows]), 1)
        is_mixed = (sizes > 0).sum(axis=1) > 1
        is_large = sizes.sum(axis=0) >= MIN_PARTICIPANTS
        kept = rows & is_mixed[strata] & is_large[arms]
        if kept.sum() == rows.sum():
            break
        rows = kept
    return rows


def clustered_rate(changed: Floats, asked: Floats, weights: ArrayLike = 1.0) -> Interval:
    """The pooled rate of participants' counts, with a Jeffreys interval on their effective number.

    That number gives a binomial the cluster-robust variance. It is kept between the participants
    and their votes, and is the participants where the rate is 0 or 1. Unequal `weights` of the
    participants lower both bounds, by Kish's formula.
    """
    weight = np.broadcast_to(weights, asked.shape)
    total = weight @ asked
    rate = weight @ changed / total
    people = weight.sum() ** 2 / (weight @ weight)
    votes = max(people, total**2 / (weight**2 @ asked))
    variance = np.square(weight * (changed - rate * asked)).sum() / total**2
    variance *= people / max(1, people - 1)
    effective = np.clip(divide(rate * (1 - rate), variance, people), people, votes)
    return jeffreys(np.atleast_1d(rate * effective), np.atleast_1d(effective))


def jeffreys(ups: Floats, votes: Floats) -> Interval:
    """Rates with the middle 95% of Beta(ups + ½, downs + ½), extended to a rate of 0 or 1."""
    # Pairs share few distinct counts, and the quantile is slow.
    distinct, places = np.unique(ups + 1j * (votes - ups), return_inverse=True)
    up = distinct.real
    down = distinct.imag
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


def stratified_difference(counts: Integers) -> Interval:
    """The first row's rate minus the second's within strata, from (tests, strata, 4) counts.

    The strata's differences get Mantel and Haenszel's weights, and their intervals are squared
    and added. NaN where no stratum has both rows.
    """
    ups, votes = camps.tallies(counts)
    weights = divide(votes.prod(axis=-1), votes.sum(axis=-1), 0)
    weights = divide(weights, weights.sum(axis=1, keepdims=True))
    first = jeffreys(ups[..., 0], votes[..., 0])
    second = jeffreys(ups[..., 1], votes[..., 1])
    gaps = difference(first, second)
    gap = (weights * np.nan_to_num(gaps.estimate)).sum(axis=1)
    below = np.linalg.norm(weights * np.nan_to_num(gaps.estimate - gaps.low), axis=1)
    above = np.linalg.norm(weights * np.nan_to_num(gaps.high - gaps.estimate), axis=1)
    return Interval(gap, gap - below, gap + above)
