"""What fitted models learn from, and how they choose a setting without seeing a test room."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from swaylab.analyses import Progress
from swaylab_analysis.arrays import Floats, Mask
from swaylab_analysis.influence.forecasting.history import History, Memory
from swaylab_analysis.influence.forecasting.losses import mean_squared_error
from swaylab_analysis.influence.teams import Teams
from swaylab_analysis.registry.influence import InfluenceOptions

INNER_FOLDS = 3
# One to fit on, and one to choose a setting with.
MIN_TRAINING_ROOMS = 2

Setting = TypeVar("Setting")


@dataclass(frozen=True, eq=False)
class Examples:
    """Pairs of complete rounds in teams of one size: what was known, and what was then reported."""

    history: History
    reported: Floats
    rooms: NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Training:
    """All that a fitted model is given. `features` are for the convex and neural models."""

    examples: Sequence[Examples]
    features: Sequence[str]
    options: InfluenceOptions
    progress: Progress

    @property
    def rooms(self) -> int:
        return sum(len(set(part.rooms)) for part in self.examples)

    def designs(self, encode: Callable[[History], Floats]) -> list["Design"]:
        designs = []
        numbered = 0
        for part in self.examples:
            names, numbers = np.unique(part.rooms, return_inverse=True)
            folds = (numbered + numbers) % min(INNER_FOLDS, self.rooms)
            designs.append(Design(encode(part.history), part.reported, folds))
            numbered += len(names)
        return designs


@dataclass(frozen=True, eq=False)
class Design:
    """Examples as numbers. `inputs` has the shape (examples, raters, targets, columns)."""

    inputs: Floats
    reported: Floats
    folds: NDArray[np.intp]
    """The inner fold of each example's room."""

    def take(self, examples: Mask) -> "Design":
        return Design(self.inputs[examples], self.reported[examples], self.folds[examples])


@dataclass(frozen=True, eq=False)
class Fit:
    """A model that has been fitted, and those of its parameters that can be read."""

    forecast: Callable[[History], Floats]
    parameters: Mapping[str, float]
    features: Sequence[str] = ()
    """Those of `Training.features` that it reads."""


def collect(batches: Sequence[Teams]) -> list[Examples]:
    """The examples of each batch that has any."""
    return [_examples(teams) for teams in batches if teams.transitions.any()]


def _examples(teams: Teams) -> Examples:
    memory = Memory(teams, seed=0)
    histories = []
    for index in range(len(teams.rounds)):
        histories.append(memory.history(index).take(teams.transitions[memory.ready, index]))
        memory.remember(teams.complete_matrices[:, index])
    rounds, rooms = np.nonzero(teams.transitions.T)
    return Examples(History.join(histories), teams.matrices[rooms, rounds], teams.rooms[rooms])


def tune(
    designs: Sequence[Design],
    settings: Sequence[Setting],
    fit: Callable[[Sequence[Design], Setting], Floats],
    predict: Callable[[Setting, Floats, Floats], Floats],
    loss: Callable[[Floats, Floats], Floats] = mean_squared_error,
) -> tuple[Setting, Floats]:
    """The setting that does best in cross-validation by room, and its weights on all examples."""
    totals = np.zeros(len(settings))
    for fold in np.unique(np.concatenate([design.folds for design in designs])):
        kept = [design.take(design.folds != fold) for design in designs]
        held = [design.take(design.folds == fold) for design in designs]
        for place, setting in enumerate(settings):
            weights = fit(kept, setting)
            for design in held:
                totals[place] += loss(
                    design.reported, predict(setting, weights, design.inputs)
                ).sum()
    # Near ties go to the earlier setting, so that a solver's rounding decides nothing.
    chosen = settings[int(np.argmax(totals <= totals.min() * (1 + 1e-6) + 1e-12))]
    return chosen, fit(designs, chosen)


def entries(designs: Sequence[Design]) -> tuple[Floats, Floats, Floats]:
    """For every entry of every matrix: its inputs, its reported share and the even share."""
    return (
        np.concatenate([d.inputs.reshape(-1, d.inputs.shape[-1]) for d in designs]),
        np.concatenate([d.reported.ravel() for d in designs]),
        np.concatenate([np.full(d.reported.size, 1 / d.reported.shape[-1]) for d in designs]),
    )
