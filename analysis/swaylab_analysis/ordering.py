"""The order in which rooms and seats are listed, whatever the order of the input's rows."""

import re
from collections.abc import Iterable

import pandas as pd


def in_natural_order(labels: Iterable[str]) -> list[str]:
    """The distinct labels, with "room 2" before "room 10"."""
    return sorted(set(labels), key=lambda label: (_padded(label.casefold()), label))


def natural_rank(labels: "pd.Series[str]") -> "pd.Series[int]":
    """Each label's place in that order, as a key to sort by."""
    places = pd.Index(in_natural_order(labels.unique())).get_indexer(pd.Index(labels))
    return pd.Series(places, labels.index)


def _padded(label: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), label)
