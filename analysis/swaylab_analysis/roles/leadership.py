"""The primary test: whether some members have more say in their group's ratings than others.

Being close to the group does not show that, since a member with ordinary taste is close to any fair
compromise. So a group's rating is first predicted from its members' ratings, without regard to who
gave which. With equal say, what is left over leans to no member more on one item than on the next.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.resampling import LEVEL, NEGLIGIBLE, ratio_of_sums
from swaylab_analysis.roles.study import Study

MIN_ITEMS = 4
MAX_ITEMS = 1000
RIDGE = 5.0
"""Keeps the fair rule near the members' mean where there are few ratings to fit it on."""
ROUNDING = 1 / 12
"""The variance of rounding to a whole rating. No residual counts as more exact than that."""
_EVIDENCE = ["agreement", "weight", "variance", "third_moment"]


@dataclass(frozen=True)
class LeadTest:
    """`mean` is the concentration of say: 0 if all members have the same, and 1 if one has all.

    Chance can put the estimate outside that range. It is NaN, with the rest, for too few groups.
    """

    groups: int
    mean: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan


class _Sheet(NamedTuple):
    """A group's items that any of its members rated too."""

    group: int
    own: Floats
    """(members, items)"""
    joint: Floats
    outsiders: Floats
    """Each item's mean rating by other people."""


def leads(study: Study, ratings: Floats | None = None) -> pd.DataFrame:
    """Each testable group's part in the test, by its id. `ratings` replace the overall ones.

    Concentration is the sum of `agreement` over the sum of `weight`. `variance` and
    `third_moment` are those of `agreement` under equal say.
    """
    sheets = list(_sheets(study, study.ratings if ratings is None else ratings))
    rows = {}
    for stratum in np.unique(study.stratum):
        alike = [sheet for sheet in sheets if study.stratum[sheet.group] == stratum]
        for sheet, residuals in zip(alike, _residuals(alike), strict=True):
            rows[study.groups[sheet.group]] = _evidence(
                sheet.own, sheet.joint - residuals, residuals
            )
    table = pd.DataFrame(rows.values(), list(rows), _EVIDENCE, float)
    return table[table.weight > NEGLIGIBLE]


def _sheets(study: Study, ratings: Floats) -> Iterator[_Sheet]:
    people = ratings[: len(study.people)]
    totals = np.nansum(people, axis=0)
    raters = np.isfinite(people).sum(axis=0)
    groups, starts = np.unique(study.group, return_index=True)
    for group, members in zip(groups, np.split(study.member, starts[1:]), strict=False):
        is_shared = np.isfinite(ratings[group]) & np.isfinite(ratings[members]).any(axis=0)
        items = np.flatnonzero(is_shared)[:MAX_ITEMS]
        own = ratings[np.ix_(members, items)]
        own = own[np.isfinite(own).any(axis=1)]
        if len(own) < 2 or len(items) < MIN_ITEMS:
            continue
        outsiders = divide(
            totals[items] - np.nansum(own, axis=0),
            raters[items] - np.isfinite(own).sum(axis=0),
            totals.sum() / raters.sum(),
        )
        yield _Sheet(group - len(study.people), own, ratings[group, items], outsiders)


def _residuals(sheets: list[_Sheet]) -> list[Floats]:
    """Each group's ratings, less what a rule that treats all members alike predicts.

    The rule is fitted to the groups of one condition and version. It can be an average, a majority,
    or the lowest or highest rating.
    """
    if not sheets:
        return []
    design = np.vstack([_predictors(sheet) for sheet in sheets])
    gaps = np.concatenate([sheet.joint - np.nanmean(sheet.own, axis=0) for sheet in sheets])
    design = design - design.mean(axis=0)
    gaps = gaps - gaps.mean()
    slopes = np.linalg.solve(design.T @ design + RIDGE * np.eye(design.shape[1]), design.T @ gaps)
    ends = np.cumsum([len(sheet.joint) for sheet in sheets])
    return np.split(gaps - design @ slopes, ends[:-1])


def _predictors(sheet: _Sheet) -> Floats:
    ordered = np.sort(sheet.own, axis=0)
    raters = np.isfinite(ordered).sum(axis=0)
    places = np.array([0 * raters, (raters - 1) // 2, raters // 2, raters - 1])
    lowest, below_middle, above_middle, highest = np.take_along_axis(ordered, places, axis=0)
    mean = np.nanmean(ordered, axis=0)
    median = (below_middle + above_middle) / 2
    # The fewer members rated an item, the more the group's rating follows its general appeal.
    appeal = sheet.outsiders - mean
    absent = 1 - raters / len(ordered)
    return np.column_stack(
        [mean, lowest - mean, median - mean, highest - mean, appeal, appeal * absent]
    )


def _evidence(own: Floats, fair: Floats, residuals: Floats) -> list[float]:
    """Haseman and Elston's regression of products of residuals, over pairs of different items.

    Two items are alike as far as the same members stood above, and below, the members' mean.
    """
    stands = np.nan_to_num(own - np.nanmean(own, axis=0))
    likeness = _u_centred(stands.T @ stands)
    # A group that stretches the `fair` ratings towards the ends of the scale follows nobody.
    stretch = _u_centred(np.outer(fair, fair))
    likeness -= stretch * np.sum(likeness * stretch) / (np.sum(stretch**2) + NEGLIGIBLE)
    residuals = residuals - residuals.mean()
    variances = np.square(residuals) * len(residuals) / (len(residuals) - 1)
    scaled = likeness * np.maximum(variances, ROUNDING)
    squared = scaled @ scaled
    return [
        residuals @ likeness @ residuals,
        np.square(likeness).sum() / len(own),
        2 * np.trace(squared),
        8 * np.sum(squared * scaled.T),
    ]


def _u_centred(products: Floats) -> Floats:
    """With a zero diagonal and zero row sums (Székely and Rizzo 2014).

    So neither a group that rates everything high, nor an item with much noise, counts as evidence.
    """
    size = len(products)
    off_diagonal = 1 - np.eye(size)
    sums = (products * off_diagonal).sum(axis=1)
    shift = (sums[:, None] + sums - sums.sum() / (size - 1)) / (size - 2)
    return np.asarray((products - shift) * off_diagonal)


def lead_test(by_group: pd.DataFrame) -> LeadTest:
    """A one-sided score test on rows of `leads`, since say can't be less than equal.

    The sum of `agreement` has a long upper tail, so it is referred to Pearson's type III curve,
    and the jackknife's upper bound gets Johnson's correction for skew.
    """
    agreement, weight, variance, third_moment = by_group.to_numpy().T
    found = ratio_of_sums(agreement[:, None], weight[:, None])
    if np.isnan(found.standard_error.item()):
        return LeadTest(len(by_group))
    spread = np.sqrt(variance.sum())
    skew = max(0, third_moment.sum() / spread**3)
    p_value = float(stats.pearson3.sf(agreement.sum() / spread, skew))
    # A few groups can agree by chance, so the error is never less than under equal say.
    error = max(found.standard_error.item(), spread / weight.sum())
    critical = stats.t.ppf(1 - LEVEL / 2, found.degrees_of_freedom.item())
    mean = found.estimate.item()
    high = mean + (critical + skew * (2 * critical**2 + 1) / 6) * error
    # Unless the test rules out equal say, the interval reaches down to it.
    low = max(0, mean - critical * error) if p_value < LEVEL else min(0, mean)
    return LeadTest(len(by_group), mean, float(low), float(np.clip(high, 0, max(1, mean))), p_value)


def lead_tests_by_condition(study: Study, by_group: pd.DataFrame) -> pd.DataFrame:
    """`lead_test` in each condition and version."""
    labels = pd.Series(study.strata.labels(study.groups), study.groups)
    rows = [
        {"condition": label, **asdict(lead_test(by_group[labels[by_group.index] == label]))}
        for label in in_natural_order(labels)
    ]
    return pd.DataFrame(rows, columns=["condition", *asdict(LeadTest(0))])
