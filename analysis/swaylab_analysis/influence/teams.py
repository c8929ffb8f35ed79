"""Turn the tables into arrays, one batch for each team size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from swaylab_analysis.arrays import Floats, Integers, Mask
from swaylab_analysis.influence import measures
from swaylab_analysis.influence.dataset import Dataset, rated_seats
from swaylab_analysis.influence.omissions import Omission, combine
from swaylab_analysis.ordering import in_natural_order, natural_rank

MIN_SIZE = 2
MAX_SIZE = 10


@dataclass(frozen=True, eq=False)
class Teams:
    """Rooms of one size over consecutive rounds. What was not recorded is NaN, or a count of 0."""

    rooms: NDArray[np.object_]
    """(rooms,)"""
    strata: NDArray[np.object_]
    """(rooms,): the name of each room's condition and version."""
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
        arrays = ("rooms", "strata", "seats", "played", "chips", "correct", "answered", "messages")
        chat = {name: values[rooms] for name, values in self.chat.items()}
        return replace(self, **{name: getattr(self, name)[rooms] for name in arrays}, chat=chat)

    def extended(self, rounds: int) -> "Teams":
        """Each room plays on for some rounds, in which nothing has been recorded yet."""

        def longer(array: NDArray[Any], mode: Literal["constant", "edge"], **fill: Any) -> Any:
            return np.pad(array, [(0, 0), (0, rounds), *[(0, 0)] * (array.ndim - 2)], mode, **fill)

        numbers = np.arange(self.rounds[0], self.rounds[-1] + rounds + 1)
        started = longer(self.played, "constant").cumsum(axis=1) > 0
        ends = self.rounds[self.last_round.argmax(axis=1), None]
        counts = ("correct", "answered", "messages")
        return replace(
            self,
            rounds=numbers,
            played=started & (numbers <= ends + rounds),
            chips=longer(self.chips, "constant", constant_values=np.nan),
            chat={name: longer(values, "edge") for name, values in self.chat.items()},
            **{name: longer(getattr(self, name), "constant") for name in counts},
        )

    def holds(self, rows: pd.DataFrame) -> Mask:
        """Which rows have the room and seat of a member, and a round that the room played."""
        room, round_, _ = self.places(rows, "seat")
        inside = (room >= 0) & (round_ >= 0) & (round_ < len(self.rounds))
        inside[inside] = self.played[room[inside], round_[inside]]
        return inside

    def places(self, rows: pd.DataFrame, *seat_columns: str) -> tuple[Integers, ...]:
        """The rows' indices in the arrays. The room's is negative for one that is no member's."""
        members = pd.MultiIndex.from_arrays([self.rooms.repeat(self.size), self.seats.ravel()])
        found = [
            members.get_indexer(pd.MultiIndex.from_frame(rows[["room", column]]))
            for column in seat_columns
        ]
        round_ = rows["round"].to_numpy() - self.rounds[0]
        return found[0] // self.size, round_, *(member % self.size for member in found)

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
    members["stratum"] = dataset.provenance.strata.labels(members.room)
    batches = [
        _batch(dataset, members[members.members == size], size) for size in sizes or [MIN_SIZE]
    ]
    return batches, combine(left_out)


def by_stratum(batches: Sequence[Teams]) -> dict[str, list[Teams]]:
    """The batches of each condition and version."""
    names = in_natural_order(name for teams in batches for name in teams.strata)
    return {
        name: [teams.take(teams.strata == name) for teams in batches if name in teams.strata]
        for name in names
    }


def _members(dataset: Dataset) -> pd.DataFrame:
    """Each room's seats, in natural order, with the number of members."""
    sources = [rated_seats(dataset.influence), dataset.answers[["room", "seat"]]]
    members = pd.concat(sources).drop_duplicates()
    members = members.sort_values(["room", "seat"], key=natural_rank, ignore_index=True)
    return members.assign(members=members.groupby("room").seat.transform("size"))


def _batch(dataset: Dataset, members: pd.DataFrame, size: int) -> Teams:
    rooms = members.room.to_numpy(dtype=object)[::size]
    influence = dataset.influence[dataset.influence.room.isin(rooms)]
    answers = dataset.answers[dataset.answers.room.isin(rooms)]
    seen = pd.concat([influence[["room", "round"]], answers[["room", "round"]]])
    spans = seen.groupby("room")["round"].agg(["min", "max"]).loc[rooms].to_numpy()
    rounds = np.arange(spans.min(), spans.max() + 1) if len(rooms) else np.arange(1)
    shape = len(rooms), len(rounds), size
    teams = Teams(
        rooms=rooms,
        strata=members.stratum.to_numpy(dtype=object)[::size],
        rounds=rounds,
        seats=members.seat.to_numpy(dtype=object).reshape(-1, size),
        played=(rounds >= spans[:, :1]) & (rounds <= spans[:, 1:]),
        chips=np.full((*shape, size), np.nan),
        correct=np.zeros(shape),
        answered=np.zeros(shape),
        messages=np.zeros(shape),
    )
    teams.chips[teams.places(influence, "rater", "target")] = influence.chips
    answered = answers[answers.correct.notna()]
    places = teams.places(answered, "seat")
    np.add.at(teams.correct, places, answered.correct.to_numpy())
    np.add.at(teams.answered, places, 1)
    messages = dataset.messages
    if messages is not None:
        np.add.at(teams.messages, teams.places(messages[teams.holds(messages)], "seat"), 1)
    return teams
