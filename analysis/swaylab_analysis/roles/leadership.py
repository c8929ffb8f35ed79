"""The primary test: whether groups follow one member more than chance would have it.

Roles are ranks, so every study has dominators. This asks whether they carry over between items.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from swaylab_analysis.arrays import Floats
from swaylab_analysis.resampling import MIN_ROOMS
from swaylab_analysis.roles.study import Study


@dataclass(frozen=True)
class LeadTest:
    """A two-sided t-test of the groups' mean lead against 0. NaN with too few groups."""

    groups: int
    mean: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan


def leads(study: Study) -> "pd.Series[float]":
    """By group, in rating points. A group needs two items that it and all its members rated."""
    found = {}
    groups, starts = np.unique(study.group, return_index=True)
    for group, members in zip(groups, np.split(study.member, starts[1:]), strict=False):
        gaps = np.abs(study.ratings[members] - study.ratings[group])
        gaps = gaps[:, np.isfinite(gaps).all(axis=0)]
        if min(gaps.shape) >= 2:
            found[study.groups[group - len(study.people)]] = _lead(gaps)
    return pd.Series(found, dtype=float)


def _lead(gaps: Floats) -> float:
    """How much closer than the others, on each item, is whoever was closest on the other items."""
    elsewhere = gaps.sum(axis=1, keepdims=True) - gaps
    leaders = np.isclose(elsewhere, elsewhere.min(axis=0))
    others = (gaps.sum(axis=0) - gaps) / (len(gaps) - 1)
    return float(np.average(others - gaps, axis=0, weights=leaders).mean())


def lead_test(by_group: ArrayLike) -> LeadTest:
    values = np.asarray(by_group, dtype=np.float64)
    if len(values) < MIN_ROOMS or not (error := stats.sem(values)):
        return LeadTest(len(values))
    mean, freedom = float(values.mean()), len(values) - 1
    margin = float(stats.t.ppf(0.975, freedom) * error)
    p_value = float(2 * stats.t.sf(abs(mean) / error, freedom))
    return LeadTest(len(values), mean, mean - margin, mean + margin, p_value)
