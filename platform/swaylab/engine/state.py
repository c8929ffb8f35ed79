"""What the engine knows about any room, and what a seat may see of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from swaylab.engine.settings import Material, Pay, Settings


class Line(NamedTuple):
    """A chat message."""

    seat: int
    text: str


class Note(NamedTuple):
    """A line that the game puts in the chat. Its text is translated, then given its values."""

    text: str
    values: tuple[tuple[str, str | int], ...]


def note(text: str, **values: str | int) -> Note:
    return Note(text, tuple(values.items()))


@dataclass
class State:
    """A room's state. Games add their own fields, and only `evolve` changes any."""

    settings: Settings
    material: Material
    pay: Pay
    simulated: tuple[int, ...]
    time: float = 0.0
    """When the latest event happened."""
    step: int = 0
    """How many stages have opened. Commands carry it, so a late one can't land in the next."""
    stage: str = ""
    round: int = 0
    duration: float = 0.0
    deadline: float = 0.0
    done: set[int] = field(default_factory=set)
    """The seats that have finished the running stage."""
    chat: list[Line | Note] = field(default_factory=list)
    spoke_at: dict[int, list[float]] = field(default_factory=dict)
    bonus_cents: tuple[int, ...] | None = None
    """Each seat's bonus, once the game is over."""

    @property
    def seats(self) -> range:
        return range(1, self.settings.seats + 1)

    @property
    def finished(self) -> bool:
        return self.bonus_cents is not None

    def used(self, now: float) -> float:
        """Seconds of the running stage that have passed, not counting outages."""
        return round(self.duration - max(0.0, self.deadline - now), 3)


Region = dict[str, Any]
"""Plain data for one part of a page, with the name of the template that draws it."""


def region(template: str, **data: Any) -> Region:
    data["template"] = template
    return data


class View(NamedTuple):
    """Everything that one seat may know. Browsers and simulated players get nothing else."""

    step: int
    stage: str
    regions: dict[str, Region]
    chat: Sequence[Line | Note]
    """Only ever appended to."""
