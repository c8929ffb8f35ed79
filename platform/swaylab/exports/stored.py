"""Exporting a study from the database."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

import orjson
from django.db.models import Count, Max, QuerySet, Sum
from django.db.models.functions import Length

from swaylab.analyses import Progress
from swaylab.exports.folder import write_export
from swaylab.exports.formats import Format
from swaylab.exports.records import (
    AssignmentRow,
    ParticipantRecord,
    ParticipantRow,
    RoomLog,
    StudyData,
    VersionRecord,
    timestamp,
)
from swaylab.lobby.stored import group_of
from swaylab.participants.models import Participant, Response, Status
from swaylab.payments.models import Payment
from swaylab.rooms import log
from swaylab.studies import flow
from swaylab.studies.models import Phase, Study, Version
from swaylab.studies.questionnaires.schema import Filled

PAGE = 500


def export_study(
    study: Study, out: Path, format: Format = "csv", progress: Progress | None = None
) -> dict[str, int]:
    """Safe during play: it holds each room as far as it had got when the export started."""
    # Read before the people, so that nobody in these logs can be missing among them.
    ends = dict(study.rooms.values_list("pk", log.latest_seq()))
    people = study.participants.exclude(phase=Phase.PREVIEW)
    seats = list(
        people.order_by("seatings__room__number", "pk").values_list("pk", "seatings__room")
    )
    unseated = [pk for pk, room in seats if room is None]
    data = StudyData(
        [_version_record(version) for version in study.versions.order_by("number")],
        _rooms(_people(people, [pk for pk, room in seats if room]), ends),
        (_person(person) for person in _people(people, unseated)),
        _assignments(study),
    )
    return write_export(out, data, format, progress)


def fingerprint(study: Study) -> str:
    """Changes whenever an export of the study would."""
    people = study.participants.values_list("status").order_by("status")
    facts = [
        study.version.digest,
        study.rooms.annotate(seq=log.latest_seq()).aggregate(total=Sum("seq")),
        list(
            people.annotate(Count("pk"), Sum("pings"), Sum("disconnections"), Sum("check_attempts"))
        ),
        study.participants.aggregate(flags=Sum(Length("flags"))),
        study.audit.exclude(participant=None).count(),
        Payment.objects.filter(participant__study=study).count(),
        Response.objects.filter(participant__study=study).aggregate(Max("pk"), Sum("attempts")),
    ]
    return orjson.dumps(facts).decode()


def _version_record(version: Version) -> VersionRecord:
    facts = {
        "version": version.number,
        "sha256": version.digest,
        "saved_at": version.saved_at,
        "frozen_at": version.frozen_at,
        "reason": version.reason,
        "changes": version.changes,
    }
    return VersionRecord(
        version.design, version.material.whole, facts, orjson.loads(version.design_json)
    )


def _people(people: QuerySet[Participant], ids: list[int]) -> Iterator[Participant]:
    related = people.prefetch_related(
        "version", "seatings__version", "seatings__room__version", "payments", "responses"
    )
    for start in range(0, len(ids), PAGE):
        page = related.in_bulk(ids[start : start + PAGE])
        yield from (page[pk] for pk in ids[start : start + PAGE])


def _rooms(people: Iterator[Participant], ends: dict[int, int]) -> Iterator[RoomLog]:
    for room, seated in groupby(people, lambda person: person.seating and person.seating.room):
        assert room
        entries = islice(log.entries(room.pk), ends.get(room.pk, 1))
        team, is_pilot = [_person(person) for person in seated], room.phase == Phase.PILOT
        yield RoomLog(room.number, entries, team, room.condition, room.version.number, is_pilot)


def _person(person: Participant) -> ParticipantRecord:
    since, until, end = person.waiting_since, person.waiting_until, person.ended_at
    seating = person.seating
    has_withdrawn = person.status == Status.WITHDREW
    pay: Counter[str] = Counter()
    for payment in person.payments.all():
        pay[f"{payment.kind}_cents"] += payment.cents
    row = ParticipantRow(
        participant=person.pk,
        status=person.status,
        condition=person.condition,
        waited_for="" if seating else _waited_for(person),
        version=person.version.number,
        pilot=person.phase == Phase.PILOT,
        simulated=person.simulated,
        excluded=person.excluded,
        flags=person.flags,
        room=seating.room.number if seating else None,
        seat=seating.seat if seating else None,
        consented_at=timestamp(person.consented_at),
        total_seconds=round(end - person.consented_at, 3)
        if end and person.status != Status.CLOSING
        else None,
        lobby_seconds=round(until - since, 3) if since and until else None,
        currency=person.design.pay.currency,
        **({} if has_withdrawn or person.simulated else _conduct(person)),
        **pay,
    )
    return ParticipantRecord(row, [] if has_withdrawn else list(_responses(person)))


def _waited_for(person: Participant) -> str:
    group = person.instruction_group
    conditions = group_of(person.version, group).conditions if group else person.design.conditions
    return orjson.dumps([condition.name for condition in conditions]).decode()


def _conduct(person: Participant) -> dict[str, float]:
    conduct: dict[str, float] = {
        "check_attempts": person.check_attempts,
        "failed_attention_checks": person.failed_attention_checks,
    }
    if person.pings or person.disconnections:
        conduct["disconnections"] = person.disconnections
    if person.pings:
        conduct["hidden_seconds"] = round(person.hidden_seconds, 1)
        conduct["mean_delay_ms"] = round(1000 * person.total_delay / person.pings)
        conduct["longest_delay_ms"] = round(1000 * person.longest_delay)
    return conduct


def _responses(person: Participant) -> Iterator[Filled]:
    sent = {response.questionnaire: dict(response.answers) for response in person.responses.all()}
    has_finished = person.status in (Status.CLOSING, Status.FINISHED)
    for questionnaire in flow.questionnaires_due(person.design, has_finished):
        answers = sent.get(questionnaire.name)
        yield Filled(questionnaire, answers, list(answers or ()), str(person.pk))


def _assignments(study: Study) -> Iterator[AssignmentRow]:
    draws = study.assignments.exclude(phase=Phase.PREVIEW).select_related("room").order_by("pk")
    for draw in draws.iterator():
        yield AssignmentRow(
            draw=draw.draw,
            pilot=draw.phase == Phase.PILOT,
            condition=draw.condition,
            room=draw.room.number,
            seat=draw.seat,
            filled=orjson.dumps(draw.filled).decode(),
            assigned_at=timestamp(draw.time),
        )
