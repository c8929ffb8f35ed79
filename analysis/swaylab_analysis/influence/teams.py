"""Turn the tables into arrays, one batch for each team size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from swaylab_analysis.arrays import Floats, Integers, Mask
from swaylab_analysis.influence import measures
from swaylab_analysis.influence.dataset import Dataset, rated_seats
from swaylab_analysis.influence.omissions import Omission, combine
from swaylab_analysis.ordering import in_natural_order

MIN_SIZE, MAX_SIZE = 2, 10


@dataclass(frozen=True, eq=False)
class Teams:
    """Rooms of one size over consecutive rounds. What was not recorded is NaN, or a count of 0."""

    rooms: NDArray[np.object_]
    """(rooms,)"""
    rounds: Integers
    """(rounds,)"""
    seats: NDArray[np.object_]
    """(rooms, seats)"""
    played: Mask
    """(rooms, rounds): from a room's first round in the tables to its last."""
    chips: Floats
    """(rooms, rounds, raters, targets)"""
    correct: Floats
    """(rooms, rounds, seats): counts within the round, as are `answered` and `messages`."""
    answered: Floats
    messages: Floats
    chat: Mapping[str, Floats] = field(default_factory=dict)
    """Up to the end of each round: networks as (rooms, rounds, responders, speakers, channels),
    and "embedding" as (rooms, rounds, seats, dimensions)."""

    @property
    def size(self) -> int:
        return int(self.seats.shape[1])

    @cached_property
    def matrices(self) -> Floats:
        return measures.report_shares(self.chips)

    @cached_property
    def complete(self) -> Mask:
        return measures.is_complete(self.matrices)

    @cached_property
    def complete_matrices(self) -> Floats:
        return np.where(self.complete[..., None, None], self.matrices, np.nan)

    @cached_property
    def transitions(self) -> Mask:
        """(rooms, rounds): this round's matrix and the one before are both complete."""
        return self.complete & np.pad(self.complete[:, :-1], ((0, 0), (1, 0)))

    @cached_property
    def last_round(self) -> Mask:
        """(rooms, rounds)"""
        return np.asarray(self.played & (self.played[:, ::-1].cumsum(axis=1)[:, ::-1] == 1))

    @cached_property
    def expertise(self) -> Floats:
        return measures.expertise(self.correct, self.answered)

    def take(self, rooms: Mask) -> "Teams":
        """Only some of the rooms."""
        arrays = ("rooms", "seats", "played", "chips", "correct", "answered", "messages")
        chat = {name: values[rooms] for name, values in self.chat.items()}
        return replace(self, **{name: getattr(self, name)[rooms] for name in arrays}, chat=chat)

    def frame(self, where: Mask, seat_columns: Sequence[str], **values: ArrayLike) -> pd.DataFrame:
        """A row for each true cell of `where`, whose axes are rooms, rounds and `seat_columns`."""
        room, round_, *seats = np.nonzero(where)
        named = {name: self.seats[room, seats[axis]] for axis, name in enumerate(seat_columns)}
        picked = {name: np.asarray(array)[where] for name, array in values.items()}
        return pd.DataFrame(
            {"room": self.rooms[room], "round": self.rounds[round_], **named, **picked}
        )


def batch_teams(dataset: Dataset) -> tuple[list[Teams], pd.DataFrame]:
    """The batches, of which there is always one at least, and the rooms that fit in none."""
    members = _members(dataset)
    left_out = [
        Omission.ROOM_TOO_SMALL.of_rooms(members.room[members.members < MIN_SIZE].unique()),
        Omission.ROOM_TOO_LARGE.of_rooms(members.room[members.members > MAX_SIZE].unique()),
    ]
    # An empty batch gives every later table its columns without a special case.
    sizes = [size for size in range(MIN_SIZE, MAX_SIZE + 1) if (members.members == size).any()]
    batches = [
        _batch(dataset, members[members.members == size], size) for size in sizes or [MIN_SIZE]
    ]
    return batches, combine(left_out)


def _members(dataset: Dataset) -> pd.DataFrame:
    """Each room's seats, in natural order, with the number of members."""
    sources = [rated_seats(dataset.influence), dataset.answers[["room", "seat"]]]
    members = pd.concat(sources).drop_duplicates()
    members = members.sort_values(["room", "seat"], key=natural_rank, ignore_index=True)
    return members.assign(members=members.groupby("room").seat.transform("size"))


def natural_rank(labels: "pd.Series[str]") -> "pd.Series[int]":
    """A sort key for rooms or seats."""
    return pd.Series(pd.Index(in_natural_order(labels.unique())).get_indexer(pd.Index(labels)))


def _batch(dataset: Dataset, members: pd.DataFrame, size: int) -> Teams:
    rooms = members.room.to_numpy(dtype=object)[::size]
    influence = dataset.influence[dataset.influence.room.isin(rooms)]
    answers = dataset.answers[dataset.answers.room.isin(rooms)]
    seen = pd.concat([influence[["room", "round"]], answers[["room", "round"]]])
    spans = seen.groupby("room")["round"].agg(["min", "max"]).loc[rooms].to_numpy()
    rounds = np.arange(spans.min(), spans.max() + 1) if len(rooms) else np.arange(1)
    grid = _Grid(pd.MultiIndex.from_frame(members[["room", "seat"]]), rounds, size)
    return Teams(
        rooms=rooms,
        rounds=rounds,
        seats=members.seat.to_numpy(dtype=object).reshape(-1, size),
        played=(rounds >= spans[:, :1]) & (rounds <= spans[:, 1:]),
        chips=grid.chips(influence),
        correct=grid.counts(answers[answers.correct == 1]),
        answered=grid.counts(answers[answers.correct.notna()]),
        messages=grid.counts(answers[:0] if dataset.messages is None else dataset.messages),
    )


@dataclass(frozen=True)
class _Grid:
    """Where a table's rows go in a batch's arrays."""

    members: pd.MultiIndex
    rounds: Integers
    size: int

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.members) // self.size, len(self.rounds), self.size

    def chips(self, influence: pd.DataFrame) -> Floats:
        room, rater = np.divmod(self._member(influence, "rater"), self.size)
        target = self._member(influence, "target") % self.size
        chips = np.full((*self.shape, self.size), np.nan)
        chips[room, influence["round"] - self.rounds[0], rater, target] = influence.chips
        return chips

    def counts(self, rows: pd.DataFrame) -> Floats:
        member = self._member(rows, "seat")
        inside = (member >= 0) & rows["round"].isin(self.rounds).to_numpy()
        room, seat = np.divmod(member[inside], self.size)
        counts = np.zeros(self.shape)
        np.add.at(counts, (room, rows["round"].to_numpy()[inside] - self.rounds[0], seat), 1)
        return counts

    def _member(self, rows: pd.DataFrame, seat: str) -> Integers:
        return self.members.get_indexer(pd.MultiIndex.from_frame(rows[["room", seat]]))
