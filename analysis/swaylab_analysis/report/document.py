"""What a report holds. Every string is plain text and is escaped when the page is rendered."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
from markupsafe import Markup

from swaylab_analysis.report.wording import noun


@dataclass(frozen=True)
class Fact:
    """A count that shows the size of the data, such as ("21", "teams")."""

    value: str
    label: str


def counts(amounts: Mapping[str, int]) -> list[Fact]:
    """From amounts by their noun in the singular."""
    return [Fact(f"{amount:,}", noun(amount, label)) for label, amount in amounts.items()]


@dataclass(frozen=True)
class Finding:
    """A claim in one sentence, and the numbers that it rests on."""

    headline: str
    detail: str


@dataclass(frozen=True)
class KeyRow:
    """One series in a figure's key. The key is HTML, so that long names wrap on a phone."""

    swatch: Markup
    label: str
    values: Sequence[str] = ()


@dataclass(frozen=True)
class Figure:
    """A drawing from `drawing.to_svg`, with an optional key whose columns are `key_headings`."""

    title: str
    svg: Markup
    caption: str = ""
    key: Sequence[KeyRow] = ()
    key_headings: Sequence[str] = ()


@dataclass(frozen=True)
class Gallery:
    """Figures that are read together. A `compact` gallery holds many small ones."""

    title: str
    introduction: str
    figures: Sequence[Figure]
    compact: bool = False


@dataclass(frozen=True)
class Column:
    """A column to show on the page. One with a `number_format` is set as numbers."""

    name: str
    heading: str
    number_format: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    """What the page shows in place of some of the values."""


@dataclass(frozen=True)
class Table:
    """Written whole to `name`.csv. The page shows the first rows of the `shown` columns, if any."""

    name: str
    title: str
    description: str
    frame: pd.DataFrame
    shown: Sequence[Column] = ()

    @property
    def filename(self) -> str:
        return f"{self.name}.csv"


@dataclass(frozen=True)
class Section:
    """An analysis's own part of the page, from `page.render_part`. `name` is its anchor."""

    name: str
    title: str
    html: Markup


@dataclass(frozen=True)
class Notes:
    """A closing section, such as the method or the limits."""

    title: str
    items: Sequence[str]


def closing_notes(
    left_out: Iterable[str], method: Iterable[str], limits: Iterable[str]
) -> list[Notes]:
    """The three sections that end a report which lists everything that it left out."""
    return [
        Notes("Left out", list(left_out) or ["Nothing was left out."]),
        Notes("Method", list(method)),
        Notes("Limits", list(limits)),
    ]


@dataclass(frozen=True)
class Report:
    """The parts, in the order of the page. `simulated` puts a warning above everything else."""

    title: str
    subject: str
    simulated: bool
    facts: Sequence[Fact]
    findings: Sequence[Finding]
    galleries: Sequence[Gallery]
    tables: Sequence[Table]
    notes: Sequence[Notes]
    sections: Sequence[Section] = ()
    """These stand between the figures and the tables."""
