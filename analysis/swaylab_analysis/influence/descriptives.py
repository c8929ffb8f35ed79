"""A few statistics that describe how teams shared out influence. None of them tests a cause."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.influence import measures
from swaylab_analysis.influence.teams import Teams
from swaylab_analysis.resampling import ratio_of_sums


def _expert_advantage(teams: Teams) -> Floats:
    """In each room's last complete round, from those who differ in accuracy.

    The most accurate member's local persuasiveness minus the mean of the others'. Members who tie
    for most accurate are averaged.
    """
    last = teams.complete & (teams.complete[:, ::-1].cumsum(axis=1)[:, ::-1] == 1)
    best = teams.expertise == teams.expertise.max(axis=-1, keepdims=True)
    received = measures.local_persuasiveness(teams.matrices)
    experts = divide((received * best).sum(axis=-1), best.sum(axis=-1))
    others = divide((received * ~best).sum(axis=-1), (~best).sum(axis=-1))
    return np.where(last, experts - others, np.nan)


def _self_weight(teams: Teams) -> Floats:
    return measures.confidence(teams.matrices)


def _excess_self_weight(teams: Teams) -> Floats:
    return _self_weight(teams) - 1 / teams.size


def _even_split(teams: Teams) -> Floats:
    return measures.is_even(teams.matrices)


def _unchanged(teams: Teams) -> Floats:
    return measures.is_unchanged(teams.matrices[:, :-1], teams.matrices[:, 1:])


# Each gives observations with rooms on the first axis, and NaN where there is none.
STATISTICS: dict[str, Callable[[Teams], Floats]] = {
    "expert_advantage": _expert_advantage,
    "self_weight": _self_weight,
    "excess_self_weight": _excess_self_weight,
    "even_split": _even_split,
    "unchanged": _unchanged,
}
_DIFFERENCES = ("expert_advantage", "excess_self_weight")


def describe(batches: Sequence[Teams]) -> pd.DataFrame:
    """A row for each statistic: its mean over all observations, with an interval."""
    return pd.DataFrame([_pooled(name, batches) for name in STATISTICS])


def _pooled(name: str, batches: Sequence[Teams]) -> dict[str, str | float]:
    by_room = np.concatenate([_totals_and_counts(STATISTICS[name](teams)) for teams in batches])
    by_room = by_room[by_room[:, 1] > 0]
    possible = (-1, 1) if name in _DIFFERENCES else (0, 1)
    mean = ratio_of_sums(by_room[:, :1], by_room[:, 1:], within=possible)
    return {
        "statistic": name,
        "estimate": mean.estimate.item(),
        "low": mean.low.item(),
        "high": mean.high.item(),
        "observations": int(by_room[:, 1].sum()),
        "rooms": len(by_room),
    }


def _totals_and_counts(observations: Floats) -> Floats:
    within_room = tuple(range(1, observations.ndim))
    totals = np.nansum(observations, axis=within_room)
    return np.column_stack([totals, np.isfinite(observations).sum(axis=within_room)])
