"""How events are stored. Replay, export and erasure all read the log through this.

An entry's events are a JSON list. Each is `[its class's name, its fields]`, followed by the game's
version if that is not 0.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson
from pydantic import BaseModel, ValidationError

from swaylab.engine.events import Event
from swaylab.engine.upgrades import Upgrade
from swaylab.errors import UserError, explain


class Entry(NamedTuple):
    """One row of a room's log, with all the events of one command or one deadline."""

    seq: int
    time: float
    seat: int
    """Who sent the command; 0 for the server's own entries."""
    command: str
    """The id that the sender gave the command."""
    events: str


class Codec:
    def __init__(self, kinds: Mapping[str, type[Event]], upgrades: Sequence[Upgrade]) -> None:
        self._kinds = kinds
        self._upgrades = upgrades
        self._version = (len(upgrades),) if upgrades else ()

    def encode(self, events: Iterable[Event]) -> str:
        stored = [(type(event).__name__, event, *self._version) for event in events]
        return orjson.dumps(stored, default=_fields, option=orjson.OPT_NON_STR_KEYS).decode()

    def decode(self, text: str) -> list[Event]:
        return [self._event(*stored) for stored in orjson.loads(text)]

    def _event(self, name: str, fields: dict[str, Any], version: int = 0) -> Event:
        if version > len(self._upgrades):
            raise UserError("This room was played with a later version of its game. Install that.")
        for upgrade in self._upgrades[version:]:
            name, fields = upgrade.apply(name, fields)
        try:
            return self._kinds[name](**fields)
        except KeyError:
            problem = f"it has no event {name}"
        except ValidationError as error:
            problem = explain(error, name)
        raise UserError(
            f"The game can't read its log: {problem}. Declare the change in `upgrades`."
        )


def _fields(record: BaseModel) -> dict[str, Any]:
    return record.__dict__
