"""Whether people changed their vote on a post, by the ranking of replies that they were given."""

from typing import get_args

import numpy as np
import pandas as pd

from swaylab_analysis.imbalance.dataset import Dataset
from swaylab_analysis.imbalance.design import ASSIGNMENT, SETTING, strata_by
from swaylab_analysis.imbalance.inference import RateTest, clustered_rate, compare_rates, difference
from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.registry.imbalance import Ranking
from swaylab_analysis.resampling import Interval, holm

RANKINGS = list(get_args(Ranking))
_COLUMNS = [
    "room",
    "voter",
    "post",
    "ranking",
    "condition",
    "camp",
    "first",
    "revote",
    "changed",
    "stratum",
]
_RATES = ["camp", "rate", "low", "high", "changed", "revotes", "first_votes", "participants"]
_CONTRASTS = ["ranking", "baseline", "difference", "low", "high", "p_value"]


def primary_test(dataset: Dataset) -> RateTest:
    """The report's test of whether changed votes differ between rankings, and nothing else."""
    return between_rankings(revotes(dataset))


def revotes(dataset: Dataset) -> pd.DataFrame:
    """A row for each first vote of somebody with a ranking.

    `changed` is NaN without a re-vote. Rankings are compared only within a `stratum`.
    """
    if dataset.voters is None or "phase" not in dataset.votes:
        return pd.DataFrame(columns=_COLUMNS).astype({"changed": float})
    votes = dataset.votes[(dataset.votes.phase != "free") & (dataset.votes.vote != 0)]
    key = ["room", "voter", "post"]
    votes = votes.assign(room=votes.get("room", "")).astype(dict.fromkeys(key, str))
    votes = votes.sort_values("time", kind="stable")
    first = votes[votes.phase == "first"].drop_duplicates(key)
    again = votes[votes.phase == "revote"].drop_duplicates(key, keep="last")
    table = first[key].assign(first=first.vote, camp=np.where(first.vote > 0, "up", "down"))
    table = table.merge(again[key].assign(revote=again.vote), "left")
    table = table.merge(dataset.voters.filter(["voter", *ASSIGNMENT]).astype(str))
    table["stratum"] = strata_by(table, ["room", *SETTING]) + 1
    table["changed"] = (table["first"] != table.revote).astype(float).where(table.revote.notna())
    return table.reindex(columns=_COLUMNS).sort_values(key, ignore_index=True)


def between_rankings(table: pd.DataFrame) -> RateTest:
    """`compare_rates` on the rows of `revotes`."""
    people = per_participant(table)
    return compare_rates(
        people.changed, people.asked, pd.factorize(people.ranking)[0], people.stratum
    )


def change_rates(table: pd.DataFrame, by: str) -> pd.DataFrame:
    """For each ranking or condition: over both camps (`all`), and for each."""
    rows = []
    for level in _in_order(table[by].dropna()):
        arm = table[table[by] == level]
        for camp in "all", "up", "down":
            votes = arm if camp == "all" else arm[arm.camp == camp]
            people = per_participant(votes)
            rate = _numbers(_rate(people)) if len(people) else [np.nan] * 3
            sizes = int(people.changed.sum()), int(people.asked.sum()), len(votes), len(people)
            rows.append((level, camp, *rate, *sizes))
    return pd.DataFrame(rows, columns=[by, *_RATES])


def contrasts(table: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Each ranking's rate minus the baseline's within strata, with Holm's adjustment."""
    people = per_participant(table)
    rankings = _in_order(people.ranking)
    rows = []
    if rankings and baseline not in rankings:
        baseline = rankings[0]
    for ranking in rankings:
        if ranking != baseline:
            both = people[people.ranking.isin([ranking, baseline])]
            test = compare_rates(both.changed, both.asked, both.ranking == ranking, both.stratum)
            rows.append((ranking, baseline, *_gap(both, ranking), test.p_value))
    result = pd.DataFrame(rows, columns=_CONTRASTS)
    return result.assign(p_holm=holm(result.p_value))


def _gap(both: pd.DataFrame, ranking: str) -> list[float]:
    """Both rates are weighted to one mix of the strata, which is Mantel and Haenszel's."""
    strata = both.groupby("stratum").asked.transform("sum")
    own = both.groupby(["stratum", "ranking"]).asked.transform("sum")
    shared = both.assign(weight=1 - own / strata).query("weight > 0")
    if shared.empty:
        return [np.nan] * 3
    is_ranking = shared.ranking == ranking
    return _numbers(difference(_rate(shared[is_ranking]), _rate(shared[~is_ranking])))


def per_participant(table: pd.DataFrame) -> pd.DataFrame:
    """From rows of `revotes`: each person who voted again, with votes `changed` and `asked`."""
    answered = table.dropna(subset="changed").groupby(["voter", "ranking"])
    totals = answered.agg(
        changed=("changed", "sum"), asked=("changed", "size"), stratum=("stratum", "first")
    )
    return totals.reset_index().assign(weight=1.0)


def _rate(people: pd.DataFrame) -> Interval:
    return clustered_rate(*people[["changed", "asked", "weight"]].to_numpy(float).T)


def _numbers(rate: Interval) -> list[float]:
    return [rate.estimate.item(), rate.low.item(), rate.high.item()]


def _in_order(levels: "pd.Series[str]") -> list[str]:
    present = in_natural_order(levels)
    return [name for name in RANKINGS if name in present] + [
        name for name in present if name not in RANKINGS
    ]
