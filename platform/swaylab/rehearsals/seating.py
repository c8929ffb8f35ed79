"""From the lobby to a room, by the rules of the live lobby, on a virtual clock."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from swaylab.engine.settings import Material
from swaylab.rehearsals.places import Places
from swaylab.studies.conditions import Cell
from swaylab.studies.design import Design

CLOSING_SECONDS = 1800
"""Nobody is sent into a drop-in room with less time left than this, or than half of its own."""


@dataclass
class Visitor:
    number: int
    consented: float
    ready: float
    """When they reach the lobby."""
    leaves: bool
    """Whether they will walk away during their game."""
    cell: Cell | None = None
    seat: int = 0
    waited_for: list[str] = field(default_factory=list)
    """The conditions that they could have got, if they got none."""


@dataclass
class Party:
    """Those who share a room."""

    number: int
    cell: Cell
    opened: float
    seats: int
    bots: range
    people: list[Visitor] = field(default_factory=list)

    def add(self, visitor: Visitor, cell: Cell, seat: int) -> None:
        visitor.cell, visitor.seat = cell, seat
        self.people.append(visitor)


class Seating(ABC):
    """Gives each party as soon as nobody else can join it. Play it before asking for the next."""

    def __init__(self, design: Design, selected: Mapping[str, Material], places: Places) -> None:
        self.design, self.selected, self.places = design, selected, places
        self.released: list[tuple[Visitor, float]] = []
        self.rooms = 0

    @abstractmethod
    def admit(self, visitor: Visitor) -> Iterator[Party]: ...

    @abstractmethod
    def pass_time(self, until: float) -> Iterator[Party]:
        """Infinity says that nobody else is coming."""


class Lobby(Seating):
    """One queue stands for all tracks: the live lobby fills a team before it starts another."""

    def __init__(self, design: Design, selected: Mapping[str, Material], places: Places) -> None:
        super().__init__(design, selected, places)
        self.waiting: list[Visitor] = []
        self.latest = -math.inf

    def admit(self, visitor: Visitor) -> Iterator[Party]:
        self.waiting.append(visitor)
        now = self.latest = visitor.ready
        while True:
            cell = self.places.draw(now)
            size = self.design.team_size(cell or self.design.cells[0])
            if len(self.waiting) < size:
                return
            if cell:
                yield self._seat(cell, cell.settings.seats, now)
            else:
                self._release(size, now)

    def pass_time(self, until: float) -> Iterator[Party]:
        rules = self.design.dropouts
        if rules.on_lobby_timeout == "wait" and until < math.inf:
            return
        while self.waiting and (due := self.waiting[0].ready + rules.lobby_seconds) < until:
            now = max(due, self.latest)
            cell = self.places.draw(now)
            if cell and (seats := self.design.seats_at_timeout(cell, len(self.waiting))):
                yield self._seat(cell, seats, now)
            else:
                self._release(1, now)

    def _seat(self, cell: Cell, seats: int, now: float) -> Party:
        team = self.waiting[: self.design.team_size(cell)]
        del self.waiting[: len(team)]
        self.rooms += 1
        party = Party(self.rooms, cell, now, seats, bots=range(len(team) + 1, seats + 1))
        for seat, visitor in enumerate(team, start=1):
            party.add(visitor, cell, seat)
        holds_places = len(party.bots) <= self.design.simulated_seats
        self.places.take(cell, len(team) if holds_places else 0, party.number, None, now)
        return party

    def _release(self, people: int, now: float) -> None:
        design = self.design
        size = design.team_size(self.places.draw(now) or design.cells[0])
        for visitor in self.waiting[:people]:
            visitor.waited_for = [c.name for c in design.cells if design.team_size(c) == size]
            self.released.append((visitor, now))
        del self.waiting[:people]


class DropIn(Seating):
    def __init__(self, design: Design, selected: Mapping[str, Material], places: Places) -> None:
        super().__init__(design, selected, places)
        self.keys = {cell.name: design.room_key(cell, selected[cell.name]) for cell in design.cells}
        self.open: dict[str, Party] = {}

    def admit(self, visitor: Visitor) -> Iterator[Party]:
        now, design = visitor.ready, self.design
        if (cell := self.places.draw(now)) is None:
            visitor.waited_for = [cell.name for cell in design.cells]
            self.released.append((visitor, now))
            return
        key, longest = self.keys[cell.name], design.rules.longest(cell.settings)
        if party := self.open.get(key):
            is_closing = party.opened + longest <= now + min(CLOSING_SECONDS, longest / 2)
            if is_closing or len(party.bots) + len(party.people) >= party.seats:
                yield self.open.pop(key)
        if key not in self.open:
            self.rooms += 1
            bots = range(1, design.simulated_seats + 1)
            self.open[key] = Party(self.rooms, cell, now, cell.settings.seats, bots)
        party = self.open[key]
        party.add(visitor, cell, len(party.bots) + len(party.people) + 1)
        self.places.take(cell, 1, party.number, visitor.seat, now)
        if visitor.leaves:  # The room is played later, so count as if they left on arrival.
            self.places.free(cell, min(now + patience(design), party.opened + longest))

    def pass_time(self, until: float) -> Iterator[Party]:
        while until == math.inf and self.open:
            yield self.open.pop(next(iter(self.open)))


def patience(design: Design) -> float:
    """Seconds for which the seat of someone who walked away is kept."""
    return math.inf if design.dropouts.on_leaving == "wait" else design.dropouts.away_seconds
