"""Checked columns from a table that was read. Every refusal names the file, line and cause."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from swaylab.errors import UserError
from swaylab.tables.headers import normalise, quoted
from swaylab.tables.reading import Table
from swaylab_analysis.arrays import Floats, Integers


def from_frame(frame: pd.DataFrame, name: str, required: Sequence[str]) -> Table:
    """A caller's DataFrame as if read from a file, so that the same checks apply to it."""
    cells = {
        normalise(str(label)): values.astype(str).where(values.notna(), "").str.strip().tolist()
        for label, values in frame.items()
    }
    if missing := [column for column in required if column not in cells]:
        raise UserError(f"{name}: the table has no column {', '.join(missing)}.")
    return Table(name, list(range(2, len(frame) + 2)), cells)


def refuse(table: Table, column: str, bad: ArrayLike, cause: str) -> None:
    """Raise for the first row where `bad` is true, if there is one."""
    rows = np.flatnonzero(bad)
    if rows.size:
        others = f". This column has {rows.size:,} such cells" if rows.size > 1 else ""
        raise table.refusal(int(rows[0]), column, cause + others)


def labels(table: Table, column: str) -> "pd.Series[str]":
    """Ids or names, with none missing."""
    values = pd.Series(table.ids(column), dtype=str)
    refuse(table, column, values == "", f"does not identify a {column}")
    return values


def numbers(table: Table, column: str) -> Floats:
    """Numbers, with NaN for a blank."""
    return np.array(table.numbers(column), dtype=np.float64)


def amounts(table: Table, column: str) -> Floats:
    """Numbers from 0 up, with NaN for a blank."""
    values = numbers(table, column)
    refuse(table, column, values < 0, "is negative")
    return values


def flags(table: Table, column: str) -> Floats:
    """1 or 0, with NaN for a blank."""
    values = numbers(table, column)
    refuse(table, column, ~(np.isin(values, (0, 1)) | np.isnan(values)), "is not 1, 0 or blank")
    return values


def whole_numbers(table: Table, column: str, highest: int) -> Integers:
    """Whole numbers from 0 to `highest`, with no blanks."""
    values = numbers(table, column)
    good = (values >= 0) & (values <= highest) & (values == np.floor(values))
    refuse(table, column, ~good, f"is not a whole number from 0 to {highest:,}")
    return values.astype(np.int64)


def repeated_rows(table: Table, frame: pd.DataFrame, key: Sequence[str]) -> "pd.Series[bool]":
    """Which rows only repeat an earlier one. Rows that share a key but disagree are refused."""
    same_key = frame.duplicated(list(key))
    if same_key.any():
        conflicts = np.flatnonzero(same_key & ~frame.duplicated())
        if conflicts.size:
            raise _conflict(table, frame[list(key)], int(conflicts[0]))
    return same_key


def _conflict(table: Table, keys: pd.DataFrame, row: int) -> UserError:
    earlier = int(np.argmax((keys == keys.iloc[row]).all(axis="columns")))
    where = ", ".join(f"{name} {quoted(table.column(name)[row])}" for name in keys.columns)
    return UserError(
        f"{table.name}, line {table.lines[row]}: this row and line {table.lines[earlier]} give "
        f"different values for {where}. Keep one of them."
    )
