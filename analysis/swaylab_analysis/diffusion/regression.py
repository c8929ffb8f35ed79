"""EM's M-step: a logistic regression for each class, with the time term and weights in common."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from swaylab_analysis.arrays import Floats
from swaylab_analysis.diffusion.histories import distinct_rows
from swaylab_analysis.diffusion.models import Mixture, Model, Situation, log_chances

# Normal priors, in log-odds. They keep a class or a step in which nobody adopts finite.
CLASS_PRIOR_SD = 20.0
SHARED_PRIOR_SD = 2.0
_LONGEST_STEP = 5.0
_HALVINGS = 25


class Regression:
    """A model's design, with a row for each group of situations that it can't tell apart.

    Coefficients are each class's intercept, each class's slope, the baselines, then the weights.
    """

    def __init__(self, model: Model, cells: Situation) -> None:
        self.model = model
        self.periods = (int(np.max(cells.stratum)) + 1, int(cells.step.max()))
        period = np.ravel_multi_index((cells.stratum, cells.step - 1), self.periods) * model.timed
        pressure = model.pressure(cells.exposures, cells.previous)
        terms = model.terms(cells)
        features = np.column_stack([period, pressure, terms])
        levels = np.column_stack([pd.factorize(values)[0] for values in features.T])
        first, self.row_of_cell = distinct_rows(levels)
        self.period = period[first]
        self.pressure = pressure[first]
        is_period = self.period[:, None] == np.arange(np.prod(self.periods))
        self.shared = np.column_stack([is_period * model.timed, terms[first]])
        self.by_shared = csr_array(self.shared.T)

    def hold_slope_unless_it_varies(self, met: Floats) -> None:
        """Pressure that is the same for all in each step can't be told from time: no slope."""
        pairs = np.column_stack([self.period, self.pressure])[met > 0]
        if len(np.unique(pairs, axis=0)) == len(np.unique(pairs[:, 0])):
            self.pressure = np.zeros_like(self.pressure)

    def split(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The (2, classes) intercepts and slopes, and what the classes share."""
        own = len(coefficients) - self.shared.shape[1]
        return coefficients[:own].reshape(2, -1), coefficients[own:]

    def mixture(self, shares: Floats, coefficients: Floats) -> Mixture:
        (intercepts, slopes), shared = self.split(coefficients)
        baselines, weights = np.split(shared, [np.prod(self.periods)])
        baselines = baselines.reshape(*self.periods, 1)
        return Mixture(self.model, shares, intercepts, slopes, baselines, weights[:, None])

    def log_chances(self, coefficients: Floats) -> Floats:
        (intercepts, slopes), shared = self.split(coefficients)
        common = self.shared @ shared
        return log_chances(common[:, None] + intercepts + self.pressure[:, None] * slopes)

    def penalty(self, coefficients: Floats) -> float:
        return float(self._precision(coefficients) @ coefficients**2 / 2)

    def improve(self, coefficients: Floats, chances: Floats, counts: Floats) -> Floats:
        """A Newton step, shortened until it gains. `counts` are laid out as the log `chances`."""
        gradient, information = self.derivatives(coefficients, chances, counts)
        step = np.linalg.solve(information, gradient)
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        before = np.vdot(counts, chances) - self.penalty(coefficients)
        for _ in range(_HALVINGS):
            moved = coefficients + step
            if np.vdot(counts, self.log_chances(moved)) - self.penalty(moved) >= before:
                return moved
            step /= 2
        return coefficients

    def derivatives(
        self, coefficients: Floats, chances: Floats, counts: Floats
    ) -> tuple[Floats, Floats]:
        """The gradient and the information of the penalised log-likelihood."""
        rows = len(self.pressure)
        classes = counts.shape[1]
        chance = np.exp(chances[rows:])
        trials = counts[:rows] + counts[rows:]
        residual = counts[rows:] - trials * chance
        weight = trials * chance * (1 - chance)
        own_weight = np.hstack([weight, self.pressure[:, None] * weight])
        own = np.vstack([own_weight.sum(axis=0), self.pressure @ own_weight])

        information = np.diag(self._precision(coefficients))
        gradient = -information @ coefficients
        size = 2 * classes
        gradient[:size] += np.concatenate([residual.sum(axis=0), self.pressure @ residual])
        gradient[size:] += residual.sum(axis=1) @ self.shared
        same_class = np.tile(np.eye(classes), (2, 2))
        information[:size, :size] += same_class * np.repeat(own, classes, axis=0)
        information[size:, :size] = self.by_shared @ own_weight
        information[:size, size:] = information[size:, :size].T
        information[size:, size:] += self.by_shared @ (weight.sum(axis=1)[:, None] * self.shared)
        return gradient, information

    def _precision(self, coefficients: Floats) -> Floats:
        precision = np.full(len(coefficients), CLASS_PRIOR_SD**-2)
        precision[-self.shared.shape[1] :] = SHARED_PRIOR_SD**-2
        return precision
