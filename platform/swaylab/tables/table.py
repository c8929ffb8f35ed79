"""A table as it was read: text in named columns, and the line that each row came from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from unicodedata import normalize

from swaylab.errors import UserError
from swaylab.tables.headers import Header, quoted
from swaylab.tables.missing import is_marker, is_missing
from swaylab.tables.numerals import decimal_mark, parse_number

_SERIAL = re.compile(r"0|[1-9][0-9]*")
_DIGIT = re.compile(r"[0-9]")
_MANY_IDS = 10
_ROUND_NUMBER = re.compile(r"[1-9][eE]\+0[0-9]")
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")


def tidy(cell: str) -> str:
    """No-break spaces come along unseen with pasted text, and would make equal labels differ."""
    return cell.strip().replace("\u00a0", " ")


def plain_id(text: str) -> str:
    """One spelling for a whole number, which pandas may write as 7.0 and R as 1e+05.

    An accent matches however it was encoded.
    """
    if _ROUND_NUMBER.fullmatch(text):
        return str(int(float(text)))
    whole = text.removesuffix(".0")
    return normalize("NFKC", whole) if whole.isdecimal() else normalize("NFC", text)


class Conversion(NamedTuple):
    """What a spreadsheet made of a cell, whose text may therefore not be what was typed."""

    into: str
    destroyed: bool = False


@dataclass(frozen=True, repr=False)
class Table:
    """A column is read by what it holds. Each way of reading text gives "" for a missing value."""

    name: str
    lines: list[int]
    """The 1-based line, or sheet row, on which each data row starts."""
    cells: Mapping[str, list[str]]
    """By column, unchecked: for callers that report `conversions` themselves."""
    conversions: Mapping[tuple[int, str], Conversion] = field(default_factory=dict)
    """By line and column. Only workbooks have any."""
    header: Header | None = None
    """None unless the table came from a file."""
    _usual_decimal_mark: str = "."

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    def heading(self, name: str) -> str:
        """What the file calls a column."""
        return self.header.heading(name) if self.header else name

    def column(self, name: str) -> list[str]:
        """Free text, of which only a blank is missing."""
        for (line, column), conversion in self.conversions.items():
            if column == name and conversion.destroyed:
                raise UserError(
                    f"{self.name}, line {line}, column {name}: the spreadsheet made this cell "
                    f"{conversion.into}. Format it as text and type it again."
                )
        return list(self._texts(name))

    def ids(self, name: str) -> list[str]:
        """Ids and names. The likes of NA are missing where the rest are numbered."""
        texts = self.column(name)
        plain = {text: plain_id(text) for text in dict.fromkeys(texts)}
        for text in filter(_ROUNDED_ID.fullmatch, plain.values()):
            cause = "looks like a long id that was rounded. Save the ids as text"
            raise self.refusal(texts.index(text), name, cause)
        if _is_numbered([text for text in plain.values() if not is_marker(text)]):
            plain.update(dict.fromkeys(filter(is_marker, plain), ""))
        return [plain[text] for text in texts]

    def values(self, name: str) -> list[str]:
        """As `ids`, for a column that may have gaps, such as a choice. Any spelling of one is."""
        return ["" if is_missing(text) else text for text in self.ids(name)]

    def numbers(self, name: str) -> list[float | None]:
        """None stands for every spelling of a gap."""
        texts = self._texts(name)
        parsed: dict[str, float | None] = dict.fromkeys(texts)
        mark = decimal_mark(parsed, self._usual_decimal_mark)
        for text in parsed:
            try:
                parsed[text] = None if is_missing(text) else parse_number(text, mark)
            except ValueError as reason:
                raise self.refusal(texts.index(text), name, str(reason)) from None
        return [parsed[text] for text in texts]

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its text by column."""
        names = self.columns
        for line, *cells in zip(self.lines, *map(self.column, names), strict=True):
            yield line, dict(zip(names, cells, strict=True))

    def take(self, rows: Sequence[int]) -> "Table":
        """Only these rows, counted from 0."""
        cells = {name: [texts[row] for row in rows] for name, texts in self.cells.items()}
        return replace(self, lines=[self.lines[row] for row in rows], cells=cells)

    def refusal(self, row: int, column: str, cause: str) -> UserError:
        text = self.cells[column][row]
        shown = quoted(text) if text else "a blank"
        return UserError(f"{self.name}, line {self.lines[row]}, column {column}: {shown} {cause}.")

    def _texts(self, name: str) -> list[str]:
        if name not in self.cells:
            raise UserError(f"{self.name}: the header has no column {name}.")
        return self.cells[name]


def _is_numbered(ids: Sequence[str]) -> bool:
    """As 1, 2, 3 are, or P01 to P40. Beside a few codes such as 007, NA may be one more."""
    if len(ids) >= _MANY_IDS:
        return all(map(_DIGIT.search, ids))
    return bool(ids) and all(map(_SERIAL.fullmatch, ids))
