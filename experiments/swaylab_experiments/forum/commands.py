"""What people and moderators can do in the forum."""

from typing import Annotated, Literal

from pydantic import Field

from swaylab.engine.commands import Command
from swaylab_experiments.forum.events import Action


class Open(Command):
    name = "open"

    thread: int | None = None
    """None leads to the list of threads."""
    revote: bool = False


class Vote(Command):
    name = "vote"

    post: int
    vote: int = Field(ge=-1, le=1)


class More(Command):
    name = "more"

    which: Literal["ranked", "new"] = "ranked"


class Reply(Command):
    name = "reply"

    parent: int
    text: str


class Report(Command):
    name = "report"

    post: int
    reported: bool = True
    """False takes the report back."""


class Seen(Command):
    name = "seen"

    seconds: dict[int, Annotated[float, Field(gt=0, le=3600)]]


class Finish(Command):
    name = "finish"


class Moderate(Command):
    name = "moderate"

    post: int
    action: Action
