"""Train a model on one study, and forecast other teams with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from swaylab.errors import UserError
from swaylab_analysis.influence.chat.features import with_chat
from swaylab_analysis.influence.dataset import MAX_ROUND, Dataset
from swaylab_analysis.influence.forecasting.features import available_features
from swaylab_analysis.influence.forecasting.forecasts import Horizon, forecast
from swaylab_analysis.influence.forecasting.models import MODELS, Model
from swaylab_analysis.influence.forecasting.training import MIN_TRAINING_ROOMS, Training, collect
from swaylab_analysis.influence.teams import Teams, batch_teams
from swaylab_analysis.registry.influence import InfluenceOptions


@dataclass(frozen=True, eq=False)
class Forecaster:
    """A model that is ready to forecast teams of any size."""

    model: Model
    parameters: dict[str, float]
    features: tuple[str, ...]
    """Those that a convex or neural model was trained on."""
    options: InfluenceOptions

    def forecast(self, dataset: Dataset, horizon: str = "single", ahead: int = 1) -> pd.DataFrame:
        """The room, round, rater, target and share in every round that there is a basis for.

        That goes up to `ahead` rounds past a room's last, in which expertise stays as it was.
        """
        if horizon not in list(Horizon):
            raise UserError(f"The horizon must be single or multi, not {horizon!r}.")
        if not 0 <= ahead <= MAX_ROUND:
            raise UserError(f"Rounds ahead must be from 0 to {MAX_ROUND}, not {ahead}.")
        batches = _batches(dataset, self.options, self.features)
        _require(self.features, batches[0])
        tables = []
        for teams in (teams.extended(ahead) for teams in batches):
            shares = forecast(teams, self.model, Horizon(horizon), self.options.seed)
            made = np.isfinite(shares) & teams.played[..., None, None]
            tables.append(teams.frame(made, ["rater", "target"], share=shares))
        return pd.concat(tables, ignore_index=True)


def train(
    dataset: Dataset,
    model: str = "best",
    options: InfluenceOptions | None = None,
    features: Sequence[str] | None = None,
) -> Forecaster:
    """Fit a model to all of a dataset's rooms.

    The convex and neural models read `features`, by default all that the dataset gives.
    """
    options = options or InfluenceOptions()
    if model not in MODELS:
        raise UserError(f"There is no model {model!r}. Choose from {', '.join(MODELS)}.")
    learner = MODELS[model]
    if isinstance(learner, Model):
        return Forecaster(learner, {}, (), options)
    batches = _batches(dataset, options, features)
    features = available_features(batches[0]) if features is None else list(dict.fromkeys(features))
    if not features:
        raise UserError("A model needs at least one feature.")
    _require(features, batches[0])
    training = Training(collect(batches), features, options, lambda _: None)
    if training.rooms < MIN_TRAINING_ROOMS:
        raise UserError(
            f"Training takes {MIN_TRAINING_ROOMS} teams in which everybody reported in two rounds "
            f"running. These data have {training.rooms}."
        )
    fit = learner.fit(training)
    return Forecaster(learner.model(fit), dict(fit.parameters), tuple(fit.features), options)


def _batches(
    dataset: Dataset, options: InfluenceOptions, features: Sequence[str] | None
) -> list[Teams]:
    if features is not None and "embedding" not in features:
        options = options.model_copy(update={"embeddings": False})
    return with_chat(batch_teams(dataset)[0], dataset.messages, options, lambda _: None)[0]


def _require(features: Sequence[str], teams: Teams) -> None:
    available = available_features(teams)
    if lacking := [name for name in features if name not in available]:
        raise UserError(
            f"These data and options don't give the feature {', '.join(lacking)}. "
            f"Train on features from {', '.join(available)}."
        )
