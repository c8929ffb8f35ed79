"""Reading XLSX workbooks."""

import datetime
from collections.abc import Iterator, Sequence
from itertools import islice
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from swaylab.errors import UserError
from swaylab.tables.archives import damaged, repack, unpack
from swaylab.tables.formats import cells_with_units
from swaylab.tables.headers import Header, HeaderSearch, quoted
from swaylab.tables.missing import is_empty
from swaylab.tables.table import Conversion, Table, tidy

# Excel keeps 15 significant digits, and turns the rest of a longer id into zeros.
FIRST_ROUNDED = 1e15


def read_workbook(data: bytes, name: str, search: HeaderSearch, max_bytes: int) -> Table:
    parts = unpack(data, name, max_bytes)
    try:
        with CalamineWorkbook.from_filelike(repack(parts)) as workbook:
            sheet, header = _find_sheet(workbook, name, search)
            return _read_sheet(sheet, header, name, cells_with_units(parts, sheet.name))
    except (CalamineError, ParseError):
        raise damaged(name) from None


def _find_sheet(
    workbook: CalamineWorkbook, name: str, search: HeaderSearch
) -> tuple[CalamineSheet, Header]:
    found = []
    for sheet in _visible_sheets(workbook):
        if header := search.best((line, list(map(_text, row))) for line, row in _rows(sheet)):
            found.append((sheet, header))
    if not found:
        raise UserError(f"{name}: the file has no header and no rows.")
    complete = [quoted(sheet.name) for sheet, header in found if not header.missing]
    if len(complete) > 1:
        raise UserError(
            f"{name}: the sheets {complete[0]} and {complete[1]} both have the columns. "
            "Put all rows on one sheet, and hide or delete the others."
        )
    sheet, header = min(found, key=lambda pair: len(pair[1].missing))
    header.check(name)
    return sheet, header


def _visible_sheets(workbook: CalamineWorkbook) -> Iterator[CalamineSheet]:
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.start is not None:
                yield sheet


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, Sequence[object]]]:
    """Rows from the sheet's first, each beginning at the first column that holds anything."""
    return enumerate(sheet.iter_rows(preserve_errors=True), 1)


def _read_sheet(
    sheet: CalamineSheet, header: Header, name: str, with_units: set[tuple[int, int]]
) -> Table:
    first_column = 1 + (sheet.start or (0, 0))[1]
    lines: list[int] = []
    cells: list[str] = []
    conversions: dict[tuple[int, str], Conversion] = {}
    for line, row in islice(_rows(sheet), header.line, None):
        if is_empty(map(_text, row)):
            continue
        lines.append(line)
        for column, position in header.columns:
            cells.append(_text(row[position]))
            has_unit = (line, first_column + position) in with_units
            if conversion := _conversion(row[position], has_unit):
                conversions[line, column] = conversion
    return Table(name, lines, header.split(cells), conversions, header)


def _text(value: object) -> str:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, float):
        return f"{value:.15g}" if value.is_integer() else repr(value)
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, CellError):
        return value.value
    return str(value)


def _conversion(value: object, has_unit: bool) -> Conversion | None:
    if isinstance(value, str):
        return None
    if isinstance(value, int | float):
        if abs(value) >= FIRST_ROUNDED:
            return Conversion("a number rounded to 15 digits", destroyed=True)
        return Conversion("a bare number, without its unit or fraction") if has_unit else None
    if isinstance(value, CellError):
        return Conversion(f"the error {value.value}", destroyed=value.value != "#N/A")
    return Conversion("a date" if isinstance(value, datetime.date) else "a time")
