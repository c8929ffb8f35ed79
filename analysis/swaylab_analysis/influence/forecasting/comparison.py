"""Pool the errors of single forecasts, and compare the models."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats
from swaylab_analysis.influence.forecasting.forecasts import Horizon
from swaylab_analysis.resampling import ratio_of_sums

# Named before any data are seen: the best of many models would look better than it is.
FOCAL_MODEL = "drp"
# Errors this small are rounding left by an exact forecast; their ratios would be noise.
EXACT = 1e-20


def forecast_errors(scores: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    """A row for each model and horizon: the mean errors over all forecasts, with intervals."""
    return pd.concat([_errors(scores, horizon, models) for horizon in Horizon]).reset_index(
        drop=True
    )


def model_comparisons(scores: pd.DataFrame, models: Sequence[str]) -> pd.DataFrame:
    """The focal model's MSE as a multiple of each other model's, on the same forecasts."""
    return pd.concat([_ratios(scores, horizon, models) for horizon in Horizon]).reset_index(
        drop=True
    )


def errors_by_round(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean errors for each model, horizon and round."""
    groups = scores.groupby(["horizon", "model", "round"], as_index=False)
    table = groups.agg(mse=("mse", "mean"), kl=("kl", "mean"), forecasts=("mse", "size"))
    return table[["model", "horizon", "round", "mse", "kl", "forecasts"]]


def _errors(scores: pd.DataFrame, horizon: Horizon, models: Sequence[str]) -> pd.DataFrame:
    counts = _by_room(scores, horizon, models, "mse", "count").fillna(0).to_numpy(dtype=float)
    totals, focal = _beside_focal(scores, horizon, models)
    ratio = ratio_of_sums(totals, focal).on_log_scale()
    mse, kl = (
        ratio_of_sums(
            _by_room(scores, horizon, models, loss).to_numpy(dtype=float), counts
        ).on_log_scale()
        for loss in ("mse", "kl")
    )
    return pd.DataFrame(
        {
            "model": models,
            "horizon": horizon.value,
            "mse": mse.estimate,
            "kl": kl.estimate,
            "mse_low": mse.low,
            "mse_high": mse.high,
            "kl_low": kl.low,
            "kl_high": kl.high,
            "drp_ratio": ratio.estimate,
            "drp_ratio_low": ratio.low,
            "drp_ratio_high": ratio.high,
            "forecasts": counts.sum(axis=0).astype(int),
            "rooms": (counts > 0).sum(axis=0),
        }
    )


def _ratios(scores: pd.DataFrame, horizon: Horizon, models: Sequence[str]) -> pd.DataFrame:
    totals, focal = _beside_focal(scores, horizon, models)
    ratio = ratio_of_sums(focal, totals).on_log_scale()
    table = pd.DataFrame(
        {
            "model": FOCAL_MODEL,
            "against": models,
            "horizon": horizon.value,
            "mse_ratio": ratio.estimate,
            "low": ratio.low,
            "high": ratio.high,
        }
    )
    return table[table.against != FOCAL_MODEL]


def _beside_focal(
    scores: pd.DataFrame, horizon: Horizon, models: Sequence[str]
) -> tuple[Floats, Floats]:
    """Each room's total MSE under each model, and under the focal model in the same shape."""
    totals = _by_room(scores, horizon, models, "mse").to_numpy(dtype=float)
    totals = np.where(totals < EXACT, 0.0, totals)
    return totals, np.broadcast_to(totals[:, [models.index(FOCAL_MODEL)]], totals.shape)


def _by_room(
    scores: pd.DataFrame, horizon: Horizon, models: Sequence[str], loss: str, how: str = "sum"
) -> pd.DataFrame:
    """Rooms down, models across."""
    groups = scores[scores.horizon == horizon.value].groupby(["room", "model"])
    return groups[loss].agg(how).unstack().reindex(columns=list(models))
