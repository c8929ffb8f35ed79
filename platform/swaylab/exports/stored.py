"""Exporting a study from the database."""

from collections import defaultdict
from pathlib import Path

from swaylab.exports.folder import write_export
from swaylab.exports.records import ParticipantRow, RoomLog, timestamp
from swaylab.participants.models import Participant
from swaylab.rooms import log
from swaylab.studies.models import Study


def export_study(study: Study, out: Path) -> dict[str, int]:
    """Safe during play: it holds the rooms that had begun when it started, as far as they got."""
    people = study.participants.select_related("room").prefetch_related("payments").order_by("pk")
    by_room = defaultdict(list)
    for person in people.iterator(chunk_size=500):
        by_room[person.room].append(_row(person, study))
    unseated = by_room.pop(None, [])
    rooms = sorted(filter(None, by_room), key=lambda room: room.number)
    logs = (RoomLog(room.number, log.entries(room.pk), by_room[room]) for room in rooms)
    return write_export(out, study.design, logs, unseated)


def _row(person: Participant, study: Study) -> ParticipantRow:
    since, until = person.waiting_since, person.waiting_until
    return ParticipantRow(
        participant=person.pk,
        status=person.status,
        simulated=person.simulated,
        room=person.room.number if person.room else None,
        seat=person.seat,
        consented_at=timestamp(person.consented_at),
        check_attempts=None if person.simulated else person.check_attempts,
        lobby_seconds=round(until - since, 3) if since and until else None,
        currency=study.design.pay.currency,
        **{f"{payment.kind}_cents": payment.cents for payment in person.payments.all()},
    )
