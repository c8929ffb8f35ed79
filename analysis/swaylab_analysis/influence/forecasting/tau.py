"""Fit τ, the share of the old matrix that a round replaces in the cognitive models."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.influence.dynamics import COGNITIVE, PUBLISHED_TAU, Step
from swaylab_analysis.influence.forecasting.history import History
from swaylab_analysis.influence.forecasting.training import Examples, Fit, Training
from swaylab_analysis.resampling import ratio_of_sums


def fit_tau(step: Step, training: Training) -> Fit:
    """A step is linear in τ, so least squares has a closed form."""
    totals = _moments(step, training.examples).sum(axis=0)
    tau = float(divide(totals[0], totals[1], PUBLISHED_TAU).clip(0, 1))
    return Fit(partial(_forecast, step, tau), {"tau": tau})


def tau_estimates(examples: Sequence[Examples]) -> pd.DataFrame:
    """τ of each cognitive model on all rooms, with an interval."""
    moments = np.stack([_moments(step, examples) for step in COGNITIVE.values()], axis=-1)
    tau = ratio_of_sums(moments[:, 0], moments[:, 1])
    bounded = {"tau": tau.estimate, "low": tau.low, "high": tau.high}
    columns = {name: values.clip(0, 1) for name, values in bounded.items()}
    return pd.DataFrame({"model": list(COGNITIVE), **columns, "rooms": len(moments)})


def _forecast(step: Step, tau: float, history: History) -> Floats:
    return step(history.previous, history.expertise, tau)


def _moments(step: Step, examples: Sequence[Examples]) -> Floats:
    """For each room, Σ change · pull and Σ pull², where the pull is the step at τ = 1."""
    moments = [np.empty((0, 2))]
    for part in examples:
        previous = part.history.previous
        # Rounded, or τ would be a ratio of rounding errors in a team at its equilibrium.
        pull = (_forecast(step, 1.0, part.history) - previous).round(14)
        rooms = np.unique(part.rooms, return_inverse=True)[1]
        products = ((part.reported - previous) * pull, pull * pull)
        moments.append(np.column_stack([np.bincount(rooms, p.sum(axis=(1, 2))) for p in products]))
    return np.concatenate(moments)
