"""Attrition and balance between conditions, with the unit of assignment as the unit of test."""

from collections.abc import Iterator
from typing import cast

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from swaylab.analyses import Progress
from swaylab_analysis.arrays import divide
from swaylab_analysis.imbalance.inference import RateTest, clustered_rate, compare_rates
from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.validity.flow import PLAYED

LOSSES = ["dropped", "broke_up", "removed", "withdrew"]
MAX_CATEGORIES = 50

_ATTRITION = ["condition", "rooms", "seated", "playing", "finished", *LOSSES, "lost", "low", "high"]
_MEANS = ["measure", "condition", "people", "mean"]
_BALANCE = ["measure", "people", "lowest", "highest", "standardised_gap", "p_value"]


def attrition(seated: pd.DataFrame) -> tuple[pd.DataFrame, RateTest]:
    """`lost` is a share of those whose game is over. `seated` has a `unit` for each person."""
    lost = (seated.step < PLAYED).astype(float).where(seated.status != "playing")
    units = _by_unit(lost, seated)
    rows = []
    for condition in in_natural_order(seated.condition):
        own, ended = seated[seated.condition == condition], units[units.condition == condition]
        counts = [(own.status == "playing").sum(), (own.step >= PLAYED).sum()]
        counts += [(own.status == status).sum() for status in LOSSES]
        share = [np.nan] * 3
        if len(ended):
            rate = clustered_rate(ended.total.to_numpy(float), ended.people.to_numpy(float))
            share = [rate.estimate.item(), rate.low.item(), rate.high.item()]
        rows.append((condition, own.room[own.room != ""].nunique(), len(own), *counts, *share))
    return pd.DataFrame(rows, columns=_ATTRITION), _test(units)


def balance(
    seated: pd.DataFrame, answers: pd.DataFrame, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each measure's test, and its mean in each condition. A category's mean is its share."""
    people, tests, means = seated.set_index("participant"), [], []
    answers = answers[answers.participant.isin(people.index) & (answers.answer != "")]
    for measure, values in _measures(answers):
        progress(f"Comparing {measure}")
        units = _by_unit(values, people)
        totals = units.groupby("condition")[["total", "people"]].sum()
        mean = totals.total / totals.people
        means += [(measure, c, totals.people[c], mean[c]) for c in in_natural_order(mean.index)]
        gap = float(divide(mean.max() - mean.min(), values.std())) if len(mean) > 1 else np.nan
        tests.append((measure, len(values), mean.min(), mean.max(), gap, _test(units).p_value))
    table = pd.DataFrame(tests, columns=_BALANCE).assign(p_holm=np.nan)
    if (tested := table.p_value.notna()).any():
        table.loc[tested, "p_holm"] = multipletests(table.p_value[tested], method="holm")[1]
    return table.sort_values("p_value", kind="stable"), pd.DataFrame(means, columns=_MEANS)


def _measures(answers: pd.DataFrame) -> Iterator[tuple[str, "pd.Series[float]"]]:
    """By participant: a numeric question's answers, or 1 and 0 for each answer to another."""
    shared = answers.groupby("question").questionnaire.nunique() > 1
    for key, rows in answers.groupby(["questionnaire", "question"], sort=False):
        questionnaire, question = cast(tuple[str, str], key)
        name = f"{questionnaire}.{question}" if shared[question] else question
        texts = rows.drop_duplicates("participant").set_index("participant").answer
        numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").astype(float)
        if np.isfinite(numbers).all():
            yield name, numbers
        elif texts.nunique() <= MAX_CATEGORIES:
            for category in in_natural_order(texts):
                yield f"{name}: {category}", (texts == category).astype(float)


def _by_unit(values: "pd.Series[float]", people: pd.DataFrame) -> pd.DataFrame:
    known = values.dropna()
    own = people.loc[known.index]
    return known.groupby([own.unit, own.condition]).agg(total="sum", people="size").reset_index()


def _test(units: pd.DataFrame) -> RateTest:
    """Its variance is that over all reassignments of whole units, so it suits any kind of mean."""
    return compare_rates(units.total, units.people, pd.factorize(units.condition)[0])
