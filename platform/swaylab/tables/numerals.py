"""Numbers as people in different countries write them."""

import math
import re
from collections.abc import Collection

_PLAIN = re.compile(r"[+\-−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+\-]?\d+)?")
_GROUPED = re.compile(
    r"[+\-−]?[1-9]\d{0,2}(?P<gap>[.,'’ \u202f])\d{3}(?:(?P=gap)\d{3})*"
    r"(?:(?!(?P=gap))[.,]\d+)?"
)
_EITHER_WAY = re.compile(r"[+\-−]?[1-9]\d{0,2}([.,])\d{3}")


def is_numeral(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def decimal_mark(texts: Collection[str], usual: str) -> str:
    """The mark that a column's unambiguous numbers use: `usual` if none does, "" if both occur."""
    marks = [mark for mark in ".," if any(_is_decimal(mark, text) for text in texts)]
    return "" if len(marks) == 2 else marks[0] if marks else usual


def parse_number(text: str, mark: str) -> float:
    """Raises ValueError with the reason. `mark` settles only the likes of 1,234 and 1.234."""
    if either := _EITHER_WAY.fullmatch(text):
        if either[1] != mark:
            whole = text.replace(either[1], "")
            raise ValueError(
                f"could have decimals or thousands. Write {whole}, or {text}0 for decimals"
            )
    elif not _PLAIN.fullmatch(text):
        if not (grouped := _GROUPED.fullmatch(text)):
            raise ValueError("is not a number")
        text = text.replace(grouped["gap"], "")
    number = float(text.replace(",", ".").replace("−", "-"))
    if math.isinf(number):
        raise ValueError("is too large a number")
    return number


def _is_decimal(mark: str, text: str) -> bool:
    return mark in text and bool(_PLAIN.fullmatch(text)) and not _EITHER_WAY.fullmatch(text)
