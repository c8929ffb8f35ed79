"""The file formats of an export. Each takes rows one by one, and holds few of them in memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

from swaylab.exports.codebook import Tables
from swaylab.tables.writing import CsvWriter

DownloadFormat = Literal["csv", "xlsx", "stata"]
Format = DownloadFormat | Literal["exact_csv"]
"""The API's files go to programs, so their text is not guarded against a spreadsheet."""
Write = Callable[[Sequence[Any]], None]
Writers = Callable[[Path, Tables], AbstractContextManager[dict[str, Write]]]
WRITERS = {
    "csv": "swaylab.exports.formats:csv_files",
    "exact_csv": "swaylab.exports.formats:exact_csv_files",
    "xlsx": "swaylab.exports.workbook:workbook",
    "stata": "swaylab.exports.stata:stata_files",
}


def writers(format: Format) -> Writers:
    """Imported on demand, so that the server loads no library that only an export needs."""
    found: Writers = resolve_name(WRITERS[format])
    return found


@contextmanager
def csv_files(folder: Path, tables: Tables, exact: bool = False) -> Iterator[dict[str, Write]]:
    with ExitStack() as files:
        opened = {
            table: files.enter_context(CsvWriter(folder / f"{table}.csv", list(columns), exact))
            for table, columns in tables.items()
        }
        yield {table: writer.write for table, writer in opened.items()}


exact_csv_files = partial(csv_files, exact=True)
