"""The models that are compared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from swaylab_analysis.arrays import Floats
from swaylab_analysis.influence import dynamics
from swaylab_analysis.influence.forecasting.convex import fit_linear, fit_softmax
from swaylab_analysis.influence.forecasting.history import History
from swaylab_analysis.influence.forecasting.neural import fit_neural
from swaylab_analysis.influence.forecasting.settling import fit_settling
from swaylab_analysis.influence.forecasting.tau import fit_tau
from swaylab_analysis.influence.forecasting.training import Fit, Training


@dataclass(frozen=True)
class Model:
    """A named forecaster. It is `arbitrary` if chance decides which seat gets which share."""

    name: str
    family: str
    description: str
    forecast: Callable[[History], Floats]
    arbitrary: bool = False


@dataclass(frozen=True)
class Learner:
    """A model that has to be fitted before it can forecast."""

    name: str
    description: str
    fit: Callable[[Training], Fit]
    family: str = "fitted"

    def model(self, fit: Fit) -> Model:
        return Model(self.name, self.family, self.description, fit.forecast)


def _uniform(history: History) -> Floats:
    return np.full_like(history.previous, 1 / history.previous.shape[-1])


def _driven_by_expertise(step: Callable[[Floats, Floats], Floats]) -> Callable[[History], Floats]:
    return lambda history: step(history.previous, history.expertise)


FIXED_MODELS = (
    Model(
        "random", "baseline", "Any split of the chips is equally likely.", lambda h: h.chance, True
    ),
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

_LEARNERS = (
    *(
        Learner(f"{name}_fitted", f"As {name}, with τ fitted.", partial(fit_tau, step))
        for name, step in dynamics.COGNITIVE.items()
    ),
    Learner("linear", "A sparse weighted sum of the features (Eq. 6).", fit_linear),
    Learner("softmax", "A row softmax of such a sum (Eq. 7).", fit_softmax),
    Learner("neural", "Neural towers for history, networks and content (Fig. 1).", fit_neural),
    Learner(
        "best",
        "Reports settle as rounds pass, and lean towards members who are accurate and talk more.",
        fit_settling,
    ),
)
LEARNERS = {learner.name: learner for learner in _LEARNERS}
MODELS: dict[str, Model | Learner] = {model.name: model for model in FIXED_MODELS} | LEARNERS
LABELS = {name: name for name in MODELS} | {
    "best": "settling",
    **{f"{name}_fitted": f"{name} (fitted τ)" for name in dynamics.COGNITIVE},
}
"""What a report's page calls each model. Files and Python calls use the names."""
