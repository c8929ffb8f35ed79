"""A game's own events so far, which can be looked up by their fields without a scan."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypeVar

from swaylab.engine.events import Event

E = TypeVar("E", bound=Event)


class Index:
    """The events of one kind, by the values of some of their fields."""

    def __init__(self) -> None:
        self.events: dict[tuple[object, ...], list[Any]] = {}
        self.count = 0


class History:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._events: dict[type[Event], list[Any]] = {}
        self._indexes: dict[tuple[object, ...], Index] = {}
        for event in events:
            self.add(event)

    def __iter__(self) -> Iterator[Event]:
        return chain.from_iterable(self._events.values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, History) and self._events == other._events

    def add(self, event: Event) -> None:
        self._events.setdefault(type(event), []).append(event)

    def find(self, kind: type[E], fields: Mapping[str, object]) -> list[E]:
        events = self._events.get(kind, [])
        index = self._indexes.setdefault((kind, *fields), Index())
        for event in events[index.count :]:
            values = _key(getattr(event, name) for name in fields)
            index.events.setdefault(values, []).append(event)
        index.count = len(events)
        return list(index.events.get(_key(fields.values()), ()))


def _key(values: Iterable[object]) -> tuple[object, ...]:
    return tuple(repr(value) if isinstance(value, list | dict) else value for value in values)
