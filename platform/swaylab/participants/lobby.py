"""Forming rooms from those who wait, and releasing those who have waited long enough."""

from collections.abc import Callable, Iterator, Sequence
from random import SystemRandom

from swaylab.engine.room import Room
from swaylab.participants.models import Participant, Status
from swaylab.rooms import log
from swaylab.studies.models import Study

SILENT_AFTER = 4.0
RNG = SystemRandom()
OnRelease = Callable[[Study, Sequence[Participant]], None]


def lock(study_id: int) -> Study:
    """Take the study's lobby for the rest of the transaction."""
    return Study.objects.select_for_update(no_key=True).get(pk=study_id)


def tend(study: Study, now: float, on_release: OnRelease) -> int:
    """Seat and release the people of a locked study. Gives how many live ones still wait.

    One lock covers both, so whoever arrives at a timeout finds each person seated or released.
    """
    waiting = list(study.participants.filter(status=Status.WAITING))
    live = [person for person in waiting if (person.seen_at or 0) > now - SILENT_AFTER]
    for team in teams(live, study.design.people_per_room):
        open_room(study, team, now)
    since = now - study.design.lobby_seconds
    expired = [p for p in waiting if p.status == Status.WAITING and (p.waiting_since or 0) <= since]
    for person in expired:
        person.status, person.waiting_until = Status.UNMATCHED, now
        person.save(update_fields=["status", "waiting_until"])
    on_release(study, expired)
    return sum(person.status == Status.WAITING for person in live)


def teams(live: Sequence[Participant], size: int) -> Iterator[list[Participant]]:
    """Teams in which everyone has answered the roll call since the last of them connected."""
    team: list[Participant] = []
    for newest in sorted(live, key=lambda person: person.connected_at or 0):
        team = [p for p in team if (p.seen_at or 0) >= (newest.connected_at or 0)] + [newest]
        if len(team) == size:
            yield team
            team = []


def open_room(study: Study, team: Sequence[Participant], now: float) -> None:
    design = study.design
    seats = RNG.sample(range(1, design.game_settings.seats + 1), design.game_settings.seats)
    room = Room(design.rules)
    opening = design.opening(study.material.selected, simulated=seats[len(team) :])
    first = room.open(opening, now, RNG)
    stored = log.create_room(study, room.state, [first])
    for person, seat in zip(team, seats, strict=False):
        person.status, person.waiting_until = Status.PLAYING, now
        person.room, person.seat = stored, seat
        person.save(update_fields=["status", "waiting_until", "room", "seat"])
