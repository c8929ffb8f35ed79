"""Rehearsing a study on a virtual clock, from consent to pay. Needs no database."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from random import Random

import orjson

from swaylab.attendance.leaving import dismissal
from swaylab.engine.codec import Entry
from swaylab.engine.interventions import Join
from swaylab.engine.pay import Conduct, Earnings, earnings
from swaylab.engine.rehearsal import Absences, play
from swaylab.engine.room import Room
from swaylab.engine.settings import Material
from swaylab.errors import UserError
from swaylab.exports.records import (
    ParticipantRecord,
    ParticipantRow,
    RoomLog,
    StudyData,
    VersionRecord,
    timestamp,
)
from swaylab.lobby.quotas import Quotas
from swaylab.rehearsals.lobby import Lobby, PlannedRoom, SimulatedParticipant, patience
from swaylab.studies import flow
from swaylab.studies.design import Design
from swaylab.studies.questionnaires.schema import Filled
from swaylab.studies.questionnaires.simulated import fill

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
    gaps: Sequence[float] = ()
    """Seconds before each of the first consents, in place of the arrival rate."""

    def __post_init__(self) -> None:
        design, rate = self.design, self.arrivals_per_minute
        size = min(map(design.team_size, design.conditions))
        if not size <= self.participants <= MAX_PARTICIPANTS:
            raise UserError(
                f"A rehearsal needs {size} to {MAX_PARTICIPANTS:,} participants, since a room "
                f"takes {size}, and not {self.participants:,}."
            )
        if not 0 <= self.dropout <= 1 or not (rate is None or 0.001 <= rate < math.inf):
            raise UserError("The dropout rate must be 0 to 1, and the arrival rate 0.001 or more.")
        # Without a seed of its own, a rehearsal deals conditions and seats out as the study will.
        run = f"live:{self.seed}" if self.seed else "live"
        quotas = Quotas(design, run, scale=1 if self.stop_at_targets else self.participants)
        self._selected = design.select(self.material)
        self._rng = Random(f"crowd:{self.seed}")
        self._lobby = Lobby(design, self._selected, quotas)
        self.leavers: set[int] = set()
        """The participants who walked away. One whose seat was kept may count as finished."""

    def data(self, logs: Iterable[RoomLog] | None = None) -> StudyData:
        """Rooms are played as they are read. Give their `logs` to look at them on the way."""
        design = self.design.model_copy(update={"rehearsal": True})
        facts = {"version": 1, "sha256": design.digest(self.material)}
        logs = logs or (log for _, log in self.rooms())
        versions = [VersionRecord(design, self.material, facts, design.as_data())]
        return StudyData(versions, logs, self.unseated(), self._lobby.assignments)

    def rooms(self) -> Iterator[tuple[Room, RoomLog]]:
        return map(self._play, self._planned_rooms())

    def unseated(self) -> Iterator[ParticipantRecord]:
        """Those who got no room. Read it after the rooms."""
        earned = earnings(self.design.pay, Conduct("unmatched", share_waited=1))
        for person, now in self._lobby.released:
            conditions = [condition.name for condition in self._lobby.groups[person.group]]
            yield self._record(
                person,
                now,
                status="unmatched",
                waited_for=orjson.dumps(conditions).decode(),
                lobby_seconds=round(now - person.ready, 3),
                **earned._asdict(),
            )

    def _planned_rooms(self) -> Iterator[PlannedRoom]:
        lobby, now, reading = self._lobby, self.start, deque[SimulatedParticipant]()
        for number in range(1, self.participants + 1):
            now += self._gap(number)
            yield from self._pass_time(reading, now)
            while lobby.is_full(now) and lobby.next_freed is not None:
                now = lobby.next_freed + self._gap(number)
                yield from self._pass_time(reading, now)
            if lobby.is_full(now):
                break
            leaves = self._rng.random() < self.dropout
            reading.append(SimulatedParticipant(number, now, now + self.seconds_before, leaves))
            lobby.consent(reading[-1])
        yield from self._pass_time(reading, math.inf)

    def _gap(self, number: int) -> float:
        """Seconds to the next consent. People who share a team code have arranged to meet."""
        design = self.design
        if number <= len(self.gaps):
            return self.gaps[number - 1]
        if self._lobby.codes_to_give:
            return 0
        if self.arrivals_per_minute:
            together = design.team_size(design.conditions[0]) if design.team_codes else 1
            return self._rng.expovariate(self.arrivals_per_minute / 60 / together)
        if not design.game.drop_in:
            return 0
        shortest = min(design.game.longest(condition.settings) for condition in design.conditions)
        return min(DROP_IN_GAP, shortest / 2 / self.participants)

    def _pass_time(
        self, reading: deque[SimulatedParticipant], until: float
    ) -> Iterator[PlannedRoom]:
        while reading and reading[0].ready <= until:
            yield from self._lobby.pass_time(reading[0].ready)
            yield from self._lobby.admit(reading.popleft())
        yield from self._lobby.pass_time(until)

    def _play(self, planned: PlannedRoom) -> tuple[Room, RoomLog]:
        away_since = self._draw_absences(planned)
        room, entries = self._game(planned, away_since)
        away = {seat for seat, since in away_since.items() if since < room.state.left_at[seat]}
        self.leavers.update(person.number for person in planned.people if person.seat in away)
        if not room.game.drop_in:
            self._free_places(planned, room)
        people = [self._seated(p, planned, room, p.seat in away) for p in planned.people]
        condition = "" if room.game.drop_in else planned.condition.name
        return room, RoomLog(planned.number, entries, people, condition)

    def _draw_absences(self, planned: PlannedRoom) -> dict[int, float]:
        """Only a first play tells how long they would stay. A drop-in room's needs nobody else."""
        leavers = [person for person in planned.people if person.leaves]
        if not leavers:
            return {}
        state = self._game(replace(planned, people=leavers), {})[0].state
        seats = [person.seat for person in leavers]
        return {
            seat: self._rng.uniform(state.joined_at[seat], state.acted_at[seat]) for seat in seats
        }

    def _game(
        self, planned: PlannedRoom, away_since: Mapping[int, float]
    ) -> tuple[Room, list[Entry]]:
        design, condition = self.design, planned.condition
        opening = design.opening(
            condition, self._selected[condition.name], planned.simulated, planned.seats
        )
        arrivals = [
            (
                person.ready - planned.opened,
                Join(seat=person.seat, settings=design.personal(person.condition)),
            )
            for person in planned.people
            if design.game.drop_in and person.condition
        ]
        absences = Absences(
            away_since,
            patience(design),
            lambda room, away, now: dismissal(room, design.dropouts, away, now),
        )
        seed = f"{self.seed}:{planned.number - 1}"
        return play(design.game, opening, planned.opened, seed, arrivals, absences=absences)

    def _free_places(self, planned: PlannedRoom, room: Room) -> None:
        state, seats = room.state, [person.seat for person in planned.people]
        lost = sorted(state.left_at[s] for s in seats if state.departures[s].outcome != "finished")
        if not lost:
            return
        # A room is no longer complete, and nobody holds a place beside a program, from then on.
        is_void = self.design.target_unit == "rooms" or state.simulated.intersection(seats)
        for when in [lost[0]] * planned.places if is_void else lost[: planned.places]:
            self._lobby.free(planned.condition, when)

    def _seated(
        self, person: SimulatedParticipant, planned: PlannedRoom, room: Room, is_away: bool
    ) -> ParticipantRecord:
        assert person.condition
        left = room.state.departures[person.seat]
        status: str = left.outcome
        end: float | None = room.state.left_at[person.seat]
        if end and status == "finished" and not is_away:
            end += self.seconds_after
        elif status == "finished" and flow.after(self.design, flow.GAME):
            status = "closing"
            end = None
        return self._record(
            person,
            end,
            status=status,
            condition=person.condition.name,
            room=planned.number,
            seat=person.seat,
            lobby_seconds=round(max(0.0, planned.opened - person.ready), 3),
            **left.model_dump(include=set(Earnings._fields)),
        )

    def _record(
        self, person: SimulatedParticipant, end: float | None, **fields: object
    ) -> ParticipantRecord:
        row = ParticipantRow.model_validate(
            {
                "participant": person.number,
                "simulated": True,
                "consented_at": timestamp(person.consented),
                "total_seconds": None if end is None else round(end - person.consented, 3),
                "currency": self.design.pay.currency,
                **fields,
            }
        )
        responses = []
        for asked in flow.questionnaires_due(self.design, row.status in ("closing", "finished")):
            if asked.when == "after" and row.status == "closing":
                responses.append(Filled(asked, None, [], ""))
            else:
                responses.append(fill(asked, f"{self.seed}:{person.number}"))
        return ParticipantRecord(row, responses)
