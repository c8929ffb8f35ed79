"""`linear` (Eq. 6) and `softmax` (Eq. 7), solved in cvxpy.

Both give the same forecasts however seats are numbered. With centred rows, that makes each weight
matrix a multiple of the identity, so a column has one weight and teams of any size share it. Rows
of Eq. 6 then sum to 1 by construction. The objective is the mean loss over entries plus λ times the
ℓ1 norm of all weights but the first, which is the bias.
"""

from collections.abc import Callable, Sequence
from functools import partial

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.wraps import psd_wrap
from cvxpy.atoms.norm1 import norm1
from cvxpy.atoms.quad_form import quad_form
from scipy.special import log_softmax, softmax

from swaylab_analysis.arrays import Floats
from swaylab_analysis.influence.forecasting.features import Encoder
from swaylab_analysis.influence.forecasting.history import History
from swaylab_analysis.influence.forecasting.losses import kl_divergence, mean_squared_error
from swaylab_analysis.influence.forecasting.simplex import project
from swaylab_analysis.influence.forecasting.training import Design, Fit, Training, entries, tune

PENALTIES = (1e-2, 3e-3, 1e-3, 1e-4)
_TOLERANCE = 1e-8
_CUTS_PER_PASS = 50
_NEWTON_STEPS = 30
# Makes the solution unique when columns coincide, as previous, first and mean do in round 2.
_DAMPING = 1e-7


def fit_linear(training: Training) -> Fit:
    """Eq. 6, with λ chosen by the inner folds' MSE."""
    return _fit(training, solve_linear, _predict_linear, mean_squared_error)


def fit_softmax(training: Training) -> Fit:
    """Eq. 7, with λ chosen by the inner folds' KL divergence."""
    return _fit(training, solve_softmax, _predict_softmax, kl_divergence)


def solve_linear(designs: Sequence[Design], penalty: float) -> Floats:
    """The weights that minimise Eq. 6 with no negative fitted share.

    The loss is compressed to one row for each weight, and only the constraints that a solution
    violates are added. The optimum is the same, and the solver's work does not grow with the data.
    """
    inputs, reported, even = entries(designs)
    curvature = 2 * inputs.T @ inputs
    slope = 2 * inputs.T @ (even - reported)
    cuts = np.zeros(len(inputs), dtype=bool)
    while True:
        floor = (inputs[cuts], -even[cuts]) if cuts.any() else None
        weights = _lasso(curvature / len(inputs), slope / len(inputs), penalty, floor)
        shares = np.where(cuts, 0.0, even + inputs @ weights)
        violated = np.flatnonzero(shares < -_TOLERANCE)
        if not violated.size:
            return weights
        cuts[violated[np.argsort(shares[violated])[:_CUTS_PER_PASS]]] = True


def solve_softmax(designs: Sequence[Design], penalty: float) -> Floats:
    """The weights that minimise Eq. 7, by proximal Newton steps.

    Each step is a small quadratic programme. The direct form needs a cone for every entry.
    """
    count = sum(design.reported.size for design in designs)

    def objective(weights: Floats) -> float:
        fit = sum((d.reported * log_softmax(d.inputs @ weights, axis=-1)).sum() for d in designs)
        return float(penalty * np.abs(weights[1:]).sum() - fit / count)

    weights: Floats = np.zeros(designs[0].inputs.shape[-1])
    for _ in range(_NEWTON_STEPS):
        curvature, slope = (part / count for part in _cross_entropy_derivatives(designs, weights))
        step = _lasso(curvature, slope - curvature @ weights, penalty) - weights
        before = objective(weights)
        while (gain := before - objective(weights + step)) < -_TOLERANCE:
            step = step / 2
        weights = weights + step
        # Convergence is quadratic, so the next gain would be far smaller still.
        if gain < 100 * _TOLERANCE:
            break
    return weights


def _cross_entropy_derivatives(designs: Sequence[Design], weights: Floats) -> tuple[Floats, Floats]:
    curvature = np.zeros((len(weights), len(weights)))
    slope = np.zeros(len(weights))
    for design in designs:
        shares = _predict_softmax(weights, design.inputs)
        spread = (design.inputs - shares[..., None, :] @ design.inputs).reshape(-1, len(weights))
        curvature += spread.T @ (shares.reshape(-1, 1) * spread)
        slope += (shares - design.reported).ravel() @ spread
    return curvature, slope


def _lasso(
    curvature: Floats, slope: Floats, penalty: float, floor: tuple[Floats, Floats] | None = None
) -> Floats:
    """Minimise ½ wᵀ·curvature·w + slopeᵀw + penalty·‖w[1:]‖₁, with floor[0] @ w ≥ floor[1]."""
    weights = cp.Variable(len(slope))
    damped = psd_wrap(curvature / 2 + _DAMPING * np.eye(len(slope)))
    objective = quad_form(weights, damped) + slope @ weights + penalty * norm1(weights[1:])
    constraints = [] if floor is None else [cp.Constant(floor[0]) @ weights >= floor[1]]
    problem = cp.Problem(cp.Minimize(objective), constraints)
    problem.solve(solver=cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-10)  # type: ignore[no-untyped-call]
    return np.asarray(weights.value, dtype=np.float64)


def _predict_linear(weights: Floats, inputs: Floats) -> Floats:
    return project(1 / inputs.shape[-2] + inputs @ weights)


def _predict_softmax(weights: Floats, inputs: Floats) -> Floats:
    return np.asarray(softmax(inputs @ weights, axis=-1))


def _fit(
    training: Training,
    solve: Callable[[Sequence[Design], float], Floats],
    predict: Callable[[Floats, Floats], Floats],
    loss: Callable[[Floats, Floats], Floats],
) -> Fit:
    """A feature's parameter is the ℓ1 norm of its weights, as in the paper's Table 3."""
    encoder = Encoder.fit(training)
    penalty, weights = tune(
        training.designs(encoder), PENALTIES, solve, lambda _, *given: predict(*given), loss
    )
    sources = np.array(encoder.sources)
    norms = {name: float(np.abs(weights[sources == name]).sum()) for name in encoder.features}
    forecast = partial(_forecast, encoder, partial(predict, weights))
    return Fit(forecast, {**norms, "lambda": penalty}, training.features)


def _forecast(encoder: Encoder, predict: Callable[[Floats], Floats], history: History) -> Floats:
    return predict(encoder(history))
