"""Commands: what a seat asks for, and the refusal that it may get."""

from collections.abc import Mapping
from typing import ClassVar

from pydantic import ValidationError

from swaylab.engine.settings import Record
from swaylab.engine.text import gettext_noop

TOO_LATE = gettext_noop("That came too late: the game has moved on.")


class Refusal(Exception):
    """Why a command changed nothing, in words for the participant."""

    def __init__(self, message: str, **values: object) -> None:
        super().__init__(message % values)
        self.message = message
        self.values = values


class Late(Refusal):
    """The stage that the command was meant for is over."""

    def __init__(self, message: str = TOO_LATE) -> None:
        super().__init__(message)


class Command(Record):
    """A request from a seat. It never names the seat: that comes from who sent it."""

    name: ClassVar[str]


class Ready(Command):
    name = "ready"


def parse(known: Mapping[str, type[Command]], name: object, fields: object) -> Command:
    """Make a command of what a browser sent, or refuse it."""
    if not isinstance(name, str) or name not in known:
        raise Refusal(gettext_noop("This game has no such action."))
    try:
        return known[name].model_validate(fields)
    except ValidationError as error:
        place = error.errors()[0]["loc"]
    if place == ("seat",):
        raise Refusal(gettext_noop("You can act only for your own seat."))
    raise Refusal(
        gettext_noop("That could not be accepted: “%(field)s” is missing or not valid."),
        field=str(place[0])[:40] if place else name,
    )
