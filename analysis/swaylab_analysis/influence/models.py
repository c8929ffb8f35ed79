"""The models that are compared, and what each may know when it forecasts a round."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from swaylab_analysis.arrays import Floats
from swaylab_analysis.influence import dynamics


@dataclass(frozen=True)
class History:
    """All that a model is given, for a batch of rooms of one size.

    The matrices, shape (rooms, raters, targets), come from before the round being forecast.
    `expertise`, shape (rooms, seats), includes that round, whose survey follows its questions.
    """

    previous: Floats
    first: Floats
    mean: Floats
    expertise: Floats
    rng: np.random.Generator


@dataclass(frozen=True)
class Model:
    """A named forecaster. It is `arbitrary` if chance decides which seat gets which share."""

    name: str
    family: Literal["baseline", "cognitive"]
    description: str
    forecast: Callable[[History], Floats]
    arbitrary: bool = False


def _random(history: History) -> Floats:
    rooms, raters, targets = history.previous.shape
    return history.rng.dirichlet(np.ones(targets), size=(rooms, raters))


def _uniform(history: History) -> Floats:
    return np.full_like(history.previous, 1 / history.previous.shape[-1])


def _driven_by_expertise(step: Callable[[Floats, Floats], Floats]) -> Callable[[History], Floats]:
    return lambda history: step(history.previous, history.expertise)


MODELS = (
    Model("random", "baseline", "Any split of the chips is equally likely.", _random, True),
    Model("first", "baseline", "The team's first reports never change.", lambda h: h.first),
    Model("uniform", "baseline", "Everybody splits the chips evenly.", _uniform),
    Model("average", "baseline", "The mean of the team's earlier reports.", lambda h: h.mean),
    Model("constant", "baseline", "Nothing changes from the round before.", lambda h: h.previous),
    Model(
        "reflected",
        "baseline",
        "Members who outperform those they rely on keep more chips (Eq. 9).",
        _driven_by_expertise(dynamics.reflected_appraisal),
    ),
    Model(
        "sbt",
        "baseline",
        "Structural balance: influence passes through a third member (Eq. 10–11).",
        lambda h: dynamics.structural_balance(h.previous),
    ),
    Model(
        "d",
        "cognitive",
        "Influence moves towards those who answer correctly (Eq. 3).",
        _driven_by_expertise(dynamics.differentiation),
    ),
    Model(
        "dr",
        "cognitive",
        "As d, but less accurate raters drift to an even split (Eq. 4).",
        _driven_by_expertise(dynamics.differentiation_reversion),
    ),
    Model(
        "drp",
        "cognitive",
        "As dr, but confident members seem more expert than they are (Eq. 5).",
        _driven_by_expertise(dynamics.differentiation_reversion_perceived),
    ),
)
