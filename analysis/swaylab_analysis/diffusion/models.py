"""The chance of adopting in one step, given the peers who have (Eqs. 9 to 11)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import log_expit

from swaylab_analysis.arrays import Floats, Integers

# One jump of 50 peers would otherwise outweigh all other data.
MAX_EXPONENT = 5.0

Name = Literal["null", "any_exposure", "bm", "aem"]


@dataclass(frozen=True)
class Model:
    """How exposures turn into pressure, to which the log-odds of adopting are linear."""

    name: Name
    sigma: float = 0.0

    def pressure(self, exposures: Integers, previous: Integers) -> Floats:
        """`previous` is the raw count of a step before."""
        if self.name == "null":
            return np.zeros(exposures.shape)
        if self.name == "any_exposure":
            return (exposures > 0).astype(np.float64)
        if self.name == "bm":
            return exposures.astype(np.float64)
        exponent = np.clip(self.sigma * (exposures - previous - 1), -MAX_EXPONENT, MAX_EXPONENT)
        return np.asarray(exposures * np.exp(exponent))


@dataclass(frozen=True, eq=False)
class Mixture:
    """Latent classes of people. The intercept is the paper's β − x, and the slope its η."""

    model: Model
    shares: Floats
    intercepts: Floats
    slopes: Floats

    def logits(self, pressure: Floats) -> Floats:
        """With a last axis for the classes."""
        return self.intercepts + pressure[..., None] * self.slopes

    def log_chances(self, pressure: Floats) -> Floats:
        """(2 × pressures, classes): of not adopting at each pressure, then of adopting."""
        logits = self.logits(pressure)
        return np.asarray(log_expit(np.concatenate([-logits, logits])))


def posterior(log_joint: Floats) -> tuple[Floats, Floats]:
    """Eq. 16: each row's chances of being in each class, and the log of its total."""
    # numpy reduces along a short last axis slowly, and this is the inner loop of every fit.
    by_class = np.ascontiguousarray(log_joint.T)
    top = by_class.max(axis=0)
    joint = np.exp(by_class - top)
    total = joint.sum(axis=0)
    return (joint / total).T, top + np.log(total)
