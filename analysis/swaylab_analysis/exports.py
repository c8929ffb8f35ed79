"""Reading an export into DataFrames that hold exactly what was typed or chosen."""

import json
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

from swaylab.errors import UserError
from swaylab.tables.writing import unescape

NUMBERS = {"integer": "Int64", "number": "float64", "boolean (1 or 0)": "boolean"}


def read_export(path: str | Path) -> dict[str, pd.DataFrame]:
    """Each table of a CSV export, by name, from its folder or its ZIP file.

    Columns have the codebook's types. Text is as it was typed, so `007` and `NA` stay text, and
    the apostrophe that guards a spreadsheet is gone. A blank is a missing value.
    """
    path = Path(path)
    folder = zipfile.Path(path) if zipfile.is_zipfile(path) else path
    if not (folder / "manifest.json").is_file():
        raise UserError(f"{path} has no manifest.json, so it is not an export.")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    is_escaped = manifest.get("format") != "exact_csv"
    tables = {}
    for table, columns in _texts(folder / "codebook.csv").groupby("table", sort=False):
        texts = _texts(folder / f"{table}.csv")
        typed = {
            name: _typed(texts[name], kind, is_escaped)
            for name, kind in zip(columns.column, columns.type, strict=True)
        }
        tables[str(table)] = pd.DataFrame(typed)
    return tables


def _texts(path: Path | zipfile.Path) -> pd.DataFrame:
    if not path.is_file():
        raise UserError(f"The export has no {path.name}. Export it as CSV, and keep all its files.")
    with path.open("rb") as file:
        return pd.read_csv(file, dtype=object, na_filter=False, skip_blank_lines=False)


def _typed(texts: "pd.Series[Any]", kind: str, is_escaped: bool) -> "pd.Series[Any]":
    given = texts[texts != ""]
    if kind in NUMBERS:
        numbers = given.map(float if kind == "number" else int)
        return numbers.astype(pd.api.types.pandas_dtype(NUMBERS[kind])).reindex(texts.index)
    exact = given.map(unescape) if is_escaped else given
    return exact.astype("category" if kind == "category" else "string").reindex(texts.index)
