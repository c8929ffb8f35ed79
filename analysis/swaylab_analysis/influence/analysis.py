"""The whole analysis: a checked dataset in, tables out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from swaylab.errors import UserError
from swaylab_analysis.influence import comparison, descriptives, forecasts, tidy
from swaylab_analysis.influence.dataset import Dataset
from swaylab_analysis.influence.models import MODELS
from swaylab_analysis.influence.omissions import Omission, combine
from swaylab_analysis.influence.teams import batch_teams, natural_rank
from swaylab_analysis.provenance import Provenance


@dataclass(frozen=True, eq=False)
class InfluenceResult:
    """Each table is also the CSV file of the same name. What can't be computed is NaN."""

    provenance: Provenance
    seed: int
    forecast_errors: pd.DataFrame
    """model, horizon, mse, kl, mse_low, mse_high, kl_low, kl_high, forecasts, rooms"""
    model_comparisons: pd.DataFrame
    """model, against, horizon, mse_ratio, low, high"""
    errors_by_round: pd.DataFrame
    """model, horizon, round, mse, kl, forecasts"""
    forecast_scores: pd.DataFrame
    """room, round, model, horizon, mse, kl"""
    descriptives: pd.DataFrame
    """statistic, estimate, low, high, observations, rooms"""
    team_summary: pd.DataFrame
    """room, members, rounds, complete_rounds, reports, answers, correct"""
    member_measures: pd.DataFrame
    """room, round, seat, expertise, confidence, local_persuasiveness, global_persuasiveness,
    distance_from_uniform, influence_received, messages"""
    influence_shares: pd.DataFrame
    """room, round, rater, target, share"""
    left_out: pd.DataFrame
    """what, room, round, seat, reason"""


def analyze(dataset: Dataset, *, seed: int = 0) -> InfluenceResult:
    """Measure every member and score every model. The seed drives `random` and the intervals."""
    if seed < 0:
        raise UserError(f"The seed must be 0 or more, not {seed}.")
    batches, odd_rooms = batch_teams(dataset)
    scores = _by_room(part for teams in batches for part in forecasts.score(teams, MODELS, seed))
    members = _by_room(map(tidy.member_measures, batches))
    if dataset.messages is None:
        members["messages"] = float("nan")
    left_out = [dataset.left_out, odd_rooms, *_unused_rows(dataset, members, odd_rooms)]
    for teams in batches:
        left_out += tidy.missing_reports(teams, dataset.provenance.running_rooms)
    names = [model.name for model in MODELS]
    return InfluenceResult(
        provenance=dataset.provenance,
        seed=seed,
        forecast_errors=comparison.forecast_errors(scores, names, seed),
        model_comparisons=comparison.model_comparisons(scores, names, seed),
        errors_by_round=comparison.errors_by_round(scores),
        forecast_scores=scores,
        descriptives=descriptives.describe(batches, seed),
        team_summary=_by_room(map(tidy.team_summary, batches)),
        member_measures=members,
        influence_shares=_by_room(map(tidy.influence_shares, batches)),
        left_out=combine(left_out),
    )


def _by_room(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(parts, ignore_index=True)
    return table.sort_values("room", key=natural_rank, kind="stable", ignore_index=True)


def _unused_rows(
    dataset: Dataset, members: pd.DataFrame, odd_rooms: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    """Answers and messages that enter no measure, unless their whole room is already listed."""
    answers = dataset.answers[~dataset.answers.room.isin(odd_rooms.room)]
    yield Omission.BLANK_ANSWER.of(answers[answers.correct.isna()])
    if dataset.messages is not None:
        key = ["room", "round", "seat"]
        messages = dataset.messages[~dataset.messages.room.isin(odd_rooms.room)]
        known = pd.MultiIndex.from_frame(messages[key]).isin(pd.MultiIndex.from_frame(members[key]))
        yield Omission.STRAY_MESSAGE.of(messages[~known])
