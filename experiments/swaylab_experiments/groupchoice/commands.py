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
    rating: Rating | None = None


class Agree(Command):
    """Names the sheet's revision, so that nobody agrees to ratings that changed as they clicked."""

    name = "agree"

    revision: int
