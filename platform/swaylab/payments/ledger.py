"""Writing what is owed, in the same transaction as what earned it."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from swaylab.engine.events import SeatLeft
from swaylab.participants.enrolment import asks
from swaylab.participants.models import Participant, Status
from swaylab.payments.models import Kind, Payment
from swaylab.rooms.models import Room
from swaylab.rooms.models import Status as RoomStatus
from swaylab.studies.models import Phase


def settle(room_id: int, departures: Sequence[SeatLeft]) -> None:
    """Pay those who have left a room, and move them on."""
    left = {departure.seat: departure for departure in departures}
    people = Participant.objects.filter(room_id=room_id)
    moves, entries = defaultdict(list), list[Payment]()
    for person in people.filter(seat__in=left).prefetch_related("version"):
        departure = left[person.seat or 0]
        is_finished = departure.outcome == "finished"
        entries += _entries(
            person,
            (Kind.BASE, departure.base_cents)
            if is_finished
            else (Kind.PARTIAL, departure.partial_cents),
            (Kind.BONUS, departure.bonus_cents),
        )
        has_more = is_finished and asks(person.design, "after") and not person.simulated
        moves[Status.CLOSING if has_more else departure.outcome].append(person.pk)
    Payment.objects.bulk_create(entries)
    playing, now = people.filter(status=Status.PLAYING), time.time()
    for status, ids in moves.items():
        playing.filter(pk__in=ids).update(status=status, ended_at=now, away_since=None)
    if Room.objects.filter(pk=room_id, status=RoomStatus.FINISHED).exists():
        playing.update(status=Status.DROPPED, ended_at=now)  # They never took their seats.


def pay_waiting(people: Sequence[Participant]) -> None:
    Payment.objects.bulk_create(
        entry
        for person in people
        for entry in _entries(person, (Kind.WAITING, person.design.pay.waiting_cents))
    )


def _entries(person: Participant, *amounts: tuple[Kind, int]) -> Iterable[Payment]:
    """Base pay has an entry even at zero, as the record that a game was finished."""
    return [
        Payment(participant=person, kind=kind, cents=cents, payee=person.recruiter_id)
        for kind, cents in amounts
        if (cents or kind == Kind.BASE) and person.phase != Phase.PREVIEW
    ]
