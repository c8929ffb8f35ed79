"""What happens in group choice, and the state that it adds up to."""

from dataclasses import dataclass, field
from typing import Literal

from swaylab.engine.events import Event
from swaylab.engine.state import State
from swaylab_experiments.groupchoice.settings import GroupChoiceSettings

GROUP = {"group": "room"}


class Listed(Event):
    table = "items"

    item: int
    """The item's id: its position in the study's list."""
    title: str
    """Its title."""


class Joined(Event):
    table = "members"
    aliases = GROUP

    seat: int
    """The member's seat."""


class Rated(Event):
    table = "ratings"

    seat: int
    """Who rated, alone. Items that they left out have no row."""
    item: int
    """The item, as in items.csv."""
    rating: int
    """The overall rating, from 1 (worst) to 5 (best)."""


class CriterionRated(Event):
    table = "criterion_ratings"

    seat: int
    """Who rated, alone."""
    item: int
    """The item, as in items.csv."""
    criterion: str
    """The criterion."""
    rating: int
    """The rating, from 1 (worst) to 5 (best)."""


class SheetClosed(Event):
    table = "rating_sheets"

    seat: int
    """Whose own ratings these are."""
    items: int
    """How many items they rated."""
    status: Literal["answered", "timed_out"]
    """`answered`, or `timed_out` if they sent no ratings."""


class Proposed(Event):
    table = "proposals"

    seat: int
    """Who changed the group's sheet. Each change clears everyone's agreement."""
    item: int
    """The item, as in items.csv."""
    rating: int | None
    """The rating proposed; blank if they cleared it."""


class GroupRated(Event):
    table = "group_ratings"
    aliases = GROUP

    item: int
    """The item, as in items.csv. A group that did not agree has no rows: see agreements.csv."""
    rating: int
    """The rating that all members agreed to, from 1 (worst) to 5 (best)."""


class Concluded(Event):
    table = "agreements"
    aliases = GROUP

    status: Literal["agreed", "timed_out"]
    """`agreed`, or `timed_out` if the discussion ended first."""


EVENTS = (Listed, Joined, Rated, CriterionRated, SheetClosed, Proposed, GroupRated, Concluded)


@dataclass
class GroupState(State):
    settings: GroupChoiceSettings
    own: dict[int, dict[int, int]] = field(default_factory=dict)
    """Each seat's overall ratings, by item."""
    sheet: dict[int, Proposed] = field(default_factory=dict)
    revision: int = 0


def evolve(state: GroupState, event: Event) -> None:
    if type(event) is Rated:
        state.own.setdefault(event.seat, {})[event.item] = event.rating
    elif type(event) is Proposed:
        state.sheet[event.item] = event
        if event.rating is None:
            del state.sheet[event.item]
        state.revision += 1
        state.done = set()
