"""Reading and writing rooms' logs."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Max, OuterRef, Subquery

from swaylab import plugins
from swaylab.engine import room as engine
from swaylab.engine.room import Entry
from swaylab.engine.state import State
from swaylab.rooms.models import LogEntry, Room
from swaylab.studies.models import Study


class Append(NamedTuple):
    room_id: int
    entry: Entry
    also: Callable[[], None] | None
    """Other writes that must land with the entry, or not at all."""


def append(batch: Sequence[Append]) -> set[tuple[int, int]]:
    """Within a transaction, add entries in one statement. Gives (room, seq) of those that won."""
    # Servers that take their locks in one order cannot deadlock.
    batch = sorted(batch, key=lambda item: item.room_id)
    rows = ", ".join(["(%s, %s, %s, %s, %s, %s)"] * len(batch))
    with connection.cursor() as cursor:
        # The ORM can skip conflicts, but it cannot say which rows it skipped.
        cursor.execute(
            f"INSERT INTO {LogEntry._meta.db_table} (room_id, seq, time, seat, command, events) "
            f"VALUES {rows} ON CONFLICT DO NOTHING RETURNING room_id, seq",
            [value for item in batch for value in (item.room_id, *item.entry)],
        )
        stored = set(cursor.fetchall())
    for item in batch:
        if item.also and (item.room_id, item.entry.seq) in stored:
            item.also()
    return stored


def summary(state: State) -> dict[str, Any]:
    deadline = None if state.finished else state.deadline
    return {"step": state.step, "stage": state.stage, "round": state.round, "deadline": deadline}


def create_room(study: Study, state: State, entries: Sequence[Entry]) -> Room:
    """Store a room with its log so far. The caller holds the lock on the study's row."""
    number = (study.rooms.aggregate(last=Max("number"))["last"] or 0) + 1
    room = study.rooms.create(number=number, game=study.design.game, **summary(state))
    LogEntry.objects.bulk_create(LogEntry(room=room, **entry._asdict()) for entry in entries)
    return room


def entries(room_id: int, after: int = 0) -> Iterator[Entry]:
    rows = LogEntry.objects.filter(room_id=room_id, seq__gt=after).order_by("seq")
    return map(Entry._make, rows.values_list(*Entry._fields))


def load(room_id: int) -> engine.Room:
    game = Room.objects.values_list("game", flat=True).get(pk=room_id)
    return engine.Room.replayed(plugins.game(game), entries(room_id))


def running() -> dict[int, tuple[float, int]]:
    """Each unfinished room's deadline and latest seq."""
    latest = LogEntry.objects.filter(room=OuterRef("pk")).order_by("-seq").values("seq")[:1]
    rooms = Room.objects.filter(deadline__gt=0).values_list("pk", "deadline", Subquery(latest))
    return {room_id: (deadline or 0, seq) for room_id, deadline, seq in rooms}
