"""A column of times, as numbers in any one unit or as dates."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from swaylab.tables.missing import is_missing
from swaylab.tables.reading import Table
from swaylab_analysis import columns
from swaylab_analysis.arrays import Floats

TWITTER = "%a %b %d %H:%M:%S %z %Y"
_DATE = re.compile(r"\d[-/.]\d{1,2}[-/.]\d|[A-Za-z]{3}.*\d{4}|\d:\d\d")
_ZONE = r":\d\d(?:\.\d+)?\s*(?:Z|[+-]\d\d(?::?\d\d)?)$"
_ADVICE = "Write times as numbers, or as dates like 2015-01-07 11:06:08"


def has_dates(table: Table, column: str) -> bool:
    given = (text for text in table.column(column) if not is_missing(text))
    return bool(_DATE.search(next(given, "")))


def read_times(table: Table, column: str) -> Floats:
    """Numbers as they are, dates as seconds, and NaN for a gap. Without a zone, a date is UTC."""
    if not has_dates(table, column):
        return columns.numbers(table, column)
    texts = pd.Series(
        [None if is_missing(text) else text for text in table.column(column)], dtype=str
    )
    given = texts.notna()
    # pandas would also read a bare year, and "now".
    dates = texts.where(texts.str.contains(_DATE, na=False))
    readings = [_seconds(dates, layout) for layout in _layouts(texts[given].iloc[0])]
    best = max(readings, key=lambda seconds: np.count_nonzero(~np.isnan(seconds)))
    unread = given & np.isnan(best)
    columns.refuse(table, column, unread, f"is not a date, or not spelled like the rest. {_ADVICE}")
    for other in readings:
        if not (given & np.isnan(other)).any():
            cause = f"could have its day or its month first. {_ADVICE}"
            columns.refuse(table, column, given & (other != best), cause)
    zoned = texts.str.contains(_ZONE, na=False)
    if zoned.any():
        columns.refuse(table, column, given & ~zoned, "has no time zone, while other times do")
    return best


def _layouts(first: str) -> list[str]:
    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(first, dayfirst=day_first) for day_first in (False, True)}
    # Nobody writes the day between the year and the month.
    guessed = [layout for layout in guesses if layout and not re.match("%Y.?%d", layout)]
    return ["ISO8601", TWITTER, *sorted(guessed)]


def _seconds(texts: "pd.Series[str]", layout: str) -> Floats:
    moments = pd.to_datetime(texts, format=layout, utc=True, errors="coerce")
    return np.asarray((moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), np.float64)
