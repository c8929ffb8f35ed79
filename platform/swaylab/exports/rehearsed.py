"""Rehearsing a whole study on a virtual clock, straight into an export. Needs no database."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from swaylab.engine.rehearsal import play
from swaylab.engine.room import Entry, Room
from swaylab.engine.settings import Material
from swaylab.errors import UserError
from swaylab.exports.folder import write_export
from swaylab.exports.records import ParticipantRow, RoomLog, timestamp
from swaylab.studies.design import Design

START = datetime(2000, 1, 1, tzinfo=UTC).timestamp()  # Fixed, so that a seed gives the same files.


def play_rooms(
    design: Design, material: Material, count: int, seed: int, start: float = START
) -> Iterator[tuple[Room, list[Entry]]]:
    """Play rooms in which every seat is simulated."""
    selected = design.rules.select(design.game_settings, material)
    opening = design.opening(selected, simulated=range(1, design.game_settings.seats + 1))
    return (play(design.rules, opening, start, f"{seed}:{room}") for room in range(count))


def rehearse(
    design: Design,
    material: Material,
    participants: int,
    seed: int,
    out: Path,
    on_room: Callable[[], None] = lambda: None,
) -> dict[str, int]:
    """Those who are left over when the rooms are full go unmatched, as they would in the lobby."""
    size, pay = design.people_per_room, design.pay
    if participants < size:
        raise UserError(f"A room takes {size} participants, so {participants} cannot fill one.")
    played = play_rooms(design, material, participants // size, seed)
    numbers = iter(range(1, participants + 1))
    person = partial(
        ParticipantRow, simulated=True, consented_at=timestamp(START), currency=pay.currency
    )

    def logs() -> Iterator[RoomLog]:
        for number, (room, entries) in enumerate(played, start=1):
            people = [
                person(
                    participant=next(numbers),
                    status="finished",
                    room=number,
                    seat=seat,
                    base_cents=pay.base_cents,
                    bonus_cents=bonus,
                )
                for seat, bonus in enumerate((room.state.bonus_cents or ())[:size], start=1)
            ]
            yield RoomLog(number, entries, people)
            on_room()

    left_over = (
        person(participant=number, status="unmatched", waiting_cents=pay.waiting_cents)
        for number in numbers
    )
    return write_export(out, design.model_copy(update={"rehearsal": True}), logs(), left_over)
