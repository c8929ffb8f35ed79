"""Rehearsing a study on a virtual clock, from consent to pay. Needs no database."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from random import Random

import orjson

from swaylab.engine.commands import Command
from swaylab.engine.interventions import Join, Leave
from swaylab.engine.presence import Disconnect
from swaylab.engine.rehearsal import play
from swaylab.engine.room import Entry, Room
from swaylab.engine.settings import Material
from swaylab.errors import UserError
from swaylab.exports.records import Edition, ParticipantRow, Person, RoomLog, StudyData, timestamp
from swaylab.questionnaires.schema import Filled
from swaylab.questionnaires.simulated import fill
from swaylab.rehearsals.absence import Absence, with_absences
from swaylab.rehearsals.places import Places
from swaylab.rehearsals.seating import DropIn, Lobby, Party, Visitor, patience
from swaylab.studies.design import Design

START = datetime(2000, 1, 1, tzinfo=UTC).timestamp()  # Fixed, so that a seed gives the same files.
MAX_PARTICIPANTS = 100_000
DROP_IN_GAP = 20.0
"""Seconds between arrivals in a drop-in room, when no rate is given."""


@dataclass
class Rehearsal:
    """Play it once, through `data` or `rooms`. Without a rate, everyone is there from the start."""

    design: Design
    material: Material
    participants: int
    """The most people who consent. A study that is full turns the rest away at its link."""
    seed: int = 0
    arrivals_per_minute: float | None = None
    dropout: float = 0.0
    """The chance that a participant walks away at some moment of their game."""
    start: float = START
    seconds_before: float = 0.0
    """From consent to the lobby."""
    seconds_after: float = 0.0
    """From the end of a finished game to the last page."""
    stop_at_targets: bool = True
    """If not, targets only give the proportions in which conditions are dealt out."""

    def __post_init__(self) -> None:
        design, rate = self.design, self.arrivals_per_minute
        size = min(map(design.team_size, design.cells))
        if not size <= self.participants <= MAX_PARTICIPANTS:
            raise UserError(
                f"A rehearsal needs {size} to {MAX_PARTICIPANTS:,} participants, since a room "
                f"takes {size}, and not {self.participants:,}."
            )
        if not 0 <= self.dropout <= 1 or not (rate is None or 0.001 <= rate < math.inf):
            raise UserError("The dropout rate must be 0 to 1, and the arrival rate 0.001 or more.")
        scale = 1 if self.stop_at_targets else self.participants
        cells = [cell._replace(target=cell.target * scale) for cell in design.cells]
        self._selected, self._rng = design.select(self.material), Random(f"crowd:{self.seed}")
        self._places = Places(cells, f"{design.slug}:{design.seed}:{self.seed}")
        seating = DropIn if design.rules.drop_in else Lobby
        self._seating = seating(design, self._selected, self._places)
        self.leavers: set[int] = set()
        """The participants who walked away. One whose seat was kept may count as finished."""

    def data(self, logs: Iterable[RoomLog] | None = None) -> StudyData:
        """Rooms are played as they are read. Give their `logs` to look at them on the way."""
        design = self.design.model_copy(update={"rehearsal": True})
        facts = {"version": 1, "sha256": design.digest(self.material)}
        logs = logs or (log for _, log in self.rooms())
        editions = [Edition(design, self.material, facts, design.as_data())]
        return StudyData(editions, logs, self.unseated(), self._places.assignments)

    def rooms(self) -> Iterator[tuple[Room, RoomLog]]:
        return map(self._play, self._parties())

    def unseated(self) -> Iterator[Person]:
        """Those who got no room. Read it after the rooms."""
        for visitor, now in self._seating.released:
            yield self._person(
                visitor,
                now,
                status="unmatched",
                waited_for=orjson.dumps(visitor.waited_for).decode(),
                lobby_seconds=round(now - visitor.ready, 3),
                waiting_cents=self.design.pay.waiting_cents,
            )

    def _parties(self) -> Iterator[Party]:
        now, reading = self.start, deque[Visitor]()
        for number in range(1, self.participants + 1):
            now += self._gap(number)
            yield from self._pass_time(reading, now)
            while self._places.is_full(now) and (freed := self._places.next_freed) is not None:
                now = freed + self._gap(number)
                yield from self._pass_time(reading, now)
            if self._places.is_full(now):
                break
            leaves = self._rng.random() < self.dropout
            reading.append(Visitor(number, now, now + self.seconds_before, leaves))
        yield from self._pass_time(reading, math.inf)

    def _gap(self, number: int) -> float:
        """Seconds to the next consent. People who share a team code have arranged to meet."""
        design = self.design
        if self.arrivals_per_minute:
            together = design.team_size(design.cells[0]) if design.team_codes else 1
            rate = self.arrivals_per_minute / 60 / together
            return 0 if (number - 1) % together else self._rng.expovariate(rate)
        if not design.rules.drop_in:
            return 0
        shortest = min(design.rules.longest(cell.settings) for cell in design.cells)
        return min(DROP_IN_GAP, shortest / 2 / self.participants)

    def _pass_time(self, reading: deque[Visitor], until: float) -> Iterator[Party]:
        while reading and reading[0].ready <= until:
            yield from self._seating.pass_time(reading[0].ready)
            yield from self._seating.admit(reading.popleft())
        yield from self._seating.pass_time(until)

    def _play(self, party: Party) -> tuple[Room, RoomLog]:
        planned = self._plan_absences(party)
        room, entries = self._game(party, planned)
        absences = {s: away for s, away in planned.items() if away.since < _left_at(room, s, away)}
        self.leavers.update(visitor.number for visitor in party.people if visitor.seat in absences)
        if not room.game.drop_in:
            self._free_places(party, room, absences)
        people = [self._seated(v, party, room, absences.get(v.seat)) for v in party.people]
        condition = "" if room.game.drop_in else party.cell.name
        return room, RoomLog(party.number, entries, people, condition)

    def _plan_absences(self, party: Party) -> dict[int, Absence]:
        """Only a first play tells how long they would stay. A drop-in room's needs nobody else."""
        if not (leavers := [visitor for visitor in party.people if visitor.leaves]):
            return {}
        state, absences = self._game(replace(party, people=leavers), {})[0].state, {}
        for seat in (visitor.seat for visitor in leavers):
            since = self._rng.uniform(state.joined_at[seat], state.acted_at[seat])
            absences[seat] = Absence(state.joined_at[seat], since, since + patience(self.design))
        return absences

    def _game(self, party: Party, absences: Mapping[int, Absence]) -> tuple[Room, list[Entry]]:
        design, cell = self.design, party.cell
        opening = design.opening(cell, self._selected[cell.name], party.bots, party.seats)
        plan: list[tuple[float, Command]] = [
            (v.ready - party.opened, Join(seat=v.seat, settings=design.personal(v.cell)))
            for v in party.people
            if design.rules.drop_in and v.cell
        ]
        for seat, absence in absences.items():
            leave = Leave(seat=seat, outcome="dropped", remedy=design.dropouts.remedy)
            if not design.rules.drop_in:
                lost = Disconnect(seat=seat, since=absence.since)
                plan.append((absence.since - party.opened, lost))
            plan.append((absence.until - party.opened, leave))
        game = with_absences(design.rules, absences) if absences else design.rules
        return play(game, opening, party.opened, f"{self.seed}:{party.number - 1}", plan)

    def _free_places(self, party: Party, room: Room, absences: Mapping[int, Absence]) -> None:
        """Nobody holds a place in a room where a program has stood in for a person."""
        state = room.state
        if len(party.bots) > self.design.simulated_seats:
            return
        replaced = [a.until for seat, a in absences.items() if seat in state.simulated]
        for visitor in party.people:
            if replaced or state.departures[visitor.seat].outcome != "finished":
                left = _left_at(room, visitor.seat, absences.get(visitor.seat))
                self._places.free(party.cell, min([left, *replaced]))

    def _seated(self, visitor: Visitor, party: Party, room: Room, away: Absence | None) -> Person:
        assert visitor.cell
        seat, left = visitor.seat, room.state.departures[visitor.seat]
        has_more = any(q.when == "after" and q.questions for q in self.design.questionnaires)
        status = "closing" if left.outcome == "finished" and away and has_more else left.outcome
        after = self.seconds_after if status == "finished" and not away else 0
        return self._person(
            visitor,
            None if status == "closing" else _left_at(room, seat, away) + after,
            status=status,
            condition=visitor.cell.name,
            room=party.number,
            seat=seat,
            lobby_seconds=round(max(0.0, party.opened - visitor.ready), 3),
            **left.model_dump(exclude={"seat", "outcome"}),
        )

    def _person(self, visitor: Visitor, end: float | None, **fields: object) -> Person:
        row = ParticipantRow.model_validate(
            {
                "participant": visitor.number,
                "simulated": True,
                "consented_at": timestamp(visitor.consented),
                "total_seconds": None if end is None else round(end - visitor.consented, 3),
                "currency": self.design.pay.currency,
                **fields,
            }
        )
        responses = []
        for questionnaire in self.design.questionnaires:
            if questionnaire.when == "before" or row.status == "finished":
                responses.append(fill(questionnaire, f"{self.seed}:{visitor.number}"))
            elif row.status == "closing":
                responses.append(Filled(questionnaire, None, [], ""))
        return Person(row, responses)


def _left_at(room: Room, seat: int, away: Absence | None) -> float:
    state = room.state
    if room.game.drop_in and state.departures[seat].outcome == "finished":
        return state.acted_at[seat]
    return min(state.time, away.until if away else math.inf)
