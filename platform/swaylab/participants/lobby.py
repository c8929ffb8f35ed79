"""Forming rooms from those who wait, and releasing those who have waited long enough."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from random import SystemRandom

import orjson
from django.db.models import Max

from swaylab.engine import room as engine
from swaylab.engine.events import RoomOpened
from swaylab.participants import briefing
from swaylab.participants.models import Participant, Status
from swaylab.participants.places import Places
from swaylab.rooms import log
from swaylab.rooms.models import Room
from swaylab.studies.conditions import Cell
from swaylab.studies.models import Phase, Study

SILENT_AFTER = 4.0
PREVIEW_CROWD = 5
"""Simulated people in the preview of a drop-in room."""
CLOSING_SECONDS = 1800
"""Nobody is sent into a drop-in room with less time left than this, or than half of its own."""
RNG = SystemRandom()
OnRelease = Callable[[Sequence[Participant]], None]


def tend(study: Study, now: float, on_release: OnRelease) -> dict[int, int]:
    """Seat and release the people of a locked study. Gives, for each who waits on, how many do.

    One lock covers both, so whoever arrives at a timeout finds each person seated or released.
    """
    queues, counts = defaultdict(list), dict[int, int]()
    for person in study.participants.filter(status=Status.WAITING).prefetch_related("version"):
        alone = person.pk if person.phase == Phase.PREVIEW else 0
        queues[person.version_id, person.phase, person.track, person.team_code, alone].append(
            person
        )
    for people in queues.values():
        queue = Queue(people, now)
        queue.tend(on_release)
        counts |= dict.fromkeys((person.pk for person in people), len(queue.live()))
    return counts


def release(people: Sequence[Participant], now: float, on_release: OnRelease) -> None:
    for person in people:
        person.status, person.waiting_until, person.ended_at = Status.UNMATCHED, now, now
        person.save(update_fields=["status", "waiting_until", "ended_at"])
    on_release(people)


def teams(live: Sequence[Participant], size: int) -> Iterator[list[Participant]]:
    """Teams in which everyone has answered the roll call since the last of them connected."""
    team: list[Participant] = []
    for newest in sorted(live, key=lambda person: person.connected_at or 0):
        team = [p for p in team if (p.seen_at or 0) >= (newest.connected_at or 0)] + [newest]
        if len(team) == size:
            yield team
            team = []


@lru_cache(maxsize=256)
def _key_now(room: Room) -> str:
    """A room's key as this release works it out, which an earlier one may have stored otherwise."""
    first = next(log.entries(room.pk))
    return room.version.design.key_of(RoomOpened(**orjson.loads(first.events)[0][1]))


class Queue:
    """People who may be seated together."""

    def __init__(self, people: Sequence[Participant], now: float) -> None:
        self.people, self.now, first = people, now, people[0]
        self.version, self.design, self.phase = first.version, first.design, first.phase
        self.is_preview = self.phase == Phase.PREVIEW
        own = [self.design.cell(first.track)]
        self.cells = own if self.is_preview else briefing.tracks(self.version)[first.track]

    @cached_property
    def places(self) -> Places:
        return Places(self.version, self.phase)

    def waiting(self) -> list[Participant]:
        return [person for person in self.people if person.status == Status.WAITING]

    def live(self) -> list[Participant]:
        return [p for p in self.waiting() if (p.seen_at or 0) > self.now - SILENT_AFTER]

    def tend(self, on_release: OnRelease) -> None:
        rules, size = self.design.dropouts, self.design.team_size(self.cells[0])
        for team in teams(self.live(), 1 if self.is_preview else size):
            if cell := self.places.draw(self.cells):
                self.seat(team, cell)
            else:
                release(team, self.now, on_release)
        late = {
            p.pk for p in self.waiting() if (p.waiting_since or 0) <= self.now - rules.lobby_seconds
        }
        here = sorted(self.live(), key=lambda person: person.waiting_since or 0)
        if here and here[0].pk in late and (cell := self.places.draw(self.cells)):
            if seats := self.design.seats_at_timeout(cell, len(here)):
                self.seat(here[:size], cell, seats)
            elif rules.on_lobby_timeout == "wait":
                late = {p.pk for p in self.waiting() if p.pk in late and self.has_gone(p)}
        release([person for person in self.waiting() if person.pk in late], self.now, on_release)

    def has_gone(self, person: Participant) -> bool:
        """A reload must not cost a place to someone who has chosen to wait on."""
        heard = person.seen_at or person.connected_at or 0
        return person not in self.live() and heard < self.now - self.design.dropouts.away_seconds

    def seat(self, team: Sequence[Participant], cell: Cell, seats: int = 0) -> None:
        if self.design.rules.drop_in:
            room, seat = self.drop_in_seat(cell)
            order = [seat]
        else:
            order = RNG.sample(
                range(1, (seats or cell.settings.seats) + 1), seats or cell.settings.seats
            )
            room, seat = self.open_room(cell, order[len(team) :], seats, condition=cell.name), None
        self.places.record(cell, room, seat, len(team), self.now)
        for person, number in zip(team, order, strict=False):
            person.status, person.waiting_until = Status.PLAYING, self.now
            person.room, person.seat, person.condition = room, number, cell.name
            person.save(update_fields=["status", "waiting_until", "room", "seat", "condition"])

    def drop_in_seat(self, cell: Cell) -> tuple[Room, int]:
        """The seat is only reserved here. It is taken in the log when its socket connects."""
        design = self.design
        key = (
            ""
            if self.is_preview
            else design.room_key(cell, self.version.material.selected[cell.name])
        )
        margin = min(CLOSING_SECONDS, design.rules.longest(cell.settings) / 2)
        rooms = log.unfinished().filter(
            study_id=self.version.study_id, phase=self.phase, deadline__gt=self.now + margin
        )
        alike = (room for room in rooms.exclude(key="").order_by("-pk") if _key_now(room) == key)
        if room := next(alike, None):
            last = room.participants.aggregate(last=Max("seat"))["last"] or room.simulated_seats
            if last < cell.settings.seats:
                return room, last + 1
        bots = max(design.simulated_seats, PREVIEW_CROWD if self.is_preview else 0)
        return self.open_room(cell, range(1, bots + 1), key=key), bots + 1

    def open_room(self, cell: Cell, bots: Sequence[int], seats: int = 0, **fields: str) -> Room:
        room = engine.Room(self.design.rules)
        opening = self.design.opening(cell, self.version.material.selected[cell.name], bots, seats)
        first = room.open(opening, self.now, RNG)
        return log.create_room(self.version, room.state, [first], phase=self.phase, **fields)
