"""Carrying out in the database what the matchmaker decides for a live study."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from random import SystemRandom

from django.db.models import Max

from swaylab.engine import room as engine
from swaylab.engine.codec import Entry
from swaylab.engine.events import RoomOpened
from swaylab.engine.outline import Outline
from swaylab.errors import UserError
from swaylab.lobby import matchmaker, stored
from swaylab.lobby.matchmaker import Queue, Team, Waiter
from swaylab.participants.models import Assignment, Participant, Seating, Status
from swaylab.payments import ledger
from swaylab.rooms import faults, log
from swaylab.rooms.models import Room
from swaylab.studies import models as studies
from swaylab.studies.models import Phase, Study, Version

PREVIEW_CROWD = 5
"""Simulated people in the preview of a drop-in room."""
RNG = SystemRandom()


def tend(study: Study, now: float) -> dict[int, int]:
    """Seat and release the people of a locked study. Gives, for each who waits on, how many do.

    One lock covers both, so whoever arrives at a timeout finds each person seated or released.
    """
    queues = defaultdict(list)
    for person in study.participants.filter(status=Status.WAITING).prefetch_related("version"):
        try:
            told = stored.group_of(person.version, person.instruction_group).key
        except UserError:  # No team can form. If the game is mended in time, they still get one.
            if _waiter(person).deadline <= now:
                release([person], now)
            continue
        alone = person.pk if person.phase == Phase.PREVIEW else 0
        queues[person.phase, told, person.team_code, alone].append(person)
    counts: dict[int, int] = {}
    for people in queues.values():
        waiting = _tend_queue(study, people, now)
        there = sum(_waiter(person).is_there(now) for person in waiting)
        counts |= dict.fromkeys((person.pk for person in waiting), there)
    return counts


def _waiter(person: Participant) -> Waiter:
    deadline = (person.waiting_since or 0) + person.design.dropouts.lobby_seconds
    return Waiter(person.pk, deadline, person.connected_at or 0, person.seen_at)


def _tend_queue(study: Study, people: Sequence[Participant], now: float) -> list[Participant]:
    """People of several versions who were told the same play under the latest of them."""
    newest = max(people, key=lambda person: person.version.number)
    version, phase = newest.version, newest.phase
    is_preview = phase == Phase.PREVIEW
    if is_preview:
        conditions = [version.design.condition(newest.instruction_group)]
    else:
        conditions = stored.group_of(version, newest.instruction_group).conditions
    is_closed = study.status == studies.Status.CLOSED and not is_preview
    queue = Queue(
        version.design,
        conditions,
        [_waiter(person) for person in people],
        most_to_come=_still_to_come(newest, now) if is_closed else None,
        is_preview=is_preview,
    )
    matching = matchmaker.match(queue, stored.quotas(study.version, phase), now)
    waiting = {person.pk: person for person in people}
    for team in matching.teams:
        _seat(version, phase, team, now)
        for number in team.seats:
            del waiting[number]
    release([waiting.pop(number) for number in matching.released], now)
    return list(waiting.values())


def _still_to_come(waiter: Participant, now: float) -> int:
    others = stored.on_their_way(waiter.study_id, waiter.phase, now).exclude(status=Status.WAITING)
    return others.filter(team_code__in=("", waiter.team_code)).count()


def release(people: Sequence[Participant], now: float) -> None:
    if people:
        released = Participant.objects.filter(pk__in=[person.pk for person in people])
        released.update(status=Status.UNMATCHED, waiting_until=now, ended_at=now)
        ledger.pay_unseated(people)


def _seat(version: Version, phase: str, team: Team, now: float) -> None:
    seats = team.seats
    if version.design.game.drop_in:
        room, seat = _drop_in_seat(version, phase, team, now)
        seats = dict.fromkeys(seats, seat)
    else:
        size = len(seats) + len(team.simulated)
        opening = _opening(version, team, team.simulated, size)
        room = _open_room(
            version, opening, seats.values(), now, phase=phase, condition=team.condition.name
        )
        seat = None
    Assignment.objects.create(
        study_id=version.study_id,
        phase=phase,
        draw=team.assignment.draw,
        condition=team.condition.name,
        room=room,
        seat=seat,
        filled=team.assignment.filled,
        time=now,
    )
    Seating.objects.bulk_create(
        Seating(participant_id=number, version=version, room=room, seat=place)
        for number, place in seats.items()
    )
    people = Participant.objects.filter(pk__in=seats)
    people.update(status=Status.PLAYING, waiting_until=now, condition=team.condition.name)
    if room.has_failed:
        departures = log.outline(room.pk).state.departures
        ledger.settle(room.pk, list(departures.values()))
        faults.close_if_failing(room.pk)


def _opening(version: Version, team: Team, simulated: Sequence[int], size: int = 0) -> RoomOpened:
    selected = version.material.selected[team.condition.name]
    return version.design.opening(team.condition, selected, simulated, size)


def _drop_in_seat(version: Version, phase: str, team: Team, now: float) -> tuple[Room, int]:
    """The seat is only reserved here. It is taken in the log when its socket connects."""
    design, is_preview = version.design, phase == Phase.PREVIEW
    key = "" if is_preview else design.key_of(_opening(version, team, ()))
    rooms = log.unfinished().filter(study_id=version.study_id, phase=phase).exclude(key="")
    for room in rooms.order_by("-pk"):
        if _key_now(room) == key:
            last = room.seatings.aggregate(last=Max("seat"))["last"] or room.simulated_seats
            if matchmaker.can_drop_in(design, team.condition, room.deadline, last, now):
                return room, last + 1
            break
    bots = max(design.simulated_seats, PREVIEW_CROWD if is_preview else 0)
    opening = _opening(version, team, range(1, bots + 1))
    return _open_room(version, opening, [bots + 1], now, phase=phase, key=key), bots + 1


@lru_cache(maxsize=256)
def _key_now(room: Room) -> str:
    """A room's key as this release works it out, which an earlier one may have stored otherwise."""
    design = room.version.design
    opening = design.game.codec.decode(next(log.entries(room.pk)).events)[0]
    assert isinstance(opening, RoomOpened)
    return design.key_of(opening)


def _open_room(
    version: Version, opening: RoomOpened, seats: Collection[int], now: float, **fields: str
) -> Room:
    """If the game can't open it, the room is stored as one that has failed at once."""
    game = version.design.game
    room = engine.Room(game)
    try:
        entries, state = [room.open(opening, now, RNG)], room.state
    except Exception as fault:
        outline, first = Outline(game), Entry(1, now, 0, "", game.codec.encode([opening]))
        list(outline.follow(first))
        last = outline.abandon(faults.describe(fault), seats, {}, now)
        list(outline.follow(last))
        entries, state = [first, last], outline.state
    return log.create_room(version, state, entries, **fields)
