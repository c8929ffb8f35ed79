"""Erasing what a participant who withdrew has given. Any server finishes one that was cut short."""

import time
from functools import partial, reduce
from operator import or_

import orjson
from django.db import connection, transaction
from django.db.models import Q

from swaylab.engine.events import FreeText
from swaylab.engine.interventions import Erase
from swaylab.jobs import running
from swaylab.participants import identities
from swaylab.participants.attendance import dismiss
from swaylab.participants.models import Participant, Status
from swaylab.privacy import register
from swaylab.rooms.models import LogEntry
from swaylab.rooms.runtime import Runtime
from swaylab.studies import saving

RETRY_SECONDS = 10


def request(participant: Participant) -> None:
    """From this commit on, exports leave the participant out."""
    register.add(participant)
    saving.lock(participant.study_id)  # So that the lobby is not seating them just now.
    people = Participant.objects.filter(pk=participant.pk).exclude(status=Status.WITHDREW)
    people.update(status=Status.WITHDREW, awaits_erasure=True, ended_at=time.time())


@transaction.atomic
def request_again() -> int:
    """Withdraw those whom a restored database has forgotten, and count them."""
    for participant in (forgotten := register.forgotten()):
        request(participant)
    return len(forgotten)


async def carry_out(runtime: Runtime) -> None:
    database = runtime.database
    due = Participant.objects.filter(awaits_erasure=True).select_related("version", "study")
    for participant in await database.read(lambda: list(due)):
        blanked: list[LogEntry] = []
        if participant.room_id and participant.seat:
            await dismiss(runtime, participant, "withdrew")
            await runtime.room(participant.room_id).intervene(Erase(seat=participant.seat))
            blanked = await database.read(partial(_blanked_entries, participant))
        await database.commit(partial(_erase, participant, blanked))
        await database.read(_flush_old_pages)


def _blanked_entries(participant: Participant) -> list[LogEntry]:
    kinds = {
        name: kind
        for name, kind in participant.design.rules.event_named.items()
        if any(FreeText in field.metadata for field in kind.model_fields.values())
    }
    holds_text = reduce(or_, (Q(events__contains=f'["{name}",') for name in kinds))
    blanked = []
    for entry in LogEntry.objects.filter(holds_text, room=participant.room_id).iterator():
        events = orjson.loads(entry.events)
        own = [
            e for e in events if e[0] in kinds and e[1].get(kinds[e[0]].actor) == participant.seat
        ]
        for event in own:
            event[1] = kinds[event[0]](**event[1]).erased().model_dump(mode="json")
        if own:
            entry.events = orjson.dumps(events).decode()
            blanked.append(entry)
    return blanked


def _erase(participant: Participant, blanked: list[LogEntry]) -> None:
    for entry in blanked:
        entry.save(update_fields=["events"])
    Participant.objects.filter(pk=participant.pk).update(
        identity=identities.sealed(participant.identity),
        recruiter_id="",
        team_code="",
        wrong_checks=[],
        awaits_erasure=False,
    )
    participant.responses.all().delete()
    running.discard_results(participant.study)


def _flush_old_pages() -> None:
    """SQLite's write-ahead log would keep the old text until it was next overwritten."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
