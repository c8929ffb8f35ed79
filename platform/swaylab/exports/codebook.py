"""Tables' columns, with their types and descriptions, from the fields of their records."""

from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from pydantic.fields import FieldInfo

from swaylab.engine.events import FreeText
from swaylab.engine.game import Game
from swaylab.exports.records import InRoom, ParticipantRow, RoomRow, SeatRow

Columns = dict[str, FieldInfo]
TYPE_NAMES = {bool: "boolean (1 or 0)", int: "integer", float: "number", str: "text"}


class Definition(NamedTuple):
    table: str
    column: str
    type: str
    description: str


def tables(game: Game[Any]) -> dict[str, Columns]:
    room, seconds = InRoom.model_fields["room"], InRoom.model_fields["seconds"]
    own = {row.table: row.model_fields for row in (ParticipantRow, RoomRow, SeatRow)}
    return own | {
        event.table: {"room": room, **event.model_fields, "seconds": seconds}
        for event in game.event_named.values()
        if event.table
    }


def definitions(game: Game[Any]) -> Iterator[Definition]:
    for table, columns in tables(game).items():
        for column, field in columns.items():
            description = field.description or ""
            if FreeText in field.metadata:
                description += " An apostrophe is put before a leading = + - or @."
            yield Definition(table, column, _type_name(field), description)


def _type_name(field: FieldInfo) -> str:
    if FreeText in field.metadata:
        return "free text"
    kinds = (field.annotation, *get_args(field.annotation))
    return next((name for kind, name in TYPE_NAMES.items() if kind in kinds), "category")
