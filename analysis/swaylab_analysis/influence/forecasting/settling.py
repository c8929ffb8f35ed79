"""`best`: reports settle, so the last one says more about the next the longer a team has played.

Each share gets a score, a weighted sum of six `TERMS`. A link turns a rater's scores into shares,
and inner cross-validation chooses the link.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.influence import measures
from swaylab_analysis.influence.forecasting.history import History
from swaylab_analysis.influence.forecasting.simplex import centred, project
from swaylab_analysis.influence.forecasting.training import Design, Fit, Training, tune

TERMS = ("last_report", "last_report_early", "mean_report", "accuracy", "talk", "self")
LINKS = ("softmax", "identity")
# A report that is further off than this counts in proportion to its distance, not the square, so
# that a few raters who swing wildly do not set the weights for all.
OUTLIER = 0.2
# A weight of 1 costs as much as one share that is 10 chips off. This steadies small studies.
RIDGE = 0.01


def fit_settling(training: Training) -> Fit:
    """Robust least squares on single-round forecasts."""
    link, weights = tune(training.designs(_encode), LINKS, _fit, _predict)
    parameters = dict(zip((f"weight_{term}" for term in TERMS), weights.tolist(), strict=True))
    return Fit(
        partial(_forecast, link, weights), {**parameters, "softmax": float(link == "softmax")}
    )


def _forecast(link: str, weights: Floats, history: History) -> Floats:
    return _predict(link, weights, _encode(history))


def _encode(history: History) -> Floats:
    last = history.previous
    talk = divide(history.messages, history.messages.sum(axis=-1, keepdims=True), 0.0)
    terms = [
        last,
        last / history.seen[:, None, None],
        history.mean,
        measures.normalized_expertise(history.expertise)[:, None, :],
        talk[:, None, :],
        np.eye(history.size),
    ]
    return np.stack(np.broadcast_arrays(*map(centred, terms)), axis=-1)


def _predict(link: str, weights: Floats, inputs: Floats) -> Floats:
    return project(_linked(link, inputs @ weights))


def _linked(link: str, scores: Floats) -> Floats:
    """Both links have slope 1 at an even split, so weights mean the same at any team size."""
    size = scores.shape[-1]
    return np.asarray(softmax(size * scores, axis=-1) if link == "softmax" else 1 / size + scores)


def _fit(designs: Sequence[Design], link: str) -> Floats:
    reports = sum(design.reported[..., 0].size for design in designs)

    def objective(weights: Floats) -> tuple[float, Floats]:
        losses, slopes = zip(*(_loss(link, weights, design) for design in designs), strict=True)
        total = float(sum(losses) + RIDGE * weights @ weights)
        return total / reports, (sum(slopes) + 2 * RIDGE * weights) / reports

    return minimize(objective, np.zeros(len(TERMS)), jac=True, method="BFGS", tol=1e-9).x


def _loss(link: str, weights: Floats, design: Design) -> tuple[float, Floats]:
    """The pseudo-Huber loss of each report's distance from its forecast, and its gradient."""
    shares = _linked(link, design.inputs @ weights)
    errors = shares - design.reported
    stretch = np.sqrt(1 + np.square(errors / OUTLIER).sum(axis=-1, keepdims=True))
    slopes = 2 * errors / stretch
    if link == "softmax":
        slopes = shares.shape[-1] * shares * (slopes - (slopes * shares).sum(-1, keepdims=True))
    return 2 * OUTLIER**2 * (stretch - 1).sum(), np.tensordot(slopes, design.inputs, axes=3)
