"""Tests between conditions, with one number from each participant."""

import math
from dataclasses import asdict, dataclass, fields
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import fdtrc, stdtrit
from statsmodels.stats.multitest import multipletests

from swaylab_analysis.arrays import Floats

OUTCOME = ["outcome", "phase", "provider"]
_PAIR = ["condition", "against", "difference", "low", "high", "t", "df", "p_value"]


@dataclass(frozen=True)
class Anova:
    """A one-way analysis of variance. NaN where the data allow no test."""

    f: float
    df_between: int
    df_within: int
    p_value: float
    eta_squared: float


def adoption_shares(choices: pd.DataFrame) -> pd.DataFrame:
    """Each participant's condition, and `share` of choices with peers that followed them.

    Takes `Games.choices`, or any frame with participant, condition, social, choice and
    influence_choice in which a timeout is NaN.
    """
    rows = choices[choices.social.astype(bool)].dropna(subset=["choice", "influence_choice"])
    followed = (rows.choice == rows.influence_choice).rename("share")
    return followed.groupby([rows.participant, rows.condition], sort=False).mean().reset_index()


def adoption_test(shares: ArrayLike, conditions: ArrayLike) -> Anova:
    """The primary test: whether mean adoption differs between conditions.

    Give one share and one condition for each participant; NaN shares are skipped. With two
    conditions this is Student's two-sided t-test. It pools the variances, because on shares that
    are mostly zero Welch's version rejects a true null too often. Without any variation within
    conditions there is no test, and `p_value < level` is false.
    """
    values = np.asarray(shares, dtype=np.float64)
    known = ~np.isnan(values)
    values, group = values[known], pd.factorize(np.asarray(conditions)[known])[0]
    sizes = np.bincount(group)
    df_between, df_within = max(len(sizes) - 1, 0), len(values) - len(sizes)
    means = np.bincount(group, values) / sizes
    within = float(np.square(values - means[group]).sum())
    if not df_between or within <= 1e-20 * float(values @ values):
        return Anova(math.nan, df_between, df_within, math.nan, math.nan)
    between = float(sizes @ np.square(means - values.mean()))
    f = (between / df_between) / (within / df_within)
    p_value = float(fdtrc(df_between, df_within, f))
    return Anova(f, df_between, df_within, p_value, between / (between + within))


def anova_table(outcomes: pd.DataFrame) -> pd.DataFrame:
    """The same test for each outcome of `participant_outcomes`."""
    rows = [
        (*key, *asdict(adoption_test(people.value, people.condition)).values())
        for key, people in outcomes.groupby(OUTCOME, sort=False)
    ]
    return _with_holm(pd.DataFrame(rows, columns=[*OUTCOME, *(f.name for f in fields(Anova))]))


def pairwise_table(outcomes: pd.DataFrame, conditions: list[str]) -> pd.DataFrame:
    """Student's t-test for each outcome and pair of conditions, the later minus the earlier."""
    rows = []
    for key, people in outcomes.groupby(OUTCOME, sort=False):
        values = {name: group.to_numpy() for name, group in people.groupby("condition").value}
        for against, condition in combinations([c for c in conditions if c in values], 2):
            rows.append((*key, condition, against, *_t_test(values[condition], values[against])))
    return _with_holm(pd.DataFrame(rows, columns=[*OUTCOME, *_PAIR]))


def _t_test(first: Floats, second: Floats) -> tuple[float, ...]:
    sizes = [len(first), len(second)]
    test = adoption_test(np.concatenate([first, second]), np.repeat([0, 1], sizes))
    difference, df = first.mean() - second.mean(), test.df_within
    if math.isnan(test.f):
        return difference, math.nan, math.nan, math.nan, df, math.nan
    pooled = (first.var() * sizes[0] + second.var() * sizes[1]) / df
    error = math.sqrt(pooled / sizes[0] + pooled / sizes[1])
    margin = stdtrit(df, 0.975) * error
    return (
        difference,
        difference - margin,
        difference + margin,
        difference / error,
        df,
        test.p_value,
    )


def _with_holm(tests: pd.DataFrame) -> pd.DataFrame:
    """A family is one outcome in one phase, so the tests of all providers form one."""
    tests["p_holm"] = math.nan
    for _, family in tests.dropna(subset="p_value").groupby(["outcome", "phase"]):
        tests.loc[family.index, "p_holm"] = multipletests(family.p_value, method="holm")[1]
    return tests
