"""Fit a mixture of latent classes by expectation-maximisation (Eqs. 12 to 17)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from swaylab_analysis.arrays import Floats, Integers, Mask
from swaylab_analysis.diffusion.histories import Counts, Histories, distinct_rows, tally
from swaylab_analysis.diffusion.models import Mixture, Model, posterior
from swaylab_analysis.diffusion.regression import Regression

_TRIAL_CYCLES = 3
_MAX_CYCLES = 300
_TOLERANCE = 1e-6
_FARTHEST_LEAP = 10.0
# With a larger standard error, in log-odds, it is the prior that keeps a coefficient finite.
_EXTREME_ERROR = 3.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """People's histories, counted by path. Those with the same counts share a profile."""

    histories: Histories
    counts: Counts
    """(profiles, paths)"""
    profile: Integers
    """Each person's."""

    @classmethod
    def of(cls, histories: Histories, used: Mask | None = None) -> "Evidence":
        """From the (cascades, people) entries that are `used`, or all."""
        used = np.ones(histories.paths.shape, bool) if used is None else used
        offsets = np.concatenate([[0], used.sum(axis=0).cumsum()])
        taken = histories.paths.T[used.T]
        shape = (used.shape[1], len(histories.outcomes))
        counts = csr_array((np.ones(len(taken), np.int64), taken, offsets), shape=shape)
        counts.sum_duplicates()
        first, profile = distinct_rows(counts)
        return cls(histories, counts[first], profile)

    def log_memberships(self, mixture: Mixture) -> Floats:
        """(profiles, classes): the log of each class's posterior chance."""
        joint = self.counts @ self.histories.log_likelihoods(mixture) + np.log(mixture.shares)
        return np.asarray(joint - posterior(joint)[1][:, None])


@dataclass(frozen=True, eq=False)
class Fit:
    mixture: Mixture
    log_likelihood: float
    """Eq. 14."""
    trace: list[float]
    """The same less the priors' penalty, after each cycle from the best start."""
    converged: bool
    extreme: Mask
    """For each class, whether it practically never or always adopts at some exposure."""


class Likelihood:
    """A model on some evidence. Parameters are the classes' log shares, then the coefficients."""

    def __init__(self, model: Model, evidence: Evidence) -> None:
        self.regression = Regression(model, evidence.histories.cells[0])
        row = self.regression.row_of_cell
        rows = len(self.regression.pressure)
        steps = _add_columns(evidence.histories.counts, np.concatenate([row, row + rows]))
        first, path = distinct_rows(steps)
        self.steps = steps[first].astype(np.float64)
        paths = _add_columns(evidence.counts, path)
        first, profile = distinct_rows(paths)
        self.paths = paths[first].astype(np.float64)
        self.people = np.bincount(profile[evidence.profile]).astype(np.float64)
        self.by_row = self.steps.T
        self.by_path = self.paths.T
        totals = np.asarray(self.by_row @ (self.by_path @ self.people))
        self.stayed, self.adopted = np.split(totals, 2)
        self.regression.hold_slope_unless_it_varies(self.stayed + self.adopted)

    def fit(self, classes: int, starts: int, rng: np.random.Generator) -> Fit:
        """The best fit found with this many classes."""
        return next(islice(self.fits(starts, rng), classes - 1, None))

    def fits(self, starts: int, rng: np.random.Generator) -> Iterator[Fit]:
        """With one class, two, and so on. Each start gets a few cycles, and the best the rest.

        Every other start adds a small class to the fit before, since a rare class is seldom found
        by scattering all of them.
        """
        rate = (self.adopted.sum() + 0.5) / (self.adopted.sum() + self.stayed.sum() + 1)
        flat = np.zeros(self.regression.shared.shape[1])
        best, fit = self._best_of([np.concatenate([[0, logit(rate), 0], flat])])
        pooled = self._split(best)[0]
        while True:
            yield fit
            last, shared = self._split(best)
            points = [self._scatter(pooled, last.shape[1] + 1, rng) for _ in range(starts)]
            for point in points[::2]:
                point[:, :-1] = last
                point[0, -1] = rng.uniform(-6, -1)
            best, fit = self._best_of([np.append(point, shared) for point in points])

    def _best_of(self, points: list[Floats]) -> tuple[Floats, Fit]:
        trials = [(list(islice(climb, _TRIAL_CYCLES)), climb) for climb in map(self.climb, points)]
        steps, climb = max(trials, key=lambda trial: trial[0][-1][0])
        steps += islice(climb, _MAX_CYCLES)
        classes, shared = self._split(steps[-1][1])
        best = np.append(classes[:, np.argsort(-classes[0], kind="stable")], shared)
        shares, coefficients = self._unpack(best)
        log_likelihood, _, chances, counts = self._expect(shares, coefficients)
        information = self.regression.derivatives(coefficients, chances, counts)[1]
        errors = self.regression.split(np.sqrt(np.diag(np.linalg.inv(information))))[0]
        errors[1] *= self.regression.pressure.any()
        return best, Fit(
            mixture=self.regression.mixture(shares, coefficients),
            log_likelihood=log_likelihood,
            trace=[value for value, _ in steps],
            converged=next(climb, None) is None,
            extreme=errors.max(axis=0) > _EXTREME_ERROR,
        )

    def climb(self, parameters: Floats) -> Iterator[tuple[float, Floats]]:
        """Each cycle's penalised log-likelihood and parameters, until they stop improving.

        Plain EM crawls when classes overlap. A cycle makes two steps and then leaps along their
        curve (Varadhan and Roland's SQUAREM), but keeps the leap only if it is no worse.
        """
        last = -np.inf
        reach = 4.0
        while True:
            value, first = self.step(parameters)
            yield value, parameters
            if value - last <= _TOLERANCE * (1 + abs(value)):
                return
            last = value
            middle, second = self.step(first)
            change = first - parameters
            bend = second - 2 * first + parameters
            length = np.clip(np.linalg.norm(change) / (np.linalg.norm(bend) + 1e-300), 1, reach)
            leap = np.clip(2 * length * change + length**2 * bend, -_FARTHEST_LEAP, _FARTHEST_LEAP)
            landed, third = self.step(parameters + leap)
            parameters, reach = (third, 2 * reach) if landed >= middle else (second, 1 + length / 4)

    def step(self, parameters: Floats) -> tuple[float, Floats]:
        """The penalised log-likelihood here, and the parameters after one step of EM."""
        shares, coefficients = self._unpack(parameters)
        log_likelihood, members, chances, counts = self._expect(shares, coefficients)
        log_shares = np.log(np.maximum(members / self.people.sum(), 1e-300))
        improved = self.regression.improve(coefficients, chances, counts)
        value = log_likelihood - self.regression.penalty(coefficients)
        return value, np.concatenate([log_shares, improved])

    def _expect(self, shares: Floats, coefficients: Floats) -> tuple[float, Floats, Floats, Floats]:
        """The log-likelihood, and each class's people, log chances and steps by row."""
        chances = self.regression.log_chances(coefficients)
        membership, total = posterior(self.paths @ (self.steps @ chances) + np.log(shares))
        counts = self.by_row @ (self.by_path @ (membership * self.people[:, None]))
        return float(self.people @ total), self.people @ membership, chances, np.asarray(counts)

    def _scatter(self, pooled: Floats, classes: int, rng: np.random.Generator) -> Floats:
        pressure = self.regression.pressure
        typical = (self.adopted @ pressure + 1) / (self.adopted.sum() + 1)
        slope_spread = pressure.any() * (abs(pooled[2, 0]) + 0.5 / typical) / 2
        spread = np.array([[0.7], [2], [slope_spread]])
        return np.asarray(pooled + spread * rng.standard_normal((3, classes)))

    def _split(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The (3, classes) log shares, intercepts and slopes, and what the classes share."""
        own = len(parameters) - self.regression.shared.shape[1]
        return parameters[:own].reshape(3, -1), parameters[own:]

    def _unpack(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The shares and the regression's coefficients."""
        shares = np.exp(self._split(parameters)[0][0])
        return shares / shares.sum(), parameters[len(shares) :]


def _add_columns(counts: Counts, target: Integers) -> Counts:
    """Sum the columns that have the same target."""
    return counts @ tally(np.arange(len(target)), target, (len(target), target.max() + 1))
