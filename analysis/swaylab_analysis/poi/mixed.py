"""Logistic regression with correlated random effects for one grouping factor.

The likelihood is Laplace's approximation, as in lme4's glmer with nAGQ = 1. A group's random
effects are `loadings @ modes` with standard normal modes, so a variance of zero is an ordinary
point of the parameter space and needs no bound.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linprog, minimize
from scipy.special import expit

from swaylab_analysis.arrays import Floats, Integers

# A combination of random effects with a smaller standard deviation, in logits, counts as absent.
SINGULAR_BELOW = 1e-3
_FLAT_GRADIENT = 1e-3
_DIFFERENCE_STEP = 1e-4
_MODE_STEPS = 100


@dataclass(frozen=True, eq=False)
class MixedFit:
    """Fixed effects in the order of the design's columns, and the random effects' covariance."""

    estimates: Floats
    std_errors: Floats
    covariance: Floats
    log_likelihood: float
    singular: bool
    converged: bool


def fit_mixed(outcome: Floats, fixed: Floats, random: Floats, groups: Integers) -> MixedFit:
    """Maximise the likelihood of 0/1 outcomes, given (rows, terms) designs of full rank.

    With no columns in `random` this is a plain logistic regression. Check `separated` first.
    """
    to_fixed = _whitener(fixed)
    to_random = _whitener(random)
    model = _Laplace(outcome, fixed @ to_fixed, random @ to_random, groups)
    best = minimize(model.loss, model.start(), jac=True, method="BFGS", options={"gtol": 1e-6})
    effects, loadings = model.unpack(best.x)
    variance = to_fixed @ _effects_variance(model, best.x) @ to_fixed.T
    spread = to_random @ loadings
    positive = np.diag(variance) > 0
    return MixedFit(
        estimates=to_fixed @ effects,
        std_errors=np.sqrt(np.where(positive, np.diag(variance), np.nan)),
        covariance=spread @ spread.T,
        log_likelihood=-float(best.fun),
        singular=bool((np.linalg.svd(loadings, compute_uv=False) < SINGULAR_BELOW).any()),
        converged=bool(np.abs(best.jac).max() < _FLAT_GRADIENT * len(outcome) ** 0.5)
        and bool(positive.all()),
    )


def separated(outcome: Floats, fixed: Floats) -> bool:
    """Whether some direction fits ever better without end, so that no finite estimate exists."""
    signed = np.unique(fixed * (2 * outcome - 1)[:, None], axis=0)
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return best.fun is not None and best.fun < -1e-7


def _whitener(design: Floats) -> Floats:
    """Makes the columns orthonormal. The model is the same, and the search is much shorter."""
    return np.linalg.inv(np.linalg.cholesky(design.T @ design / len(design))).T.astype(np.float64)


class _Laplace:
    """The negative log-likelihood and its exact gradient, over (groups, rows, terms) arrays."""

    def __init__(self, outcome: Floats, fixed: Floats, random: Floats, groups: Integers) -> None:
        rows = np.column_stack([np.ones(len(outcome)), outcome, fixed, random])
        padded, self.repeats = _distinct_groups(rows, groups)
        self.terms = fixed.shape[1]
        self.dimensions = random.shape[1]
        self.present = padded[..., 0]
        self.outcome = padded[..., 1]
        self.fixed, self.random = np.split(padded[..., 2:], [self.terms], axis=2)
        self.lower = np.tril_indices(self.dimensions)
        self.identity = np.eye(self.dimensions)
        self.modes = np.zeros((len(padded), self.dimensions))

    def start(self) -> Floats:
        return np.concatenate([np.zeros(self.terms), self.identity[self.lower]])

    def unpack(self, parameters: Floats) -> tuple[Floats, Floats]:
        loadings = np.zeros_like(self.identity)
        loadings[self.lower] = parameters[self.terms :]
        return parameters[: self.terms], loadings

    def loss(self, parameters: Floats) -> tuple[float, Floats]:
        effects, loadings = self.unpack(parameters)
        offset = self.fixed @ effects
        design = self.random @ loadings
        height = self._find_modes(offset, design)
        chance, weight, curvature = self._curvature(offset + _times(design, self.modes), design)
        value = self.repeats @ (height - np.linalg.slogdet(curvature)[1] / 2)

        # The determinant depends on the parameters directly, and also through the modes.
        solved = design @ np.linalg.inv(curvature)
        residual = self.present * (self.outcome - chance)
        bend = np.vecdot(solved, design) * weight * (chance - 0.5)
        shift = _times(solved.mT, bend)
        pull = residual + bend - weight * _times(design, shift)
        by_design = (
            pull[..., None] * self.modes[:, None]
            + residual[..., None] * shift[:, None]
            - weight[..., None] * solved
        )
        by_loadings = np.tensordot(self.repeats, self.random.mT @ by_design, 1)
        by_effects = self.repeats @ _times(self.fixed.mT, pull)
        return -float(value), -np.concatenate([by_effects, by_loadings[self.lower]])

    def _find_modes(self, offset: Floats, design: Floats) -> Floats:
        """Newton's method from the last modes. Returns each group's log density at its mode."""
        height = self._height(offset, design, self.modes)
        for _ in range(_MODE_STEPS):
            logit = offset + _times(design, self.modes)
            chance, _, curvature = self._curvature(logit, design)
            slope = _times(design.mT, self.present * (self.outcome - chance)) - self.modes
            step = np.linalg.solve(curvature, slope[..., None])[..., 0]
            size = np.abs(step).max(initial=0)
            reached = self._height(offset, design, self.modes + step)
            while (overshot := reached < height - 1e-9 * (1 + np.abs(height))).any():
                step[overshot] /= 2
                reached = self._height(offset, design, self.modes + step)
            self.modes = self.modes + step
            height = reached
            # Convergence is quadratic, so the error left is about the square of this.
            if size < 1e-6:
                break
        return height

    def _height(self, offset: Floats, design: Floats, modes: Floats) -> Floats:
        logit = offset + _times(design, modes)
        fit = np.vecdot(self.present, self.outcome * logit - np.logaddexp(0, logit))
        return np.asarray(fit - np.vecdot(modes, modes) / 2)

    def _curvature(self, logit: Floats, design: Floats) -> tuple[Floats, Floats, Floats]:
        chance = expit(logit)
        weight = self.present * chance * (1 - chance)
        return chance, weight, design.mT @ (weight[..., None] * design) + self.identity


def _distinct_groups(rows: Floats, groups: Integers) -> tuple[Floats, Floats]:
    """Groups with the same rows are fitted once, so the cost levels off as a study grows."""
    group = pd.factorize(groups)[0]
    place = pd.Series(group).groupby(group).cumcount().to_numpy()
    padded = np.zeros((group.max() + 1, place.max() + 1, rows.shape[1]))
    padded[group, place] = rows
    contents = np.array([block.tobytes() for block in padded], dtype=object)
    _, first, repeats = np.unique(contents, return_index=True, return_counts=True)
    return padded[first], repeats.astype(np.float64)


def _effects_variance(model: _Laplace, best: Floats) -> Floats:
    """From the curvature in all parameters, so the errors allow for the unknown covariance."""
    steps = _DIFFERENCE_STEP * np.eye(len(best))
    slopes = np.array([model.loss(best + step)[1] - model.loss(best - step)[1] for step in steps])
    information = (slopes + slopes.T) / (4 * _DIFFERENCE_STEP)
    # A singular fit can be flat in a direction of the loadings, which a plain inverse can't take.
    inverse = np.linalg.pinv(information, rcond=1e-9, hermitian=True)
    return inverse[: model.terms, : model.terms].astype(np.float64)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    """Each group's matrix times its vector."""
    return (matrices @ vectors[..., None])[..., 0]
