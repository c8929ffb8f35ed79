"""Events: the facts that a room's log is made of."""

from typing import Annotated, Any, ClassVar, Literal

from swaylab.engine.settings import Pay, Record


class FreeText:
    """Marks a field that holds what a participant typed."""


Typed = Annotated[str, FreeText]
Cause = Literal["players", "deadline", "experimenter"]


class Event(Record):
    """Something that happened. It is stored under its class's name, so that name must last."""

    table: ClassVar[str | None] = None
    """The export table in which each such event is one row."""
    quiet: ClassVar[bool] = False
    """True if it can change no region of any view, which spares computing them."""


class RoomOpened(Event):
    settings: dict[str, Any]
    material: dict[str, list[dict[str, Any]]]
    pay: Pay
    simulated: tuple[int, ...]


class StageOpened(Event):
    stage: str
    round: int
    duration: float
    deadline: float


class SeatDone(Event):
    seat: int


class StageClosed(Event):
    table = "stages"

    step: int
    """The stage's position in the room's game, from 1."""
    round: int
    """The round, from 1; 0 before the first."""
    stage: str
    """The stage's name."""
    allowed: float
    """Seconds that the stage could last."""
    used: float
    """Seconds that it lasted, not counting outages."""
    ended_by: Cause
    """`players` if they finished it early, `experimenter` if staff did, otherwise `deadline`."""


class TimeRestored(Event):
    table = "outages"

    step: int
    """The stage that was running, as in stages.csv."""
    round: int
    """The round."""
    stage: str
    """The stage's name."""
    lost: float
    """Seconds for which no server was running the room. They were added to the stage."""


class Said(Event):
    table = "messages"
    quiet = True

    round: int
    """The round."""
    step: int
    """The stage, as in stages.csv."""
    seat: int
    """Who wrote the message."""
    text: Typed
    """The message as typed, without surrounding spaces."""


class RoomFinished(Event):
    bonus_cents: tuple[int, ...]


CORE_EVENTS: tuple[type[Event], ...] = (
    RoomOpened,
    StageOpened,
    SeatDone,
    StageClosed,
    TimeRestored,
    Said,
    RoomFinished,
)
