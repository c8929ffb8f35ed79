"""Writing what is earned, in the same transaction as what earned it."""

from collections import defaultdict
from collections.abc import Sequence

import orjson
from django.db import transaction

from swaylab.attendance.leaving import SILENT_AFTER
from swaylab.engine.events import Outcome, SeatLeft
from swaylab.engine.pay import Conduct, Earnings, Ending, earnings
from swaylab.errors import UserError
from swaylab.participants.models import Participant, Seating, Status, status_at
from swaylab.payments import accounts
from swaylab.payments.models import Kind, Payment
from swaylab.rooms import clock
from swaylab.rooms.models import Outage, Room
from swaylab.rooms.models import Status as RoomStatus
from swaylab.studies import flow, saving
from swaylab.studies.models import Phase


def settle(room_id: int, departures: Sequence[SeatLeft]) -> None:
    """Pay those who have left a room, and move them on."""
    left = {departure.seat: departure for departure in departures}
    people = Participant.objects.filter(seatings__room=room_id)
    moves: dict[Status, list[int]] = defaultdict(list)
    results: dict[bytes, list[int]] = defaultdict(list)
    entries: list[Payment] = []
    seatings = Seating.objects.filter(room=room_id, seat__in=left)
    for seating in seatings.select_related("participant__version"):
        person, departure = seating.participant, left[seating.seat]
        earned = Earnings(departure.base_cents, departure.partial_cents, departure.bonus_cents)
        entries += _entries(person, departure.outcome, earned)
        moves[_status_after(person, departure.outcome)].append(person.pk)
        if departure.result:
            results[orjson.dumps([departure.result, departure.values])].append(seating.pk)
        if person.status == Status.WITHDREW and departure.outcome != "withdrew":
            people.filter(pk=person.pk).update(withdrew_after=departure.outcome)
    Payment.objects.bulk_create(entries)
    for result, ids in results.items():  # Teammates mostly have the same.
        Seating.objects.filter(pk__in=ids).update(result=orjson.loads(result))
    playing, now = people.filter(status=Status.PLAYING), clock.now()
    for status, ids in moves.items():
        Participant.objects.filter(pk__in=ids, status=Status.PLAYING).update(
            status=status, ended_at=now, away_since=None
        )
    if Room.objects.filter(pk=room_id, status=RoomStatus.FINISHED).exists():
        playing.update(status=Status.DROPPED, ended_at=now)  # They never took their seats.


def _status_after(person: Participant, outcome: Outcome) -> Status:
    if outcome != "finished" or person.simulated:
        return Status(outcome)
    return status_at(next(iter(flow.after(person.design, flow.GAME)), None))


def pay_unseated(people: Sequence[Participant], ending: Ending = "unmatched") -> None:
    now = clock.now()
    Payment.objects.bulk_create(
        entry
        for person in people
        for entry in _entries(person, ending, earned_unseated(person, ending, now))
    )


def earned_unseated(person: Participant, ending: Ending, now: float) -> Earnings:
    """What someone gets who leaves in this way before they have a seat."""
    if person.waiting_since is None:
        return earnings(person.design.pay, Conduct(ending))
    longest, waited = person.design.dropouts.lobby_seconds, person.seconds_waited
    if person.seen_at:  # They are still there, since the last roll call.
        waited += min(now - person.seen_at, SILENT_AFTER)
    for outage in Outage.objects.filter(end__gt=person.waiting_since):
        waited += outage.end - max(outage.start, person.waiting_since)
    if ending == "unmatched":  # A wait that the study cuts short counts in full.
        waited += max(0.0, longest - (now - person.waiting_since))
    return earnings(person.design.pay, Conduct(ending, share_waited=waited / longest))


def by_kind(earned: Earnings) -> dict[Kind, int]:
    amounts = earned._asdict().items()
    return {Kind(field.removesuffix("_cents")): cents for field, cents in amounts if cents}


def _entries(person: Participant, ending: Ending, earned: Earnings) -> list[Payment]:
    if person.phase == Phase.PREVIEW:
        return []
    amounts = by_kind(earned)
    recruitment = person.design.recruitment
    if not amounts and (recruitment.completes(ending) or recruitment.service == "sona"):
        amounts = {Kind.BASE: 0}  # It keeps the id for their approval or credit after an erasure.
    return [
        Payment(participant=person, kind=kind, cents=cents, payee=person.recruiter_id)
        for kind, cents in amounts.items()
    ]


def total_of(person: Participant) -> int:
    return sum(entry.cents for entry in person.payments.all())


def payee_of(person: Participant) -> str:
    """Their recruiter id, which after an erasure only their entries hold."""
    return person.recruiter_id or max((entry.payee for entry in person.payments.all()), default="")


def add_correction(person: Participant, cents: int, reason: str) -> None:
    person.payments.create(kind=Kind.CORRECTION, cents=cents, reason=reason, payee=payee_of(person))


@transaction.atomic
def correct(person: Participant, total: int, reason: str) -> None:
    """Make someone's pay come to a total, so that a repeat changes nothing."""
    saving.lock(person.study_id)
    payee = accounts.payee(person)
    if payee is None:
        raise UserError("Pay can be corrected once a participant's game has ended.")
    if total < payee.account.committed:
        least = f"{payee.account.committed / 100:.2f} {person.design.pay.currency}"
        raise UserError(f"{least} is already in a file or paid by the service, so it is the least.")
    if change := total - payee.account.earned:
        add_correction(person, change, reason)
