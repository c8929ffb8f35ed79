"""The error that people are meant to read."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """A mistake that the user can put right. Commands and pages show it without a traceback."""


def explain(error: "ValidationError", within: str = "") -> str:
    """A validation error's first problem in one line, with where it is."""
    problem = error.errors()[0]
    parts = (part + 1 if isinstance(part, int) else part for part in problem["loc"])
    place = ".".join(str(part) for part in (within, *parts) if part)
    known = {"extra_forbidden": "there is no such setting", "missing": "this is required"}
    cause = known.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{place}: {cause}" if place else cause
