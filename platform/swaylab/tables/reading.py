"""The one way in for every table that people hand to swaylab."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from swaylab.errors import UserError
from swaylab.tables.delimited import read_delimited
from swaylab.tables.headers import HeaderSearch, quoted
from swaylab.tables.missing import is_missing
from swaylab.tables.numerals import is_numeral
from swaylab.tables.table import Table
from swaylab.tables.workbooks import read_workbook

__all__ = ["MAX_BYTES", "Table", "has_table", "read_table"]

MAX_BYTES = 250_000_000
SUFFIXES = (".csv", ".tsv", ".xlsx")

_ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_TOTALS = re.compile(
    r"(?:grand |sub)?totals?|sum|mean|average|median|summe|gesamt\w*|mittelwert|suma|promedio",
    re.IGNORECASE,
)


def read_table(
    path: Path,
    required: Sequence[str],
    *,
    optional: Sequence[str] | None = None,
    aliases: Mapping[str, str] | None = None,
    chosen: Mapping[str, str] | None = None,
    name: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Table:
    """Read a CSV, TSV or XLSX file, or raise UserError with the file, the line and the cause.

    The header is the first row that has the `required` columns. Rows above it, empty rows and
    columns without a name are left out, and so are other columns if `optional` is given.
    `aliases` maps other headings to column names. `chosen` overrules them: it maps a column to its
    heading, or to "" for none. `name` replaces the file's name in messages.
    If there is no votes.csv, a file such as Votes.xlsx beside it is read instead.
    """
    path = _as_saved(path)
    name = name or path.name
    data = _read_bytes(path, name, max_bytes)
    search = HeaderSearch(required, optional, aliases or {}, chosen or {})
    if data.startswith(_ZIP_SIGNATURE):
        table = read_workbook(data, name, search, max_bytes)
    elif data.startswith(_OLD_OFFICE_SIGNATURE):
        raise UserError(
            f"{name}: this is an old XLS file, or it has a password. "
            "Save it as XLSX without a password, or as CSV UTF-8."
        )
    else:
        table = read_delimited(data, name, search)
    _refuse_totals(table)
    return table


def has_table(path: Path) -> bool:
    return _as_saved(path).exists()


def _refuse_totals(table: Table) -> None:
    """Such a row has a word, then only numbers. It is last, or above one such as "SD"."""
    for row in range(len(table))[-2:]:
        filled = [texts[row] for texts in table.cells.values() if not is_missing(texts[row])]
        if filled and _TOTALS.fullmatch(filled[0].strip(" :")) and all(map(is_numeral, filled[1:])):
            raise UserError(
                f"{table.name}, line {table.lines[row]}: {quoted(filled[0])} looks like a row of "
                "totals. Delete the row or, if it is data, move it further up."
            )


def _as_saved(path: Path) -> Path:
    if os.path.lexists(path) or path.suffix.lower() not in SUFFIXES:
        return path
    names = {path.stem.lower() + suffix for suffix in SUFFIXES}
    found = sorted(other for other in path.parent.glob("*") if other.name.lower() in names)
    if len(found) > 1:
        raise UserError(
            f"{found[0].name} and {found[1].name} both stand for {path.name}. Keep one."
        )
    return found[0] if found else path


def _read_bytes(path: Path, name: str, max_bytes: int) -> bytes:
    try:
        if path.stat().st_size > max_bytes:
            raise UserError(f"{name}: the file is larger than the limit of {max_bytes / 1e6:g} MB.")
        return path.read_bytes()
    except FileNotFoundError:
        raise UserError(f"{name}: there is no such file in {path.parent}.") from None
    except OSError as error:
        raise UserError(f"{name}: the file can't be read ({error.strerror}).") from None
