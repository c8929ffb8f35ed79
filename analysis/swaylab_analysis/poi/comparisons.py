"""Tests between conditions, with one number from each participant."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import astuple, dataclass, fields
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import fdtrc, stdtrit

from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.resampling import LEVEL, MIN_ROOMS, NEGLIGIBLE, holm
from swaylab_analysis.strata import indicators

OUTCOME = ["outcome", "phase", "provider"]
_PAIR = ["condition", "against", "difference", "low", "high", "t", "df", "p_value"]


@dataclass(frozen=True)
class Anova:
    """An analysis of variance between conditions, within versions. NaN if there is no test."""

    f: float
    df_between: int
    df_within: int
    p_value: float
    eta_squared: float


_ANOVA = [field.name for field in fields(Anova)]


def adoption_shares(choices: pd.DataFrame) -> pd.DataFrame:
    """Each participant's condition, `share` of choices with peers that followed them, and version.

    Takes `Games.choices`, or any frame with participant, condition, social, choice and
    influence_choice in which a timeout is NaN.
    """
    rows = choices[choices.social.astype(bool)].dropna(subset=["choice", "influence_choice"])
    rows = rows.assign(share=rows.choice == rows.influence_choice, version=rows.get("version", ""))
    people = rows.groupby(["participant", "condition"], sort=False)
    return people.agg(share=("share", "mean"), version=("version", "first")).reset_index()


def adoption_test(
    shares: ArrayLike, conditions: ArrayLike, versions: ArrayLike | None = None
) -> Anova:
    """The primary test: whether mean adoption differs between the conditions of a version.

    Give one share and one condition for each participant; NaN shares are skipped. With two
    conditions this is Student's two-sided t-test. It pools the variances, because on shares that
    are mostly zero Welch's version rejects a true null too often. There is no test, and
    `p_value < level` is false, without two conditions of five people or without any variation.
    """
    values = np.asarray(shares, dtype=np.float64)
    condition = pd.factorize(np.asarray(conditions))[0]
    version = (
        np.zeros_like(condition) if versions is None else pd.factorize(np.asarray(versions))[0]
    )
    known = ~np.isnan(values)
    return _fit(values[known], condition[known], version[known])[0]


def anova_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """The same test for each outcome of `participant_outcomes`."""
    rows = [
        (*key, *astuple(adoption_test(people.value, people.condition, people.version)))
        for key, people in outcomes.groupby(OUTCOME, sort=False)
    ]
    return _with_holm(pd.DataFrame(rows, columns=[*OUTCOME, *_ANOVA]))


def control_table(
    outcomes: pd.DataFrame, conditions: list[str], controls: list[str]
) -> pd.DataFrame:
    """The paper's section 5.2: the same test of the controls and one treatment at a time."""
    treatments = [name for name in conditions if name not in controls] if controls else []
    rows = []
    for key, values, condition, version in _by_outcome(outcomes, conditions):
        is_control = np.isin(condition, [conditions.index(name) for name in controls])
        for treatment in treatments:
            is_treated = condition == conditions.index(treatment)
            if is_treated.any() and is_control.any():
                used = is_control | is_treated
                test, _ = _fit(values[used], condition[used], version[used])
                rows.append((*key, treatment, ", ".join(controls), *astuple(test)))
    return _with_holm(pd.DataFrame(rows, columns=[*OUTCOME, "treatment", "controls", *_ANOVA]))


def pairwise_table(outcomes: pd.DataFrame, conditions: list[str]) -> pd.DataFrame:
    """Student's t-test for each outcome and pair of conditions, the later minus the earlier."""
    rows = []
    for key, values, condition, version in _by_outcome(outcomes, conditions):
        for earlier, later in combinations(np.unique(condition), 2):
            used = (condition == earlier) | (condition == later)
            test = _t_test(values[used], condition[used], version[used])
            rows.append((*key, conditions[later], conditions[earlier], *test))
    return _with_holm(pd.DataFrame(rows, columns=[*OUTCOME, *_PAIR]))


def _by_outcome(
    outcomes: pd.DataFrame, conditions: list[str]
) -> Iterator[tuple[tuple[Hashable, ...], Floats, Integers, Integers]]:
    """Each outcome's values, with their conditions and versions as numbers."""
    for key, people in outcomes.groupby(OUTCOME, sort=False):
        condition = pd.Index(conditions).get_indexer(pd.Index(people.condition))
        yield key, people.value.to_numpy(), condition, pd.factorize(people.version)[0]


def _t_test(values: Floats, condition: Integers, version: Integers) -> tuple[float, ...]:
    test, (difference, error) = _fit(values, condition, version)
    margin = float(stdtrit(test.df_within, 1 - LEVEL / 2)) * error
    bounds = (difference - margin, difference + margin)
    return difference, *bounds, difference / error, test.df_within, test.p_value


def _fit(
    values: Floats, condition: Integers, version: Integers
) -> tuple[Anova, tuple[float, float]]:
    """The ANOVA within versions, and the last condition less the first, with its standard error.

    An amendment can change an outcome's scale, so each version is weighted by its own variance.
    One with a single condition, or a single value, has nothing to add.
    """
    versions = [version == number for number in np.unique(version)]
    versions = [here for here in versions if np.ptp(condition[here])]
    parts = [
        _within_version(values[here], indicators(condition)[here])
        for here in versions
        if np.ptp(values[here]) > NEGLIGIBLE
    ]
    if not parts:
        gap = 0.0 if versions else math.nan
        return Anova(math.nan, 0, 0, math.nan, math.nan), (gap, math.nan)
    outcome = np.concatenate([part[0] for part in parts])
    design = np.vstack([part[1] for part in parts])[:, 1:]
    gaps, _, rank, _ = np.linalg.lstsq(design, outcome, rcond=NEGLIGIBLE)
    between = float(np.square(design @ gaps).sum())
    within = float(np.square(outcome - design @ gaps).sum())
    df_between = int(rank)
    df_within = len(outcome) - len(parts) - int(rank)
    is_large = sum(part[2] for part in parts) >= MIN_ROOMS
    if np.count_nonzero(is_large) < 2 or within < NEGLIGIBLE:
        return Anova(math.nan, df_between, df_within, math.nan, math.nan), (gaps[-1], math.nan)
    f = (between / df_between) / (within / df_within)
    p_value = float(fdtrc(df_between, df_within, f))
    error = math.sqrt(within / df_within * np.linalg.pinv(design.T @ design)[-1, -1])
    return Anova(f, df_between, df_within, p_value, between / (between + within)), (gaps[-1], error)


def _within_version(values: Floats, conditions: Floats) -> tuple[Floats, Floats, Floats]:
    """The values and the conditions' indicators, centred and weighted, and their counts."""
    spread = values.std(ddof=1)
    centred = conditions - conditions.mean(axis=0)
    return (values - values.mean()) / spread, centred / spread, conditions.sum(axis=0)


def _with_holm(tests: pd.DataFrame) -> pd.DataFrame:
    """A family is one outcome in one phase, so the tests of all providers form one."""
    return tests.assign(p_holm=tests.groupby(["outcome", "phase"]).p_value.transform(holm))
