"""How far a forecast is from the reported matrix. Both have the shape (..., raters, targets)."""

import numpy as np

from swaylab_analysis.arrays import Floats

KL_SMOOTHING = 0.01


def mean_squared_error(reported: Floats, forecast: Floats) -> Floats:
    """The mean over all n² entries: the scale of the paper's tables, and Eq. 15 divided by n."""
    return np.asarray(np.square(reported - forecast).mean(axis=(-2, -1)))


def kl_divergence(reported: Floats, forecast: Floats) -> Floats:
    """Eq. 16 in nats, after smoothing: one forecast of zero chips would make it infinite."""
    truth = _smoothed(reported)
    guess = _smoothed(forecast)
    return np.asarray((truth * np.log(truth / guess)).sum(axis=-1).mean(axis=-1).clip(min=0.0))


def _smoothed(matrices: Floats) -> Floats:
    raised = matrices + KL_SMOOTHING
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))
