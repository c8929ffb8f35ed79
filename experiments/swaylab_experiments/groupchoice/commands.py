"""What a member can do in group choice, besides chat."""

from typing import Annotated

from pydantic import Field

from swaylab.engine.commands import Command

Rating = Annotated[int, Field(ge=1, le=5)]


class Rate(Command):
    name = "rate"

    ratings: dict[str, Rating] = Field(default_factory=dict)
    """By "item:aspect", where aspect 0 is overall and the criteria follow."""


class Propose(Command):
    name = "propose"

    item: int
    aspect: int = 0
    """0 is overall, and the criteria follow."""
    rating: Rating | None = None
    """None leaves the whole item out."""


class Review(Command):
    """Asks for what teammates have changed since the member last looked."""

    name = "review"


class Agree(Command):
    """Names the sheet's revision, so that nobody agrees to ratings that changed as they clicked."""

    name = "agree"

    revision: int
