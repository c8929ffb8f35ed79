"""An export as labelled Stata files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from swaylab.exports.codebook import FREE_TEXT, Column, Tables
from swaylab.exports.formats import Write

PART_ROWS = 50_000
"""pandas writes a file from memory, so a longer table comes in parts for Stata to append."""
PART_CHARACTERS = 4_000_000
"""Of what participants typed, which can fill the memory in fewer rows."""
LABEL_LENGTH = 80


class Parts:
    def __init__(self, folder: Path, table: str, columns: Mapping[str, Column]) -> None:
        self.folder, self.table, self.columns = folder, table, columns
        self.rows: list[Sequence[Any]] = []
        self.count = self.characters = 0
        self.texts = [n for n, column in enumerate(columns.values()) if column.type == FREE_TEXT]

    def write(self, values: Sequence[Any]) -> None:
        if len(self.rows) == PART_ROWS or self.characters > PART_CHARACTERS:
            self.flush()
        self.rows.append(values)
        self.characters += sum(len(str(values[n])) for n in self.texts)

    def flush(self) -> None:
        self.count += 1
        frame = pd.DataFrame(self.rows, columns=list(self.columns), dtype=object)
        typed = {name: _typed(frame[name], column) for name, column in self.columns.items()}
        suffix = f"-{self.count}" if self.count > 1 else ""
        pd.DataFrame(typed).to_stata(
            self.folder / f"{self.table}{suffix}.dta",
            version=118,
            write_index=False,
            variable_labels={name: _label(column) for name, column in self.columns.items()},
            convert_strl=[
                name for name, column in self.columns.items() if _is_long(typed[name], column)
            ],
        )
        self.rows, self.characters = [], 0


def _typed(values: "pd.Series[Any]", column: Column) -> "pd.Series[Any]":
    if column.categories and len(values):  # pandas cannot write the labels of an empty table.
        return values.astype(pd.CategoricalDtype(list(column.categories)))
    if column.type in ("text", FREE_TEXT):
        return values.map(lambda value: "" if value is None else str(value)).astype(object)
    return values.astype(float)


def _is_long(values: "pd.Series[Any]", column: Column) -> bool:
    """A fixed-width column would give every row the room of its longest text."""
    return column.type in ("text", FREE_TEXT) and max(map(len, values), default=0) > 100


def _label(column: Column) -> str:
    text = column.description.replace("`", "")
    return text if len(text) <= LABEL_LENGTH else text[: LABEL_LENGTH - 3] + "..."


@contextmanager
def stata_files(folder: Path, tables: Tables) -> Iterator[dict[str, Write]]:
    parts = {table: Parts(folder, table, columns) for table, columns in tables.items()}
    yield {table: part.write for table, part in parts.items()}
    for part in parts.values():
        part.flush()
