"""The export's tables that aren't a game's events, and what an export is made from."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import ClassVar, Literal, NamedTuple

from swaylab.engine.room import Entry
from swaylab.engine.settings import Record


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


class InRoom(Record):
    """The columns that every event's row gets."""

    room: int
    """The room's number in the study, as in rooms.csv."""
    seconds: float
    """Seconds from the room's beginning to this row's event, outages included."""


class RoomRow(Record):
    table: ClassVar[str] = "rooms"

    room: int
    """The room's number in the study."""
    status: Literal["running", "finished"]
    """`running` or `finished`. A running room's tables end where its play has got to."""
    seats: int
    """Players in the room."""
    simulated_seats: int
    """How many of them were simulated."""
    started_at: str
    """When the room began (ISO 8601, UTC)."""
    duration: float
    """Seconds from then to its latest event."""
    outage_seconds: float
    """Seconds lost to outages and given back, as in outages.csv."""


class SeatRow(Record):
    table: ClassVar[str] = "seats"

    room: int
    """The room's number in the study."""
    seat: int
    """The seat's number in the room, drawn at random."""
    name: str
    """What teammates saw the seat called."""
    participant: int | None
    """Who sat there, as in participants.csv; blank for a simulated teammate."""
    simulated: bool
    """Whether a simulated player played the seat."""
    commands: int
    """How many of the seat's actions were accepted. 0 means that it never took part."""


class ParticipantRow(Record):
    table: ClassVar[str] = "participants"

    participant: int
    """The participant's number, which their last page shows them."""
    status: str
    """`instructions`, `waiting`, `playing`, `finished`, `unmatched` or `screened_out`."""
    simulated: bool
    """Whether this is a simulated participant."""
    room: int | None = None
    """Their room; blank if they had none."""
    seat: int | None = None
    """Their seat; blank if they had none."""
    consented_at: str
    """When they gave consent (ISO 8601, UTC)."""
    check_attempts: int | None = None
    """Their tries at the comprehension check; blank if simulated."""
    lobby_seconds: float | None = None
    """How long they waited in the lobby; blank if they have not left it, or are simulated."""
    currency: str
    """The currency of their pay."""
    base_cents: int = 0
    """Base pay owed, in cents; 0 until their game ends."""
    bonus_cents: int = 0
    """Bonus owed, in cents; 0 until their game ends."""
    waiting_cents: int = 0
    """Pay owed for waiting without getting a team, in cents."""


class RoomLog(NamedTuple):
    number: int
    entries: Iterable[Entry]
    participants: Sequence[ParticipantRow]
