"""Rehearsing a study on a virtual clock, from arrivals to pay. Needs no database."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from heapq import heappop, heappush
from itertools import accumulate
from random import Random

import orjson

from swaylab.engine.commands import Command
from swaylab.engine.interventions import Join, Leave
from swaylab.engine.rehearsal import play
from swaylab.engine.room import Entry, Room
from swaylab.engine.settings import Material
from swaylab.errors import UserError
from swaylab.exports.records import (
    AssignmentRow,
    Edition,
    ParticipantRow,
    Person,
    RoomLog,
    StudyData,
    timestamp,
)
from swaylab.questionnaires.simulated import fill
from swaylab.studies.conditions import Cell, next_cell
from swaylab.studies.design import Design

START = datetime(2000, 1, 1, tzinfo=UTC).timestamp()  # Fixed, so that a seed gives the same files.
MAX_PARTICIPANTS = 100_000
DROP_IN_GAP = 20.0
"""Seconds between arrivals in a drop-in room, when no rate is given."""


@dataclass
class Visitor:
    number: int
    arrival: float
    cell: Cell | None = None
    seat: int = 0


@dataclass
class Rehearsal:
    """Without a rate of arrivals, everyone is there from the start."""

    design: Design
    material: Material
    participants: int
    seed: int = 0
    arrivals_per_minute: float | None = None
    dropout: float = 0.0
    """The chance that a participant leaves at some moment of their game."""
    start: float = START

    def __post_init__(self) -> None:
        design = self.design
        size = min(map(design.team_size, design.cells))
        if not size <= self.participants <= MAX_PARTICIPANTS:
            raise UserError(
                f"A room takes {size} participants, so a rehearsal needs {size} to "
                f"{MAX_PARTICIPANTS:,}, not {self.participants}."
            )
        rate = self.arrivals_per_minute
        if not 0 <= self.dropout <= 1 or not (rate is None or 0.001 <= rate < math.inf):
            raise UserError("The dropout rate must be 0 to 1, and the arrival rate 0.001 or more.")
        self._selected, self._rng = design.select(self.material), Random(f"crowd:{self.seed}")
        self._filled: Counter[str] = Counter()
        self._freed: list[tuple[float, str]] = []
        self._unseated: list[Person] = []
        self._assignments: list[AssignmentRow] = []
        self._rooms = 0

    def data(self) -> StudyData:
        """Rooms are played as they are read."""
        design = self.design.model_copy(update={"rehearsal": True})
        facts = {"version": 1, "sha256": design.digest(self.material)}
        logs = (log for _, log in self.rooms())
        editions = [Edition(design, self.material, facts)]
        return StudyData(editions, logs, self._unseated, self._assignments)

    def rooms(self) -> Iterator[tuple[Room, RoomLog]]:
        rate, drop_in = self.arrivals_per_minute, self.design.rules.drop_in
        steady = min(DROP_IN_GAP, self._longest() / 2 / self.participants) if drop_in else 0
        gaps = (self._rng.expovariate(rate / 60) if rate else steady for _ in range(self.participants))
        visitors = [Visitor(n, time) for n, time in enumerate(accumulate(gaps), start=1)]
        return self._drop_in(visitors) if drop_in else self._lobby(visitors)

    def _longest(self) -> float:
        return min(self.design.rules.longest(cell.settings) for cell in self.design.cells)

    def _lobby(self, visitors: list[Visitor]) -> Iterator[tuple[Room, RoomLog]]:
        """A condition is drawn as its team begins to gather, because it may decide the size."""
        rules, waiting = self.design.dropouts, list[Visitor]()
        for visitor in (*visitors, Visitor(0, math.inf)):
            patient = rules.on_lobby_timeout == "wait" and visitor.number
            while waiting and not patient and waiting[0].arrival + rules.lobby_seconds < visitor.arrival:
                yield from self._time_out(waiting, waiting[0].arrival + rules.lobby_seconds)
            if not visitor.number:
                return
            waiting.append(visitor)
            if (cell := self._draw(visitor.arrival)) is None:
                self._release(waiting.pop(), visitor.arrival)
            elif len(waiting) >= (size := self.design.team_size(cell)):
                yield self._play_team(cell, waiting[:size], visitor.arrival)
                del waiting[:size]

    def _time_out(self, waiting: list[Visitor], now: float) -> Iterator[tuple[Room, RoomLog]]:
        cell = self._draw(now)
        if cell and (seats := self.design.seats_at_timeout(cell, len(waiting))):
            yield self._play_team(cell, waiting[: self.design.team_size(cell)], now, seats)
            del waiting[: self.design.team_size(cell)]
        else:
            self._release(waiting.pop(0), now)

    def _drop_in(self, visitors: list[Visitor]) -> Iterator[tuple[Room, RoomLog]]:
        design, crowds, current = self.design, [], dict[str, tuple[int, list[Visitor]]]()
        for visitor in visitors:
            if (cell := self._draw(visitor.arrival)) is None:
                self._release(visitor, visitor.arrival)
                continue
            key = design.room_key(cell, self._selected[cell.name])
            number, crowd = current.get(key, (0, []))
            is_full = design.simulated_seats + len(crowd) >= cell.settings.seats
            if not crowd or is_full or visitor.arrival >= crowd[0].arrival + self._longest():
                number, crowd = current[key] = len(crowds) + 1, []
                crowds.append(crowd)
            visitor.cell, visitor.seat = cell, design.simulated_seats + len(crowd) + 1
            crowd.append(visitor)
            self._assign(cell, number, 1, visitor.arrival, visitor.seat)
        for crowd in crowds:
            assert crowd[0].cell
            bots = range(1, design.simulated_seats + 1)
            yield self._play(crowd[0].cell, crowd, bots, crowd[0].arrival)

    def _draw(self, now: float) -> Cell | None:
        while self._freed and self._freed[0][0] <= now:
            self._filled[heappop(self._freed)[1]] -= 1
        seed = f"{self.design.slug}:{self.design.seed}:{self.seed}"
        return next_cell(self.design.cells, self._filled, seed, len(self._assignments) + 1)

    def _assign(self, cell: Cell, room: int, people: int, now: float, seat: int | None) -> None:
        self._assignments.append(
            AssignmentRow(
                draw=len(self._assignments) + 1,
                pilot=False,
                condition=cell.name,
                room=room,
                seat=seat,
                filled=orjson.dumps(dict(self._filled)).decode(),
                assigned_at=timestamp(self.start + now),
            )
        )
        self._filled[cell.name] += people

    def _play_team(
        self, cell: Cell, team: list[Visitor], now: float, seats: int = 0
    ) -> tuple[Room, RoomLog]:
        self._assign(cell, self._rooms + 1, len(team), now, None)
        for seat, visitor in enumerate(team, start=1):
            visitor.cell, visitor.seat = cell, seat
        bots = range(len(team) + 1, (seats or cell.settings.seats) + 1)
        return self._play(cell, team, bots, now, seats)

    def _play(
        self, cell: Cell, people: list[Visitor], bots: Sequence[int], now: float, seats: int = 0
    ) -> tuple[Room, RoomLog]:
        self._rooms += 1
        design, seed = self.design, f"{self.seed}:{self._rooms - 1}"
        opening = design.opening(cell, self._selected[cell.name], bots, seats)
        plan: list[tuple[float, Command]] = [
            (v.arrival - now, Join(seat=v.seat, settings=design.personal(v.cell)))
            for v in people
            if design.rules.drop_in and v.cell
        ]
        room, entries = play(design.rules, opening, self.start + now, seed, plan)
        if leavers := [visitor for visitor in people if self._rng.random() < self.dropout]:
            # Only a first play tells how long the game lasts, and so when they could leave it.
            for visitor in leavers:
                since, until = room.state.joined_at[visitor.seat], room.state.acted_at[visitor.seat]
                leave = Leave(seat=visitor.seat, outcome="dropped", remedy=design.dropouts.remedy)
                plan.append((self._rng.uniform(since, until) - self.start - now, leave))
            room, entries = play(design.rules, opening, self.start + now, seed, plan)
        seated = [self._seated(visitor, room) for visitor in people]
        return room, RoomLog(self._rooms, entries, seated, "" if design.rules.drop_in else cell.name)

    def _seated(self, visitor: Visitor, room: Room) -> Person:
        assert visitor.cell
        state, seat = room.state, visitor.seat
        left = state.departures[seat]
        stayed = left.outcome in ("finished", "broke_up") and not room.game.drop_in
        end = (state.time if stayed else state.acted_at[seat]) - self.start
        if left.outcome != "finished" or state.lineup == "replaced":
            heappush(self._freed, (end, visitor.cell.name))
        return self._person(
            visitor,
            end,
            status=left.outcome,
            condition=visitor.cell.name,
            room=self._rooms,
            seat=seat,
            lobby_seconds=abs(round(state.joined_at[seat] - self.start - visitor.arrival, 3)),
            **left.model_dump(exclude={"seat", "outcome"}),
        )

    def _release(self, visitor: Visitor, now: float) -> None:
        person = self._person(
            visitor,
            now,
            status="unmatched",
            lobby_seconds=round(now - visitor.arrival, 3),
            waiting_cents=self.design.pay.waiting_cents,
        )
        self._unseated.append(person)

    def _person(self, visitor: Visitor, end: float, **fields: object) -> Person:
        row = ParticipantRow.model_validate(
            {
                "participant": visitor.number,
                "simulated": True,
                "consented_at": timestamp(self.start + visitor.arrival),
                "total_seconds": round(end - visitor.arrival, 3),
                "currency": self.design.pay.currency,
                **fields,
            }
        )
        asked = (q for q in self.design.questionnaires if q.when == "before" or row.status == "finished")
        return Person(row, [fill(q, f"{self.seed}:{visitor.number}") for q in asked])
