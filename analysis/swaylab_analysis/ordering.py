"""The order in which rooms and seats are listed, whatever the order of the input's rows."""

import re
from collections.abc import Iterable


def in_natural_order(labels: Iterable[str]) -> list[str]:
    """The distinct labels, with "room 2" before "room 10"."""
    return sorted(set(labels), key=lambda label: (_padded(label.casefold()), label))


def _padded(label: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), label)
