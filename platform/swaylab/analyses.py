"""What an analysis or a simulation registers, so that commands and pages can offer it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import Field

from swaylab.engine.settings import Record

Progress = Callable[[str], None]


class Options(Record):
    """Each field becomes a command's option and a form's field. A Path is a file to upload."""

    seed: int = Field(default=0, ge=0, le=2**32 - 1)
    """The same seed gives the same report."""


@dataclass(frozen=True)
class Analysis:
    """Its module must import no science library, because the server that runs rooms loads it."""

    title: str
    summary: str
    function: str
    """`module:name` of run(source, out, options, progress), which returns the report's path.

    A simulation takes no `source`, and a plan takes a study's design and material in its place.
    """
    inputs: str = ""
    """The files that outside data must have."""
    options: type[Options] = Options
    for_every_game: bool = False
    """Whether it reads any study's export, and not only those of games that name it."""
    needs_outcome: bool = False
    """Whether it is only for games that declare a primary outcome."""
    options_for: Callable[[Any], type[Options]] | None = None
    """For a plan: given a study's design, `options` with that study's defaults and limits."""

    def run(self, *arguments: Any) -> Path:
        report: Path = resolve_name(self.function)(*arguments)
        return report
