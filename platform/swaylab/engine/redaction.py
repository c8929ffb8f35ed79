"""A room's log without those who withdrew."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import orjson

from swaylab.engine.events import CORE_EVENTS, Event, FreeText, LineupChanged
from swaylab.engine.game import Game
from swaylab.engine.room import Entry


def without_text(game: Game[Any], entries: Iterable[Entry], seat: int) -> Iterator[Entry]:
    """With what the seat typed blanked. The room can still be played, and its pay worked out."""
    return _redacted(game, entries, {seat}, keep_moves=True)


def without_moves(
    game: Game[Any], entries: Iterable[Entry], seats: Collection[int]
) -> Iterator[Entry]:
    """Also without the seats' moves, but for those that others' rows depend on."""
    return _redacted(game, entries, set(seats), keep_moves=False)


def _redacted(
    game: Game[Any], entries: Iterable[Entry], seats: set[int], keep_moves: bool
) -> Iterator[Entry]:
    for entry in entries:
        if not seats:
            yield entry
            continue
        stored, kept = orjson.loads(entry.events), []
        for name, fields in stored:
            kind = game.event_named[name]
            if kind is LineupChanged and fields["remedy"] == "simulate":
                seats.discard(fields["vacated"])  # From here on, the moves are a program's.
            if fields.get(kind.actor) not in seats:
                kept.append([name, fields])
            elif keep_moves or kind.shared or kind in CORE_EVENTS:
                kept.append([name, _blanked(kind, fields)])
        yield entry if kept == stored else entry._replace(events=orjson.dumps(kept).decode())


def _blanked(kind: type[Event], fields: dict[str, Any]) -> dict[str, Any]:
    typed = (name for name, field in kind.model_fields.items() if FreeText in field.metadata)
    return fields | {name: type(fields[name])() for name in typed if name in fields}
