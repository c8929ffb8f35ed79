"""Writing CSV files that are safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

# Apostrophes before the sign count too, or a typed '=1 and an escaped =1 would look the same.
FORMULA = re.compile(r"'*[=+\-@\t\r]")
SIGNED_NUMBER = re.compile(r"[+-][0-9]+([.,][0-9]+)?")


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    """The exact inverse of `escape`."""
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


class CsvWriter:
    """Streams rows to a UTF-8 file. `rows` counts them, without the header.

    An `exact` file is for programs: its text is not escaped.
    """

    def __init__(self, path: Path, columns: Sequence[str], exact: bool = False) -> None:
        self.path = path
        self._cell = _exact_cell if exact else _cell
        self.columns = tuple(columns)
        self.rows = 0

    def __enter__(self) -> Self:
        self._file = self.path.open("w", encoding="utf-8", newline="")
        self._writer = csv.writer(self._file)
        self._writer.writerow(map(escape, self.columns))
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def write(self, row: Sequence[object]) -> None:
        if len(row) != len(self.columns):
            raise ValueError(
                f"{self.path.name} has {len(self.columns)} columns, but a row has {len(row)} values"
            )
        self._writer.writerow(map(self._cell, row))
        self.rows += 1


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> int:
    """Write a whole table and return its number of rows."""
    with CsvWriter(path, columns) as writer:
        for row in rows:
            writer.write(row)
    return writer.rows


def _exact_cell(value: object) -> str | int:
    return value if isinstance(value, str) else _cell(value)


def _cell(value: object) -> str | int:
    if isinstance(value, str):
        return escape(value)
    if value is None:
        return ""
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return "" if value != value else repr(float(value))
    if hasattr(value, "item"):
        # A numpy scalar. Its long double has no Python twin and comes back as itself.
        plain = value.item()
        return _cell(float(plain) if hasattr(plain, "item") else plain)
    if hasattr(value, "as_integer_ratio"):
        return "" if value != value else str(value)
    return escape(str(value))
