"""A game: settings, events, decide, evolve and view."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Generic

from swaylab.engine import chat
from swaylab.engine.commands import Command, Refusal
from swaylab.engine.events import (
    CORE_EVENTS,
    Cause,
    Event,
    RoomFinished,
    Said,
    SeatDone,
    StageClosed,
    StageOpened,
    TimeRestored,
)
from swaylab.engine.players import Player
from swaylab.engine.settings import Check, Material, MaterialKind, Settings
from swaylab.engine.stages import S, Stage
from swaylab.engine.state import View, region
from swaylab.engine.text import gettext_noop


class Game(ABC, Generic[S]):
    """The rules of a game as a sequence of stages. One instance serves every room."""

    name: ClassVar[str]
    title: ClassVar[str]
    settings: ClassVar[type[Settings]]
    materials: ClassVar[Mapping[str, MaterialKind]] = {}
    events: ClassVar[tuple[type[Event], ...]]
    player: ClassVar[type[Player]]
    analyses: ClassVar[tuple[str, ...]] = ()
    """The kinds of analysis that can read this game's export."""
    state: type[S]
    stages: Sequence[Stage[S]]

    def __init__(self) -> None:
        self.stage_named = {stage.name: stage for stage in self.stages}
        self.event_named = {event.__name__: event for event in (*CORE_EVENTS, *self.events)}
        self.command_named: dict[str, type[Command]] = {chat.Say.name: chat.Say}
        self.command_named |= {kind.name: kind for stage in self.stages for kind in stage.commands}

    def select(self, settings: Any, material: Material) -> Material:
        """The part of a study's material that its rooms play with. Raises UserError if unfit."""
        return material

    def checks(self, settings: Any) -> Sequence[Check]:
        """The comprehension questions that follow the instructions."""
        return ()

    @abstractmethod
    def longest(self, settings: Any) -> float:
        """Seconds that a game lasts if every stage runs to its deadline."""

    def setup(self, state: S, rng: Random) -> Iterable[Event]:
        """Draw whatever stays fixed for the room."""
        return ()

    @abstractmethod
    def following(self, state: S) -> tuple[Stage[S], int] | None:
        """The stage after the one that just closed, with its round; None ends the game."""

    def bonus_cents(self, state: S, seat: int) -> int:
        """What the seat has earned so far. The seat sees it at all times."""
        return 0

    def decide(
        self, state: S, seat: int, command: Command, now: float, rng: Random
    ) -> Iterator[Event]:
        stage = self.stage_named[state.stage]
        if isinstance(command, chat.Say):
            if not stage.chat:
                raise Refusal(gettext_noop("The chat is closed for now."))
            yield chat.decide(state, seat, command, now)
            return
        if not isinstance(command, stage.commands):
            raise Refusal(gettext_noop("You cannot do that at this point in the game."))
        yield from stage.decide(state, seat, command, now, rng)
        if stage.is_over(state):
            yield from self.advance(state, now, rng, "players")

    def advance(
        self, state: S, now: float, rng: Random, cause: Cause = "deadline"
    ) -> Iterator[Event]:
        """Close the running stage, if there is one, then open the next or finish."""
        if state.step:
            yield from self.stage_named[state.stage].close(state, rng)
            yield StageClosed(
                step=state.step,
                round=state.round,
                stage=state.stage,
                allowed=state.duration,
                used=state.used(now),
                ended_by=cause,
            )
        if (following := self.following(state)) is None:
            yield RoomFinished(bonus_cents=tuple(self.bonus_cents(state, s) for s in state.seats))
            return
        stage, number = following
        duration = round(stage.seconds(state, now), 3)
        yield StageOpened(
            stage=stage.name, round=number, duration=duration, deadline=now + duration
        )
        yield from stage.open(state, rng)

    def evolve(self, state: S, event: Event) -> None:
        """Apply an event. A game handles its own and passes the others here."""
        if type(event) is Said:
            chat.evolve(state, event)
        elif type(event) is SeatDone:
            state.done.add(event.seat)
        elif type(event) is StageOpened:
            state.step += 1
            state.stage, state.round = event.stage, event.round
            state.duration, state.deadline = event.duration, event.deadline
            state.done = set()
        elif type(event) is TimeRestored:
            state.deadline += event.lost
        elif type(event) is RoomFinished:
            state.bonus_cents = event.bonus_cents

    def view(self, state: S, seat: int) -> View:
        stage = self.stage_named[state.stage]
        regions = stage.view(state, seat)
        regions["clock"] = region(
            "rooms/clock.html", title=stage.title, deadline=state.deadline, duration=state.duration
        )
        regions["pay"] = region(
            "rooms/pay.html",
            currency=state.pay.currency,
            cents=state.pay.base_cents + self.bonus_cents(state, seat),
        )
        regions["chat"] = region(
            "rooms/chat_state.html", open=stage.chat, length=state.settings.chat_length
        )
        return View(state.step, state.stage, regions, state.chat)
