"""Finding the header among a file's first rows."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from swaylab.errors import UserError

SEARCHED_ROWS = 50

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def normalise(label: str) -> str:
    return re.sub(r"[\s\-]+", "_", label.replace("\ufeff", "").strip().lower())


def quoted(text: str) -> str:
    """A cell as a one-line message can show it."""
    return repr(text if len(text) <= 60 else text[:59] + "…")


@dataclass(frozen=True)
class Header:
    line: int
    names: list[str]
    """One for each cell of the row; blank where a column has no name."""
    missing: list[str]

    @property
    def columns(self) -> list[str]:
        return [name for name in self.names if name]

    @property
    def rank(self) -> tuple[int, bool, int, int]:
        """Higher is likelier to be the header. A title fills only one cell."""
        width = len(self.columns)
        return -len(self.missing), width > 1, -self.line, width

    def check(self, file: str) -> None:
        if self.missing:
            raise UserError(
                f"{file}, line {self.line}: the header has no column {', '.join(self.missing)}. "
                f"It reads {quoted(', '.join(self.columns))}."
            )
        for name, count in Counter(self.columns).items():
            if count > 1:
                raise UserError(
                    f"{file}, line {self.line}: {count} columns stand for {quoted(name)}. "
                    "Rename or remove all but one."
                )


class HeaderSearch:
    def __init__(
        self,
        required: Sequence[str],
        aliases: Mapping[str, str],
        optional: Sequence[str] | None = None,
    ) -> None:
        self._optional = optional
        self._required = [normalise(name) for name in required]
        self._aliases = {normalise(alias): normalise(name) for alias, name in aliases.items()}

    def wants(self, name: str) -> bool:
        return bool(name) and (self._optional is None or name in (*self._required, *self._optional))

    def best(self, rows: Iterable[Row]) -> Header | None:
        """The row most like the header, or None if there is no text at all."""
        filled = (row for row in rows if "".join(row[1]).strip())
        headers = [self._as_header(*row) for row in islice(filled, SEARCHED_ROWS)]
        return max(headers, key=lambda header: header.rank, default=None)

    def _as_header(self, line: int, cells: list[str]) -> Header:
        labels = [normalise(cell) for cell in cells]
        # A column that has the proper name wins over another that has an alias of it.
        aliases = {alias: name for alias, name in self._aliases.items() if name not in labels}
        names = [aliases.get(label, label) for label in labels]
        return Header(line, names, [name for name in self._required if name not in names])
