"""Fit a mixture of latent classes by expectation-maximisation (Eqs. 12 to 17)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, logit

from swaylab_analysis.arrays import Floats, Integers, Mask
from swaylab_analysis.diffusion.histories import Counts, Histories, distinct_rows, tally
from swaylab_analysis.diffusion.models import Mixture, Model, posterior

# A class that never or always adopts has no finite estimate, so parameters stop here.
BOUND = 20.0
_TRIAL_CYCLES, _MAX_CYCLES = 4, 300
_TOLERANCE = 1e-7
_HALVINGS = 25


@dataclass(frozen=True, eq=False)
class Evidence:
    """People's steps, counted by cell. Those with the same counts share a profile."""

    histories: Histories
    counts: Counts
    """(profiles, 2 × cells)"""
    profile: Integers
    """Each person's."""

    @classmethod
    def of(cls, histories: Histories, used: Mask | None = None) -> "Evidence":
        """From the (cascades, people) entries that are `used`, or all."""
        used = np.ones(histories.paths.shape, bool) if used is None else used
        offsets = np.concatenate([[0], used.sum(axis=0).cumsum()])
        taken = histories.paths.T[used.T]
        shape = (used.shape[1], len(histories.outcomes))
        paths = csr_array((np.ones(len(taken), np.int64), taken, offsets), shape=shape)
        counts = paths @ histories.counts
        first, profile = distinct_rows(counts)
        return cls(histories, counts[first], profile)

    def log_memberships(self, mixture: Mixture) -> Floats:
        """(profiles, classes): the log of each class's posterior chance."""
        pressure = mixture.model.pressure(*self.histories.cells[:2])
        joint = self.counts @ mixture.log_chances(pressure) + np.log(mixture.shares)
        return np.asarray(joint - posterior(joint)[1][:, None])


@dataclass(frozen=True, eq=False)
class Fit:
    """`trace` is the log-likelihood (Eq. 14) after each cycle from the best start."""

    mixture: Mixture
    trace: list[float]
    converged: bool


class Likelihood:
    """A model on some evidence. Parameters are (3, classes): log share, intercept and slope."""

    def __init__(self, model: Model, evidence: Evidence) -> None:
        self.model = model
        pressure = model.pressure(*evidence.histories.cells[:2])
        self.pressure, level = np.unique(pressure, return_inverse=True)
        columns = np.concatenate([level, level + len(self.pressure)])
        merge = tally(np.arange(len(columns)), columns, (len(columns), 2 * len(self.pressure)))
        counts = evidence.counts @ merge
        first, which = distinct_rows(counts)
        self.people = np.bincount(which[evidence.profile]).astype(np.float64)
        self.counts = counts[first].astype(np.float64)
        self.by_cell = self.counts.T
        self.stayed, self.adopted = np.split(np.asarray(self.by_cell @ self.people), 2)
        # Where pressure never varies, its slope can't be told from the intercept and stays 0.
        self.sloped = np.count_nonzero(self.stayed + self.adopted) > 1

    def fit(self, classes: int, starts: int, rng: np.random.Generator) -> Fit:
        """The best fit found with this many classes."""
        return next(islice(self.fits(starts, rng), classes - 1, None))

    def fits(self, starts: int, rng: np.random.Generator) -> Iterator[Fit]:
        """With one class, two, and so on. Each start gets a few cycles, and the best the rest.

        Every other start adds a small class to the fit before, since a rare class is seldom found
        by scattering all of them.
        """
        rate = (self.adopted.sum() + 0.5) / (self.adopted.sum() + self.stayed.sum() + 1)
        pooled, fit = self._best_of([np.array([[0], [logit(rate)], [0]])])
        last = pooled
        while True:
            yield fit
            points = [self._scatter(pooled, last.shape[1] + 1, rng) for _ in range(starts)]
            for point in points[::2]:
                point[:, :-1], point[0, -1] = last, rng.uniform(-6, -1)
            last, fit = self._best_of(points)

    def _best_of(self, points: list[Floats]) -> tuple[Floats, Fit]:
        trials = [(list(islice(climb, _TRIAL_CYCLES)), climb) for climb in map(self.climb, points)]
        steps, climb = max(trials, key=lambda trial: trial[0][-1][0])
        steps += islice(climb, _MAX_CYCLES)
        best = steps[-1][1][:, np.argsort(-steps[-1][1][0], kind="stable")]
        trace = [value for value, _ in steps]
        return best, Fit(self._mixture(best), trace, next(climb, None) is None)

    def climb(self, parameters: Floats) -> Iterator[tuple[float, Floats]]:
        """Each cycle's log-likelihood and parameters, until they stop improving.

        Plain EM crawls when classes overlap. A cycle makes two steps and then leaps along their
        curve (Varadhan and Roland's SQUAREM), but keeps the leap only if it is no worse.
        """
        last, reach = -np.inf, 4.0
        while True:
            value, first = self.step(parameters)
            yield value, parameters
            if value - last <= _TOLERANCE * (1 + abs(value)):
                return
            last, (middle, second) = value, self.step(first)
            change, bend = first - parameters, second - 2 * first + parameters
            length = np.clip(np.linalg.norm(change) / (np.linalg.norm(bend) + 1e-300), 1, reach)
            leap = np.clip(parameters + 2 * length * change + length**2 * bend, -BOUND, BOUND)
            landed, third = self.step(leap)
            parameters, reach = (third, 2 * reach) if landed >= middle else (second, 1 + length / 4)

    def step(self, parameters: Floats) -> tuple[float, Floats]:
        """The log-likelihood at these parameters, and the parameters after one step of EM."""
        mixture = self._mixture(parameters)
        joint = self.counts @ mixture.log_chances(self.pressure) + np.log(mixture.shares)
        membership, total = posterior(joint)
        members = membership * self.people[:, None]
        expected = np.asarray(self.by_cell @ members)
        log_shares = np.log(np.maximum(self.people @ membership / self.people.sum(), 1e-300))
        levels = len(self.pressure)
        line = self._improve(parameters[1:], expected[:levels], expected[levels:])
        return float(self.people @ total), np.vstack([log_shares, line])

    def _improve(self, line: Floats, stayed: Floats, adopted: Floats) -> Floats:
        """A Newton step of each class's weighted logistic regression, shortened until it gains."""
        design = np.column_stack([np.ones(len(self.pressure)), self.pressure * self.sloped])

        def score(line: Floats) -> Floats:
            logits = design @ line
            return np.asarray((adopted * log_expit(logits) + stayed * log_expit(-logits)).sum(0))

        chance = expit(design @ line)
        gradient = design.T @ (adopted - (adopted + stayed) * chance)
        weight = (adopted + stayed) * chance * (1 - chance)
        free = (np.abs(line) < BOUND) | (gradient * line < 0)
        gradient *= free
        own = design.T**2 @ weight * (1 + 1e-9) + 1e-12
        shared = design[:, 1] @ weight * free.all(axis=0)
        step = (own[::-1] * gradient - shared * gradient[::-1]) / (own.prod(axis=0) - shared**2)
        step /= np.maximum(1, np.abs(step).max(axis=0) / 5)
        before = score(line)
        for _ in range(_HALVINGS):
            moved = np.clip(line + step, -BOUND, BOUND)
            worse = score(moved) < before
            if not (worse & (np.abs(step).max(axis=0) > 1e-7)).any():
                break
            step[:, worse] /= 2
        return np.where(worse, line, moved)

    def _scatter(self, pooled: Floats, classes: int, rng: np.random.Generator) -> Floats:
        typical = (self.adopted @ self.pressure + 1) / (self.adopted.sum() + 1)
        spread = np.array([[0.7], [2], [self.sloped * (abs(pooled[2, 0]) + 0.5 / typical) / 2]])
        point: Floats = pooled + spread * rng.standard_normal((3, classes))
        return point.clip(-BOUND, BOUND)

    def _mixture(self, parameters: Floats) -> Mixture:
        shares = np.exp(parameters[0])
        return Mixture(self.model, shares / shares.sum(), parameters[1], parameters[2])
