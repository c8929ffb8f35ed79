"""`best`: raters move part of the way to a goal, and their habits set how far.

    forecast = previous + rate · (goal − previous)

The goal is an even split plus a weighted sum of `PULLS`. The rate is a logistic function of
`TRAITS`. Inner cross-validation decides how many of the traits are used.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit

from swaylab_analysis.arrays import Floats
from swaylab_analysis.influence import measures
from swaylab_analysis.influence.forecasting.history import History
from swaylab_analysis.influence.forecasting.simplex import centred, project
from swaylab_analysis.influence.forecasting.training import Design, Fit, Training, entries, tune

PULLS = ("own_mean", "expertise", "teammates_view", "self")
TRAITS = ("base", "log_rounds", "repeats", "even", "distance")
# Time alone; with the two habits; and with how extreme the last report was.
TRAIT_COUNTS = (2, 4, 5)
# A weight of 1 costs as much as one entry that is 10 chips off. This steadies small studies.
RIDGE = 0.1
_PULLS, _TRAITS = slice(1, 1 + len(PULLS)), slice(1 + len(PULLS), None)


def fit_habits(training: Training) -> Fit:
    """Least squares on single-round forecasts."""
    _, weights = tune(training.designs(_encode), TRAIT_COUNTS, _fit, _predict)
    names = [*(f"goal_{pull}" for pull in PULLS), *(f"rate_{trait}" for trait in TRAITS)]
    return Fit(partial(_forecast, weights), dict(zip(names, weights.tolist(), strict=True)))


def _forecast(weights: Floats, history: History) -> Floats:
    return _predict(weights, _encode(history))


def _encode(history: History) -> Floats:
    """The previous matrix, the pulls and the traits."""
    previous = history.previous
    pulls = [
        history.mean,
        measures.normalized_expertise(history.expertise)[:, None, :],
        (previous.sum(axis=1, keepdims=True) - previous) / (history.size - 1),
        np.eye(history.size),
    ]
    traits = [
        np.ones(1),
        np.log(history.seen)[:, None],
        history.repeats,
        measures.is_even(previous),
        np.sqrt(measures.distance_from_uniform(previous)),
    ]
    columns = [previous, *map(centred, pulls), *(trait[..., None] for trait in traits)]
    return np.stack(np.broadcast_arrays(*columns), axis=-1)


def _predict(weights: Floats, inputs: Floats) -> Floats:
    rate, gap = _rate_and_gap(weights, inputs, 1 / inputs.shape[-2])
    return project(inputs[..., 0] + rate * gap)


def _rate_and_gap(weights: Floats, inputs: Floats, even: Floats | float) -> tuple[Floats, Floats]:
    for_goal, for_rate = np.split(weights, [len(PULLS)])
    goal = even + inputs[..., _PULLS] @ for_goal
    return expit(inputs[..., _TRAITS] @ for_rate), goal - inputs[..., 0]


def _fit(designs: Sequence[Design], traits: int) -> Floats:
    inputs, reported, even = entries(designs)
    inputs = inputs[:, : _TRAITS.start + traits]
    ridge = RIDGE * np.eye(len(PULLS) + traits)

    def residuals(weights: Floats) -> Floats:
        rate, gap = _rate_and_gap(weights, inputs, even)
        return np.concatenate([inputs[:, 0] + rate * gap - reported, ridge @ weights])

    def jacobian(weights: Floats) -> Floats:
        rate, gap = (part[:, None] for part in _rate_and_gap(weights, inputs, even))
        slopes = [rate * inputs[:, _PULLS], rate * (1 - rate) * gap * inputs[:, _TRAITS]]
        return np.vstack([np.hstack(slopes), ridge])

    weights = least_squares(residuals, np.zeros(len(ridge)), jacobian, method="lm").x
    return np.pad(weights, (0, len(TRAITS) - traits))
