"""Finding the header among a file's first rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from swaylab.errors import UserError

SEARCHED_ROWS = 50
# What starts a remark in a heading such as "Answer 1 - max 75 characters" or "Time (s)".
_REMARK = re.compile(r" [-–] |[(\n]")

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
    headings: list[str]
    """The row's cells, as typed."""
    columns: list[tuple[str, int]]
    """The name and position of each column that is read."""
    missing: list[str]
    rank: tuple[int, ...]
    """Higher is likelier to be the header."""

    @property
    def unused(self) -> list[str]:
        used = {position for _, position in self.columns}
        return [
            text for position, text in enumerate(self.headings) if text and position not in used
        ]

    def heading(self, column: str) -> str:
        """Blank if the file has no such column."""
        return next((self.headings[place] for name, place in self.columns if name == column), "")

    def split(self, cells: list[str]) -> dict[str, list[str]]:
        """By column, from the cells of row after row in one list."""
        step = len(self.columns)
        return {name: cells[index::step] for index, (name, _) in enumerate(self.columns)}

    def check(self, file: str) -> None:
        if self.missing:
            found = quoted(", ".join(filter(None, map(normalise, self.headings))))
            cause = f"the header has no column {', '.join(self.missing)}. It reads {found}"
            raise HeaderError(file, self, cause)
        for name, count in Counter(name for name, _ in self.columns).items():
            if count > 1:
                cause = f"{count} columns stand for {quoted(name)}. Rename or remove all but one"
                raise HeaderError(file, self, cause)


class HeaderError(UserError):
    def __init__(self, file: str, header: Header, cause: str) -> None:
        super().__init__(f"{file}, line {header.line}: {cause}.")
        self.header = header


class HeaderSearch:
    """The arguments are those of `read_table`."""

    def __init__(
        self,
        required: Sequence[str],
        optional: Sequence[str] | None,
        aliases: Mapping[str, str],
        chosen: Mapping[str, str],
    ) -> None:
        self._chosen = {name: normalise(heading) for name, heading in chosen.items()}
        self._required = list(
            dict.fromkeys([*map(normalise, required), *filter(chosen.get, chosen)])
        )
        self._wanted = None if optional is None else {*self._required, *optional}
        self._known = {name: name for name in (*self._required, *(optional or ()))}
        self._known |= {normalise(alias): name for alias, name in aliases.items()}

    def best(self, rows: Iterable[Row]) -> Header | None:
        """The row most like the header, or None if there is no text at all."""
        filled = (row for row in rows if "".join(row[1]).strip())
        headers = [self._as_header(*row) for row in islice(filled, SEARCHED_ROWS)]
        return max(headers, key=lambda header: header.rank, default=None)

    def _as_header(self, line: int, cells: list[str]) -> Header:
        columns = [
            (name, position)
            for name, position in self._columns(cells)
            if name and (self._wanted is None or name in self._wanted)
        ]
        names = {name for name, _ in columns}
        missing = [self._chosen.get(name) or name for name in self._required if name not in names]
        found = len(self._required) - len(missing)
        width = sum(bool(cell.strip()) for cell in cells)
        # A row of data may happen to hold a column's name, and a title fills few cells.
        rank = (
            found if found >= len(missing) else 0,
            width >= max(2, len(self._required) - 1),
            -line,
            width,
        )
        return Header(line, [cell.strip() for cell in cells], columns, missing, rank)

    def _columns(self, cells: list[str]) -> Iterator[tuple[str, int]]:
        labels = [normalise(cell) for cell in cells]
        typed = set(labels)
        for position, (cell, label) in enumerate(zip(cells, labels, strict=True)):
            meant = self._known.get(label) or self._known.get(normalise(_REMARK.split(cell)[0]))
            # A column that has the proper name wins over another that has an alias of it.
            name = meant if meant and meant not in typed else label
            if name not in self._chosen:
                yield name, position
            for column, heading in self._chosen.items():
                if heading and heading == (label if heading in typed else name):
                    yield column, position
