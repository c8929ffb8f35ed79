"""When things happened. Only the order matters, so numbers may be in any one unit."""

import re

import numpy as np
import pandas as pd

from swaylab.tables.reading import Table
from swaylab_analysis import columns
from swaylab_analysis.arrays import Floats

_DATE = re.compile(r".*\d:\d|\d+[-/]\w+[-/]\d+|\d+\.\d+\.\d{4}$|\d+ [A-Za-z]")
_ADVICE = "is neither a number nor a date with the year first, such as 2024-05-31 14:30:00"


def times(table: Table, column: str) -> Floats:
    """Numbers as they are, and ISO 8601 dates as seconds. A date without an offset is in UTC."""
    texts = table.column(column)
    values: Floats
    if texts and _DATE.match(texts[0]):
        dates = pd.to_datetime(pd.Series(texts), format="ISO8601", utc=True, errors="coerce")
        values = np.asarray((dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), dtype=float)
    else:
        values = columns.numbers(table, column)
    columns.refuse(table, column, np.isnan(values), _ADVICE)
    return values
