"""A room in memory: turns commands and the passing of time into log entries, and replays them."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple, Self

import orjson

from swaylab.engine.commands import Command, Refusal
from swaylab.engine.events import Event, RoomOpened, TimeRestored
from swaylab.engine.game import Game
from swaylab.engine.settings import Record
from swaylab.engine.state import State, View
from swaylab.engine.text import gettext_noop

Outage = tuple[float, float]
"""When no server was running: its start and end."""


class Entry(NamedTuple):
    """One row of a room's log, with all the events of one command or one deadline."""

    seq: int
    time: float
    seat: int
    """Who sent the command; 0 for the server's own entries."""
    command: str
    """The id that the sender gave the command."""
    events: str
    """JSON: a list of [the event's name, its fields]."""


class Room:
    """After any exception but Refusal the state may be half changed: replay the log anew."""

    state: State

    def __init__(self, game: Game[Any]) -> None:
        self.game = game
        self.seq = 0
        self.changes = 0
        """Counts the events that may have changed a region."""
        self._commands: set[tuple[int, str]] = set()

    @classmethod
    def replayed(cls, game: Game[Any], entries: Iterable[Entry]) -> Self:
        room = cls(game)
        room.replay(entries)
        return room

    def replay(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            for name, fields in orjson.loads(entry.events):
                self._apply(self.game.event_named[name](**fields), entry.time)
            self._note(entry)

    def open(self, opening: RoomOpened, now: float, rng: Random) -> Entry:
        def events() -> Iterator[Event]:
            yield opening
            yield from self.game.setup(self.state, rng)
            yield from self.game.advance(self.state, now, rng)

        return self._record(events(), now)

    def has_seen(self, seat: int, command_id: str) -> bool:
        return (seat, command_id) in self._commands

    def act(
        self, seat: int, command_id: str, step: int, command: Command, now: float, rng: Random
    ) -> Entry | None:
        """Carry out a command meant for stage `step`. Gives None if it was carried out before."""
        if self.has_seen(seat, command_id):
            return None
        state = self.state
        if state.finished or step != state.step or now >= state.deadline:
            raise Refusal(gettext_noop("That came too late: the game has moved on."))
        now = max(now, state.time)  # Servers' clocks differ a little; the log's never runs back.
        return self._record(self.game.decide(state, seat, command, now, rng), now, seat, command_id)

    def skip(self, step: int, now: float, rng: Random) -> Entry | None:
        """End stage `step` for an experimenter, unless it has ended already."""
        if self.state.finished or step != self.state.step:
            return None
        now = max(now, self.state.time)
        return self._record(self.game.advance(self.state, now, rng, "experimenter"), now)

    def tick(self, now: float, rng: Random, outages: Sequence[Outage] = ()) -> Entry | None:
        """Give back the time lost to outages, or else close a stage whose deadline has passed."""
        state = self.state
        if state.finished:
            return None
        if restored := self._restorations(outages):
            # Dating the entry after the outages is what keeps them from counting twice.
            return self._record(restored, max(now, *(end for _, end in outages)))
        if now >= state.deadline:
            return self._record(self.game.advance(state, now, rng), now)
        return None

    def view(self, seat: int) -> View:
        return self.game.view(self.state, seat)

    def _restorations(self, outages: Sequence[Outage]) -> list[TimeRestored]:
        state, deadline, events = self.state, self.state.deadline, []
        for start, end in outages:
            if (since := max(start, state.time)) < min(end, deadline):
                lost = round(end - since, 3)
                deadline += lost
                events.append(
                    TimeRestored(step=state.step, round=state.round, stage=state.stage, lost=lost)
                )
        return events

    def _record(
        self, events: Iterable[Event], now: float, seat: int = 0, command_id: str = ""
    ) -> Entry:
        applied = []
        try:
            for event in events:
                self._apply(event, now)
                applied.append((type(event).__name__, event))
        except Refusal as refusal:
            if applied:
                raise RuntimeError("A game must refuse before its first event.") from refusal
            raise
        text = orjson.dumps(applied, default=_fields).decode()
        return self._note(Entry(self.seq + 1, now, seat, command_id, text))

    def _apply(self, event: Event, time: float) -> None:
        if type(event) is RoomOpened:
            settings = self.game.settings(**event.settings)
            self.state = self.game.state(settings, event.material, event.pay, event.simulated)
        self.state.time = time
        self.game.evolve(self.state, event)
        self.changes += not event.quiet

    def _note(self, entry: Entry) -> Entry:
        self.seq = entry.seq
        if entry.seat:
            self._commands.add((entry.seat, entry.command))
        return entry


def _fields(record: Record) -> dict[str, Any]:
    return record.__dict__
