"""Writing what is owed, in the same transaction as what earned it."""

from collections.abc import Sequence

from swaylab.engine.state import State
from swaylab.participants.models import Participant, Status
from swaylab.payments.models import Kind, Payment
from swaylab.studies.models import Study


def settle_room(room_id: int, state: State) -> None:
    assert state.bonus_cents is not None
    people = Participant.objects.filter(room_id=room_id)
    Payment.objects.bulk_create(
        Payment(participant_id=participant_id, kind=kind, cents=cents)
        for participant_id, seat in people.values_list("pk", "seat")
        if seat
        for kind, cents in (
            (Kind.BASE, state.pay.base_cents),
            (Kind.BONUS, state.bonus_cents[seat - 1]),
        )
    )
    people.update(status=Status.FINISHED)


def pay_waiting(study: Study, people: Sequence[Participant]) -> None:
    if cents := study.design.pay.waiting_cents:
        Payment.objects.bulk_create(
            Payment(participant=person, kind=Kind.WAITING, cents=cents) for person in people
        )
