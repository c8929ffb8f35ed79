"""The chance of adopting in one step, given the time and the peers who have (Eqs. 9 to 11)."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import log_expit

from swaylab_analysis.arrays import Floats, Integers

# One jump of 50 peers would otherwise outweigh all other data.
MAX_EXPONENT = 5.0

Name = Literal["null", "any_exposure", "bm", "aem", "source_recency"]
SOURCE_RECENCY: Name = "source_recency"
TERMS = ("source", "source_age", "recent_peers", "older_peers", "following", "source_following")
"""What source_recency adds to any_exposure."""


class Situation(NamedTuple):
    """What a model knows of somebody in one step. The arrays broadcast against each other."""

    step: Integers
    """From 1."""
    exposures: Integers
    previous: Integers
    """The exposures a step before."""
    sources: Integers
    """The exposures that come from the cascade's seeds."""
    following: Integers | int = 0
    """The seeds' followers, in half doublings from those of the median cascade."""
    stratum: Integers | int = 0
    """In a game, the group of conditions that share a version and all settings but the pattern."""


@dataclass(frozen=True)
class Model:
    """How exposures turn into pressure, to which the log-odds of adopting are linear."""

    name: Name
    sigma: float = 0.0
    timed: bool = True
    """Whether each step has a baseline of its own. Only the paper's mode has none."""
    uses_following: bool = True
    """For source_recency. It takes many cascades to learn what a larger following does."""

    def pressure(self, exposures: Integers, previous: Integers) -> Floats:
        """`previous` is the raw count of a step before."""
        if self.name == "null":
            return np.zeros(exposures.shape)
        if self.name in ("any_exposure", SOURCE_RECENCY):
            return (exposures > 0).astype(np.float64)
        if self.name == "bm":
            return exposures.astype(np.float64)
        exponent = np.clip(self.sigma * (exposures - previous - 1), -MAX_EXPONENT, MAX_EXPONENT)
        return np.asarray(exposures * np.exp(exponent))

    def terms(self, at: Situation) -> Floats:
        """The model's `TERMS`, if it has any, along a last axis. A unit is a doubling."""
        if self.name != SOURCE_RECENCY:
            return np.zeros((*at.exposures.shape, 0))
        known_before = np.minimum(np.maximum(at.previous, at.sources), at.exposures)
        source = np.log2(1 + at.sources)
        following = np.divide(at.following, 2) * self.uses_following
        terms = np.broadcast_arrays(
            source,
            source * np.log2(at.step),
            np.log2(1 + at.exposures - known_before),
            np.log2(1 + np.maximum(known_before - at.sources, 0)),
            following,
            source * following,
        )
        return np.stack(terms, axis=-1)


@dataclass(frozen=True, eq=False)
class Mixture:
    """Latent classes of people. The intercept is the paper's β − x, and the slope its η."""

    model: Model
    shares: Floats
    intercepts: Floats
    slopes: Floats
    baselines: Floats = field(default_factory=lambda: np.zeros((1, 1, 1)))
    """(strata, steps, 1 or classes): the time term. Later steps keep the last value."""
    weights: Floats = field(default_factory=lambda: np.zeros((0, 1)))
    """(terms, 1 or classes)"""

    def logits(self, at: Situation) -> Floats:
        """With a last axis for the classes."""
        pressure = self.model.pressure(at.exposures, at.previous)
        baseline = self.baselines[at.stratum, np.minimum(at.step, self.baselines.shape[1]) - 1]
        own = self.intercepts + pressure[..., None] * self.slopes
        return np.asarray(own + baseline + self.model.terms(at) @ self.weights)


def log_chances(logits: Floats) -> Floats:
    """(2 × situations, classes): of not adopting in each situation, then of adopting."""
    staying = log_expit(-logits)
    return np.concatenate([staying, staying + logits])


def posterior(log_joint: Floats) -> tuple[Floats, Floats]:
    """Eq. 16: each row's chances of being in each class, and the log of its total."""
    # numpy reduces along a short last axis slowly, and this is the inner loop of every fit.
    by_class = np.ascontiguousarray(log_joint.T)
    top = by_class.max(axis=0)
    joint = np.exp(by_class - top)
    total = joint.sum(axis=0)
    return (joint / total).T, top + np.log(total)
