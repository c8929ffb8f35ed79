"""The inputs of the convex and neural models: columns of numbers for each rater and target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.influence import measures
from swaylab_analysis.influence.forecasting.history import History
from swaylab_analysis.influence.forecasting.simplex import centred
from swaylab_analysis.influence.forecasting.training import Training
from swaylab_analysis.influence.teams import Teams

# Each feature, and the neural tower that reads it.
TOWERS = {
    "previous": "history",
    "first": "history",
    "mean": "history",
    "expertise": "history",
    "response": "networks",
    "sentiment": "networks",
    "emotion": "networks",
    "embedding": "content",
}
TOPICS = 4
_NO_SPREAD = 1e-9


def available_features(teams: Teams) -> list[str]:
    """Those that the reports and answers give, and those that this chat gives."""
    return [name for name, tower in TOWERS.items() if tower == "history" or name in teams.chat]


@dataclass(frozen=True, eq=False)
class Encoder:
    """Centres each row, and scales each column by its spread in the training rooms.

    Column 0 marks the diagonal, and stands for the bias matrix B of Eq. 6.
    """

    features: Sequence[str]
    topics: Floats
    """(dimensions, TOPICS): the main directions in which teammates' embeddings differ."""
    spreads: Floats
    sources: Sequence[str] = ()
    """The feature behind each column."""

    @classmethod
    def fit(cls, training: Training) -> Self:
        histories = [part.history for part in training.examples]
        topics = _topics(histories) if "embedding" in training.features else np.empty(0)
        raw = cls(["self", *training.features], topics, np.ones(1))
        values = np.concatenate([np.concatenate(np.concatenate(raw(h))) for h in histories])
        spreads = np.sqrt(np.square(values).mean(axis=0))
        sources = [name for name in raw.features for _ in raw._columns(name, histories[0])]
        return replace(raw, spreads=np.where(spreads > _NO_SPREAD, spreads, 0.0), sources=sources)

    def __call__(self, history: History) -> Floats:
        """(forecasts, raters, targets, columns)"""
        columns = [
            np.broadcast_to(centred(column), history.previous.shape)
            for name in self.features
            for column in self._columns(name, history)
        ]
        return divide(np.stack(columns, axis=-1), self.spreads, 0.0)

    def _columns(self, name: str, history: History) -> list[Floats]:
        if name == "self":
            return [np.eye(history.size)]
        if name == "expertise":
            return [measures.normalized_expertise(history.expertise)[:, None, :]]
        if TOWERS[name] == "history":
            return [getattr(history, name)]
        values = history.chat[name]
        if TOWERS[name] == "networks":
            return list(np.moveaxis(values, -1, 0))
        # How alike the two members' talk is, and what the target talks about.
        alike = values @ np.swapaxes(values, -1, -2)
        return [alike, *np.moveaxis((values @ self.topics)[:, None], -1, 0)]


def _topics(histories: Sequence[History]) -> Floats:
    content = [history.chat["embedding"] for history in histories]
    differences = np.concatenate([np.vstack(c - c.mean(axis=1, keepdims=True)) for c in content])
    directions = np.linalg.eigh(differences.T @ differences).eigenvectors[:, -TOPICS:]
    # An eigenvector's sign is arbitrary, and the neural model would notice.
    largest = np.take_along_axis(directions, np.abs(directions).argmax(axis=0)[None], axis=0)
    return np.asarray(directions * np.sign(largest))
