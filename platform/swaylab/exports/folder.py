"""Writing an export. It streams the rooms' logs and replays nothing, so no rule can alter it."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson

from swaylab.engine.events import RoomFinished, RoomOpened, TimeRestored
from swaylab.engine.game import Game
from swaylab.engine.text import SEAT_NAMES
from swaylab.errors import UserError
from swaylab.exports import codebook
from swaylab.exports.records import ParticipantRow, RoomLog, RoomRow, SeatRow, timestamp
from swaylab.studies.design import Design
from swaylab.tables.writing import CsvWriter, write_csv

MANIFEST = "manifest.json"


def write_export(
    out: Path, design: Design, rooms: Iterable[RoomLog], unseated: Iterable[ParticipantRow]
) -> dict[str, int]:
    """Write the tables, the codebook and the manifest, and give each table's number of rows."""
    identity = {"study": design.slug, "game": design.game, "rehearsal": design.rehearsal}
    tables = codebook.tables(design.rules)
    _refuse_to_overwrite(out, identity, tables)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as name:  # A failure spares the last export.
        draft = Path(name)
        rows = _write_tables(draft, design.rules, rooms, unseated)
        write_csv(
            draft / "codebook.csv", codebook.Definition._fields, codebook.definitions(design.rules)
        )
        manifest = identity | {
            "title": design.title,
            "swaylab": version("swaylab"),
            "tables": {
                table: {"rows": count, "sha256": _checksum(draft / f"{table}.csv")}
                for table, count in rows.items()
            },
            "pay": design.pay.model_dump(),
            "settings": design.as_data()["settings"],
        }
        (draft / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
        for file in draft.iterdir():
            file.replace(out / file.name)
    return rows


def _refuse_to_overwrite(out: Path, identity: Mapping[str, object], tables: Iterable[str]) -> None:
    with suppress(OSError, ValueError, AttributeError):
        if identity.items() <= orjson.loads((out / MANIFEST).read_bytes()).items():
            return
    for name in (MANIFEST, "codebook.csv", *(f"{table}.csv" for table in tables)):
        if (out / name).exists():
            raise UserError(f"{out} holds a {name} that is not this study's. Use another folder.")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write_tables(
    folder: Path, game: Game[Any], rooms: Iterable[RoomLog], unseated: Iterable[ParticipantRow]
) -> dict[str, int]:
    with ExitStack() as files:
        writers = {
            table: files.enter_context(CsvWriter(folder / f"{table}.csv", list(columns)))
            for table, columns in codebook.tables(game).items()
        }
        for room in rooms:
            _write_room(writers, game, room)
        for person in unseated:
            _write_record(writers, person)
    return {table: writer.rows for table, writer in writers.items()}


def _write_record(
    writers: Mapping[str, CsvWriter], row: ParticipantRow | RoomRow | SeatRow
) -> None:
    writers[row.table].write(list(row.model_dump().values()))


def _write_room(writers: Mapping[str, CsvWriter], game: Game[Any], room: RoomLog) -> None:
    commands: Counter[int] = Counter()
    start, seconds, lost, finished = 0.0, 0.0, 0.0, False
    for entry in room.entries:
        commands[entry.seat] += 1
        for name, fields in orjson.loads(entry.events):
            if name == RoomOpened.__name__:
                start, seats, simulated = (
                    entry.time,
                    fields["settings"]["seats"],
                    fields["simulated"],
                )
            lost += fields["lost"] if name == TimeRestored.__name__ else 0
            finished |= name == RoomFinished.__name__
            seconds = round(entry.time - start, 3)
            if table := game.event_named[name].table:
                fields.update(room=room.number, seconds=seconds)
                writers[table].write([fields.get(column) for column in writers[table].columns])
    summary = RoomRow(
        room=room.number,
        status="finished" if finished else "running",
        seats=seats,
        simulated_seats=len(simulated),
        started_at=timestamp(start),
        duration=seconds,
        outage_seconds=round(lost, 3),
    )
    _write_record(writers, summary)
    for person in room.participants:
        _write_record(writers, person)
    seated = {person.seat: person.participant for person in room.participants}
    for seat in range(1, seats + 1):
        row = SeatRow(
            room=room.number,
            seat=seat,
            name=SEAT_NAMES[seat - 1],
            participant=seated.get(seat),
            simulated=seat in simulated,
            commands=commands[seat],
        )
        _write_record(writers, row)
