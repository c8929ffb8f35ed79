"""How programs and people write that a cell, or a whole row, holds no data."""

from collections.abc import Iterable

# What R, pandas, databases, spreadsheets and Prolific write.
_MARKERS = frozenset(
    [
        *("", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "#N/A"),
        *("CONSENT_REVOKED", "DATA_EXPIRED"),
    ]
)
_ERRORS = frozenset(["#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"])
_SPELLINGS = frozenset([*map(str.lower, _MARKERS), "n.a.", "none", ".", "-", "–"])
_FILLERS = frozenset(["", "-", "–", "NA"])


def is_marker(text: str) -> bool:
    """Whether a program wrote this in place of a value."""
    return text in _MARKERS or text in _ERRORS


def is_missing(text: str) -> bool:
    """Whether a program or a person means by this that there is no value."""
    return text.lower() in _SPELLINGS


def is_empty(row: Iterable[str]) -> bool:
    """R writes an empty row as NA in each cell, and people rule one off with dashes."""
    return _FILLERS.issuperset(map(str.strip, row))
