"""Whether people changed their vote on a post, by the ranking of replies that they were given."""

from typing import get_args

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from swaylab_analysis.catalog.imbalance import Ranking
from swaylab_analysis.imbalance.dataset import Dataset
from swaylab_analysis.imbalance.inference import RateTest, clustered_rate, compare_rates, difference
from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.resampling import Interval

RANKINGS = list(get_args(Ranking))
_COLUMNS = ["room", "voter", "post", "ranking", "condition", "camp", "first", "revote", "changed"]
_RATES = ["camp", "rate", "low", "high", "changed", "revotes", "first_votes", "participants"]
_CONTRASTS = ["ranking", "baseline", "difference", "low", "high", "p_value"]


def primary_test(dataset: Dataset) -> RateTest:
    """The report's test of whether changed votes differ between rankings, and nothing else."""
    return between_rankings(revotes(dataset))


def revotes(dataset: Dataset) -> pd.DataFrame:
    """A row for each first vote of somebody with a ranking. `changed` is NaN without a re-vote."""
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
    table = table.merge(dataset.voters.filter(["voter", "ranking", "condition"]).astype(str))
    table["changed"] = (table["first"] != table.revote).astype(float).where(table.revote.notna())
    return table.reindex(columns=_COLUMNS).sort_values(key, ignore_index=True)


def between_rankings(table: pd.DataFrame) -> RateTest:
    """`compare_rates` on the rows of `revotes`."""
    people = _per_participant(table)
    return compare_rates(people.changed, people.asked, pd.factorize(people.ranking)[0])


def change_rates(table: pd.DataFrame, by: str) -> pd.DataFrame:
    """For each ranking or condition: over both camps (`all`), and for each."""
    rows = []
    for level in _in_order(table[by].dropna()):
        arm = table[table[by] == level]
        for camp in "all", "up", "down":
            votes = arm if camp == "all" else arm[arm.camp == camp]
            people = _per_participant(votes)
            rate = _numbers(_rate(people)) if len(people) else [np.nan] * 3
            sizes = int(people.changed.sum()), int(people.asked.sum()), len(votes), len(people)
            rows.append((level, camp, *rate, *sizes))
    return pd.DataFrame(rows, columns=[by, *_RATES])


def contrasts(table: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Each ranking's rate minus the baseline's, with Holm's adjustment over those tested."""
    people = _per_participant(table)
    rankings = _in_order(people.ranking)
    rows = []
    if rankings and baseline not in rankings:
        baseline = rankings[0]
    for ranking in rankings:
        if ranking != baseline:
            arms = [people[people.ranking == name] for name in (ranking, baseline)]
            both = pd.concat(arms)
            test = compare_rates(both.changed, both.asked, both.ranking == ranking)
            rows.append((ranking, baseline, *_numbers(difference(*map(_rate, arms))), test.p_value))
    result = pd.DataFrame(rows, columns=_CONTRASTS).assign(p_holm=np.nan)
    if (tested := result.p_value.notna()).any():
        result.loc[tested, "p_holm"] = multipletests(result.p_value[tested], method="holm")[1]
    return result


def _per_participant(table: pd.DataFrame) -> pd.DataFrame:
    answered = table.dropna(subset="changed").groupby(["voter", "ranking"]).changed
    return answered.agg(changed="sum", asked="size").reset_index()


def _rate(people: pd.DataFrame) -> Interval:
    return clustered_rate(people.changed.to_numpy(float), people.asked.to_numpy(float))


def _numbers(rate: Interval) -> list[float]:
    return [rate.estimate.item(), rate.low.item(), rate.high.item()]


def _in_order(levels: "pd.Series[str]") -> list[str]:
    present = in_natural_order(levels)
    return [name for name in RANKINGS if name in present] + [
        name for name in present if name not in RANKINGS
    ]
