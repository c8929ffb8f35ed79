"""Run models over the rounds and score them against what was reported."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, Mask
from swaylab_analysis.influence.forecasting.history import Memory
from swaylab_analysis.influence.forecasting.losses import kl_divergence, mean_squared_error
from swaylab_analysis.influence.forecasting.models import Model
from swaylab_analysis.influence.teams import Teams


class Horizon(StrEnum):
    """How far a model has to see."""

    SINGLE = "single"
    """From the reports of the round before."""
    MULTI = "multi"
    """From the room's first complete matrix, feeding the model's own forecasts back."""

    @property
    def label(self) -> str:
        return "One round ahead" if self is Horizon.SINGLE else "From the first reports onwards"


def forecast(teams: Teams, model: Model, horizon: Horizon, seed: int = 0) -> Floats:
    """Forecasts of shape (rooms, rounds, raters, targets); NaN where there is nothing to go on.

    A round's reports are looked at only after its forecast is made.
    """
    forecasts = np.full_like(teams.matrices, np.nan)
    memory = Memory(teams, seed)
    for index in range(len(teams.rounds)):
        ready = memory.ready
        forecasts[ready, index] = model.forecast(memory.history(index))
        latest = teams.complete_matrices[:, index].copy()
        if horizon is Horizon.MULTI:
            latest[ready] = forecasts[ready, index]
        memory.remember(latest)
    return forecasts


def score(
    teams: Teams, models: Sequence[Model], seed: int, horizons: Iterable[Horizon] = Horizon
) -> Iterator[pd.DataFrame]:
    """For each model and horizon, the errors in every round that can be scored."""
    for horizon in horizons:
        scored = _scorable(teams, horizon)
        rounds = teams.frame(scored, ())
        reported = teams.matrices[scored]
        for model in models:
            forecasts = _arrangements(model, forecast(teams, model, horizon, seed)[scored])
            yield rounds.assign(
                model=model.name,
                horizon=horizon.value,
                mse=mean_squared_error(reported, forecasts).mean(axis=0),
                kl=kl_divergence(reported, forecasts).mean(axis=0),
            )


def _scorable(teams: Teams, horizon: Horizon) -> Mask:
    """The same rounds for every model, so that errors can be compared."""
    if horizon is Horizon.SINGLE:
        return teams.transitions
    return np.asarray(teams.complete & (teams.complete.cumsum(axis=1) > 1))


def _arrangements(model: Model, forecasts: Floats) -> Floats:
    """Chance is scored with each share on each target in turn, so seat numbers can't matter."""
    turns = forecasts.shape[-1] if model.arbitrary else 1
    return np.stack([np.roll(forecasts, turn, axis=-1) for turn in range(turns)])
