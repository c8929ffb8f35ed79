"""Changes to a game's settings and events since data was stored with it.

A game lists them in `upgrades`, oldest first, and only ever appends. Their number is its version.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

Fields = dict[str, Any]
SETTINGS_EVENTS = ("RoomOpened", "SeatTaken")


def _unchanged(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class RenameSetting:
    """A `new` of None removes the setting. `convert` turns an old value into a new one."""

    old: str
    new: str | None
    convert: Callable[[Any], Any] = _unchanged

    def apply(self, event: str, fields: Fields) -> tuple[str, Fields]:
        if event not in SETTINGS_EVENTS:
            return event, fields
        return event, fields | {"settings": upgrade_settings([self], fields["settings"])}


@dataclass(frozen=True)
class RenameEvent:
    old: str
    new: str

    def apply(self, event: str, fields: Fields) -> tuple[str, Fields]:
        return self.new if event == self.old else event, fields


@dataclass(frozen=True)
class RenameField:
    """Of the event as it was called at the time. Otherwise as `RenameSetting`."""

    event: str
    old: str
    new: str | None
    convert: Callable[[Any], Any] = _unchanged

    def apply(self, event: str, fields: Fields) -> tuple[str, Fields]:
        return event, _renamed(fields, self) if event == self.event else fields


Upgrade = RenameSetting | RenameEvent | RenameField


def upgrade_settings(upgrades: Iterable[Upgrade], settings: Mapping[str, Any]) -> Fields:
    """A study file names no version, so a setting's old name must never be used again."""
    upgraded = dict(settings)
    for upgrade in upgrades:
        if isinstance(upgrade, RenameSetting):
            upgraded = _renamed(upgraded, upgrade)
    return upgraded


def _renamed(fields: Fields, change: RenameSetting | RenameField) -> Fields:
    renamed = {name: value for name, value in fields.items() if name != change.old}
    if change.old in fields and change.new:
        renamed[change.new] = change.convert(fields[change.old])
    return renamed
