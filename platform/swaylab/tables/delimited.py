"""Reading text whose cells are separated by commas, semicolons or tabs."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

from swaylab.errors import UserError
from swaylab.tables.headers import Header, HeaderSearch, Row
from swaylab.tables.missing import is_empty
from swaylab.tables.table import Table, tidy

SEPARATORS = ",;\t"
SEARCHED_CHARACTERS = 200_000

_DECLARED_SEPARATOR = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?=[\r\n]|$)', re.IGNORECASE)


def read_delimited(data: bytes, name: str, search: HeaderSearch) -> Table:
    text = _decode(data, name)[:SEARCHED_CHARACTERS]
    separators = SEPARATORS
    if declared := _DECLARED_SEPARATOR.match(text):
        text, separators = text[declared.end() :], declared[1]
    header, separator = _find_header(text, separators, name, search)
    header.check(name)
    lines, cells = _gather(_body(data, separator, header, name), header, name)
    # Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
    return Table(name, lines, header.split(cells), {}, header, "," if separator == ";" else ".")


def _decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(
            f'{name}, line {line}: this is not UTF-8 text. Save the file as "CSV UTF-8" or as XLSX.'
        ) from None


def _find_header(text: str, separators: str, name: str, search: HeaderSearch) -> tuple[Header, str]:
    """The separator is the one under which the required columns appear."""
    found = [
        (header, separator)
        for separator in separators
        if (header := search.best(_first_rows(text, separator)))
    ]
    if not found:
        raise UserError(f"{name}: the file has no header and no rows.")
    return max(found, key=lambda pair: pair[0].rank)


def _first_rows(text: str, separator: str) -> Iterator[Row]:
    """Lenient about quotes, which a title or the wrong separator puts in odd places."""
    start = io.StringIO(text, newline="")
    reader = csv.reader(start, delimiter=separator, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1


def _body(data: bytes, separator: str, header: Header, name: str) -> Iterator[Row]:
    """The rows below the header that hold anything."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")  # StringIO is 4× as large.
    source = islice(text, header.line - 1, None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    line = header.line
    try:
        for cells in reader:
            if line > header.line and not is_empty(cells):
                yield line, cells
            line = header.line + reader.line_num
    except csv.Error as error:
        raise UserError(f"{name}, line {line}: {_explain(error)}") from None


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a quote is not closed, or a cell has over {csv.field_size_limit():,} characters."
    return (
        "a quote is not closed, or text follows the closing quote. "
        'Put the whole cell in quotes, and write a quote inside it as "".'
    )


def _gather(rows: Iterable[Row], header: Header, name: str) -> tuple[list[int], list[str]]:
    """Lines, and the kept cells in one flat list: a list for each row would double the memory."""
    kept = [position for _, position in header.columns]
    width = len(header.headings)
    needed = max(position for position, text in enumerate(header.headings, 1) if text)
    lines: list[int] = []
    cells: list[str] = []
    ragged: dict[int, int] = {}
    padded: dict[int, int] = {}
    shared = cache(tidy)  # Equal cells become one string.
    for line, row in rows:
        if len(row) != width:
            if len(row) < needed or "".join(row[width:]).strip():
                ragged[line] = len(row)
                continue
            if len(row) > width:
                padded[line] = len(row)
            row = row[:width] + [""] * (width - len(row))
        lines.append(line)
        cells += map(shared, map(row.__getitem__, kept))
    # A separator after every row is a habit. After only some, a cell may have been split in two.
    if len(padded) < len(lines):
        ragged |= padded
    if ragged:
        raise _ragged_error(ragged, width, name)
    return lines, cells


def _ragged_error(widths: dict[int, int], expected: int, name: str) -> UserError:
    first, *others = sorted(widths)
    message = f"{name}, line {first}: the header has {expected} cells and this row {widths[first]}."
    if widths[first] > expected:
        message += " Put quotes around a cell that contains the separator."
    if others:
        more = f" and {len(others) - 10:,} more" if len(others) > 10 else ""
        message += f" Other uneven lines: {', '.join(map(str, others[:10]))}{more}."
    return UserError(message)
