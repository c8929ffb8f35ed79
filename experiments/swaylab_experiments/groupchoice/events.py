"""What happens in group choice."""

from typing import Literal

from swaylab.engine.events import Event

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
    """The overall rating proposed; blank if they left the item out, which clears its criteria."""


class CriterionProposed(Event):
    table = "criterion_proposals"

    seat: int
    """Who changed the group's sheet. Each change clears everyone's agreement."""
    item: int
    """The item, as in items.csv."""
    criterion: str
    """The criterion."""
    aspect: int
    """The criterion's position in the study's list, from 1."""
    rating: int
    """The rating proposed."""


class Reviewed(Event):
    """A member was shown what teammates had changed."""

    seen_by = "actor"

    seat: int


class GroupRated(Event):
    table = "group_ratings"
    aliases = GROUP

    item: int
    """The item, as in items.csv. A group that did not agree has no rows: see agreements.csv."""
    rating: int
    """The rating that all members agreed to, from 1 (worst) to 5 (best)."""


class GroupCriterionRated(Event):
    table = "group_criterion_ratings"
    aliases = GROUP

    item: int
    """The item, as in items.csv. There are rows only with the setting `group_criteria`."""
    criterion: str
    """The criterion."""
    rating: int
    """The rating that the group agreed to, from 1 (worst) to 5 (best)."""


class Concluded(Event):
    table = "agreements"
    aliases = GROUP

    status: Literal["agreed", "timed_out"]
    """`agreed`, or `timed_out` if the discussion ended first."""


EVENTS = (
    Listed,
    Joined,
    Rated,
    CriterionRated,
    SheetClosed,
    Proposed,
    CriterionProposed,
    Reviewed,
    GroupRated,
    GroupCriterionRated,
    Concluded,
)
