"""A table as it was read: text in named columns, and the line that each row came from."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from swaylab.errors import UserError
from swaylab.tables.headers import quoted
from swaylab.tables.numerals import decimal_mark, parse_number

_FILLERS = frozenset(["", "-", "–", "NA"])


def tidy(cell: str) -> str:
    """No-break spaces come along unseen with pasted text, and would make equal labels differ."""
    return cell.strip().replace("\u00a0", " ")


def is_empty(row: Iterable[str]) -> bool:
    """R writes an empty row as NA in each cell, and people rule one off with dashes."""
    return _FILLERS.issuperset(map(str.strip, row))


def plain_id(text: str) -> str:
    """An id without the ".0" that pandas gives whole numbers in a column that has blanks.

    An accent matches however it was encoded.
    """
    whole = text.removesuffix(".0")
    return whole if whole.isdigit() else normalize("NFC", text)


class Conversion(NamedTuple):
    """What a spreadsheet made of a cell, whose text may therefore not be what was typed."""

    into: str
    destroyed: bool = False


@dataclass(frozen=True, repr=False)
class Table:
    name: str
    lines: list[int]
    """The 1-based line, or sheet row, on which each data row starts."""
    cells: Mapping[str, list[str]]
    """By column, unchecked: for callers that report `conversions` themselves."""
    conversions: Mapping[tuple[int, str], Conversion] = field(default_factory=dict)
    """By line and column. Only workbooks have any."""
    _usual_decimal_mark: str = "."

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    def column(self, name: str) -> list[str]:
        """Trimmed text, with "" for a blank."""
        for (line, column), conversion in self.conversions.items():
            if column == name and conversion.destroyed:
                raise UserError(
                    f"{self.name}, line {line}, column {name}: the spreadsheet made this cell "
                    f"{conversion.into}. Format it as text and type it again."
                )
        return list(self._texts(name))

    def numbers(self, name: str) -> list[float | None]:
        """None stands for a blank and for spellings such as NA."""
        texts = self._texts(name)
        parsed: dict[str, float | None] = dict.fromkeys(texts)
        mark = decimal_mark(parsed, self._usual_decimal_mark)
        for text in parsed:
            try:
                parsed[text] = parse_number(text, mark)
            except ValueError as reason:
                line = self.lines[texts.index(text)]
                raise UserError(
                    f"{self.name}, line {line}, column {name}: {quoted(text)} {reason}."
                ) from None
        return [parsed[text] for text in texts]

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line, and its text by column."""
        names = self.columns
        for line, *cells in zip(self.lines, *map(self.column, names), strict=True):
            yield line, dict(zip(names, cells, strict=True))

    def _texts(self, name: str) -> list[str]:
        if name not in self.cells:
            raise UserError(f"{self.name}: the header has no column {name}.")
        return self.cells[name]
