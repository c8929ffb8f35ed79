"""Group choice's settings and items."""

from typing import Annotated

from pydantic import Field

from swaylab.engine.settings import Probability, Record, Seconds, Settings
from swaylab.engine.text import gettext_noop

MAX_ITEMS = 100
Criterion = Annotated[str, Field(min_length=1, max_length=40)]
CRITERIA = (gettext_noop("Application"), gettext_noop("Data"), gettext_noop("Ease"))


class Item(Record):
    title: str = Field(min_length=1, max_length=100)
    description: str = Field(default="", max_length=500)


class GroupChoiceSettings(Settings):
    seats: int = Field(default=3, ge=2, le=4)
    """People in a group."""
    criteria: tuple[Criterion, ...] = Field(default=CRITERIA, max_length=5)
    """What each item is rated on alone, besides overall."""
    liked: int = Field(default=3, ge=0, le=MAX_ITEMS)
    """The fewest items that each person must rate 4 or 5 overall."""
    disliked: int = Field(default=3, ge=0, le=MAX_ITEMS)
    """The fewest items that each person must rate 1 or 2 overall."""
    group_items: int = Field(default=6, ge=1, le=MAX_ITEMS)
    """The fewest items that the group must rate."""
    group_criteria: bool = False
    """Have the group rate its items on each criterion too. A new study starts with this on."""
    show_ratings: bool = False
    """Show everyone's own overall ratings to the group during the discussion."""
    rating_seconds: Seconds = 600
    """Time to rate alone."""
    discussion_seconds: Seconds = 900
    """Time to agree."""
    simulated_dominance: Probability = 0
    """The chance, for each item that it rated, that the simulated player in seat 1 insists."""

    @property
    def aspects(self) -> tuple[str, ...]:
        """What each person rates an item on."""
        return (gettext_noop("Overall"), *self.criteria)

    @property
    def group_aspects(self) -> tuple[str, ...]:
        return self.aspects if self.group_criteria else self.aspects[:1]
