"""What a model may know when it forecasts a round."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields

import numpy as np

from swaylab_analysis.arrays import Floats, Mask, divide
from swaylab_analysis.influence.teams import Teams


@dataclass(frozen=True, eq=False)
class History:
    """All that a model is given, for a batch of forecasts in teams of one size.

    Reports come from before the round being forecast. Answers and chat include that round, whose
    survey follows its questions.
    """

    previous: Floats
    """(forecasts, raters, targets), as are `first`, `mean` and `chance`."""
    first: Floats
    mean: Floats
    chance: Floats
    """Rows drawn uniformly from the simplex."""
    expertise: Floats
    """(forecasts, seats), as is `messages`."""
    messages: Floats
    """How many each member has sent so far."""
    seen: Floats
    """(forecasts,): how many matrices there have been."""
    chat: Mapping[str, Floats] = field(default_factory=dict)
    """As in `Teams.chat`, without the axis of rounds."""

    @property
    def size(self) -> int:
        return int(self.previous.shape[-1])

    def take(self, forecasts: Mask) -> "History":
        return _combined([self], lambda arrays: arrays[0][forecasts])

    @staticmethod
    def join(histories: Sequence["History"]) -> "History":
        return _combined(histories, np.concatenate)


def _combined(histories: Sequence[History], combine: Callable[[list[Floats]], Floats]) -> History:
    names = [part.name for part in fields(History) if part.name != "chat"]
    arrays = {name: combine([getattr(history, name) for history in histories]) for name in names}
    chat = {name: combine([h.chat[name] for h in histories]) for name in histories[0].chat}
    return History(**arrays, chat=chat)


class Memory:
    """A running summary of the matrices that each room has shown a model."""

    def __init__(self, teams: Teams, seed: int) -> None:
        self.teams = teams
        self.seed = seed
        rooms, size = teams.seats.shape
        self.previous: Floats = np.full((rooms, size, size), np.nan)
        self.first = self.previous
        self.total: Floats = np.zeros((rooms, size, size))
        self.seen: Floats = np.zeros(rooms)
        self.messages = teams.messages.cumsum(axis=1)

    @property
    def ready(self) -> Mask:
        """The rooms that have a matrix to start from."""
        return np.asarray(~np.isnan(self.previous[:, 0, 0]))

    def remember(self, matrices: Floats) -> None:
        """Each room's matrix is either complete or all NaN."""
        self.previous = matrices
        self.first = np.where(self.seen[:, None, None] > 0, self.first, matrices)
        self.total += np.nan_to_num(matrices)
        self.seen += self.ready

    def history(self, index: int) -> History:
        """For the rooms that are ready, in the round with this index."""
        teams = self.teams
        # A stream for each round keeps earlier draws the same when rounds are added.
        rng = np.random.default_rng([self.seed, teams.size, int(teams.rounds[index])])
        return History(
            previous=self.previous,
            first=self.first,
            mean=divide(self.total, self.seen[:, None, None]),
            chance=rng.dirichlet(np.ones(teams.size), size=teams.seats.shape),
            expertise=np.nan_to_num(teams.expertise[:, index]),
            messages=self.messages[:, index],
            seen=self.seen,
            chat={name: values[:, index] for name, values in teams.chat.items()},
        ).take(self.ready)
