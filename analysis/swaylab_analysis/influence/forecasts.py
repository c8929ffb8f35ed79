"""Run models over the rounds and score them against what was reported."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, Mask, divide
from swaylab_analysis.influence.losses import kl_divergence, mean_squared_error
from swaylab_analysis.influence.models import History, Model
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
    memory = _Memory(len(teams.rooms), teams.size)
    expertise = np.nan_to_num(teams.expertise)
    for index, round_ in enumerate(teams.rounds):
        ready = ~np.isnan(memory.previous[:, 0, 0])
        # A stream for each round keeps earlier draws the same when rounds are added.
        rng = np.random.default_rng([seed, teams.size, int(round_)])
        forecasts[ready, index] = model.forecast(memory.history(ready, expertise[:, index], rng))
        latest = np.where(teams.complete[:, index, None, None], teams.matrices[:, index], np.nan)
        if horizon is Horizon.MULTI:
            latest[ready] = forecasts[ready, index]
        memory.remember(latest)
    return forecasts


def score(teams: Teams, models: Sequence[Model], seed: int) -> Iterator[pd.DataFrame]:
    """For each model and horizon, the errors in every round that can be scored."""
    for horizon in Horizon:
        scored = _scorable(teams.complete, horizon)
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


def _scorable(complete: Mask, horizon: Horizon) -> Mask:
    """The same rounds for every model, so that errors can be compared."""
    basis = complete if horizon is Horizon.SINGLE else np.logical_or.accumulate(complete, axis=1)
    scorable = np.zeros_like(complete)
    scorable[:, 1:] = complete[:, 1:] & basis[:, :-1]
    return scorable


def _arrangements(model: Model, forecasts: Floats) -> Floats:
    """Chance is scored with each share on each target in turn, so seat numbers can't matter."""
    turns = forecasts.shape[-1] if model.arbitrary else 1
    return np.stack([np.roll(forecasts, turn, axis=-1) for turn in range(turns)])


class _Memory:
    """The last, first and mean of the matrices that each room has shown a model."""

    def __init__(self, rooms: int, size: int) -> None:
        self.previous: Floats = np.full((rooms, size, size), np.nan)
        self.first = self.previous
        self.total: Floats = np.zeros((rooms, size, size))
        self.seen: Floats = np.zeros((rooms, size, size))

    def remember(self, matrices: Floats) -> None:
        self.previous = matrices
        self.first = np.where(self.seen > 0, self.first, matrices)
        self.total += np.nan_to_num(matrices)
        self.seen += ~np.isnan(matrices)

    def history(self, rooms: Mask, expertise: Floats, rng: np.random.Generator) -> History:
        mean = divide(self.total[rooms], self.seen[rooms])
        return History(self.previous[rooms], self.first[rooms], mean, expertise[rooms], rng)
