"""An export as one XLSX workbook, in which text stays exactly the text that was typed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from swaylab.exports import codebook
from swaylab.exports.formats import Write

SHEET_ROWS = 1_048_576


class Sheets:
    """A table. Past Excel's limit of rows, it goes on in another sheet."""

    def __init__(self, book: Any, table: str, columns: Sequence[str]) -> None:
        self.book, self.table, self.columns = book, table, columns
        self.count = 0
        self._begin()

    def _begin(self) -> None:
        self.count += 1
        suffix = f"-{self.count}" if self.count > 1 else ""
        self.sheet, self.row = self.book.add_worksheet(self.table[:27] + suffix), 1
        self.sheet.write_row(0, 0, self.columns, self.book.add_format({"bold": True}))
        self.sheet.freeze_panes(1, 0)

    def write(self, values: Sequence[Any]) -> None:
        if self.row == SHEET_ROWS:
            self._begin()
        for column, value in enumerate(values):
            if isinstance(value, int | float):
                self.sheet.write_number(self.row, column, value + 0)
            elif value:
                # `write` would take "{=1+1}" for a formula, whatever the workbook's options.
                self.sheet.write_string(self.row, column, str(value))
        self.row += 1


@contextmanager
def workbook(folder: Path, tables: codebook.Tables) -> Iterator[dict[str, Write]]:
    options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
    with Workbook(folder / "tables.xlsx", options) as book:
        yield {table: Sheets(book, table, list(columns)).write for table, columns in tables.items()}
        sheet = Sheets(book, "codebook", codebook.HEADER)
        for definition in codebook.definitions(tables):
            sheet.write(definition)
