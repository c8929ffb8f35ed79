"""Reading a table whose rows are records, such as a game's items, whole or not at all."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from swaylab.errors import UserError, explain
from swaylab.tables.headers import HeaderError, quoted
from swaylab.tables.missing import is_marker
from swaylab.tables.reading import Table, read_table

MAX_BYTES = 10_000_000
PROBLEMS_SHOWN = 20


class Layout(BaseModel):
    """What the user says about a file. The rest is worked out from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: dict[str, str] = {}
    """The file's heading for a column, or "" if it has none."""
    key: str = ""
    """How right answers are written: one of the reader's `keys`."""


@dataclass(frozen=True)
class Reader:
    """How one kind of record is laid out in files."""

    parse: Callable[[Table, str], Sequence[BaseModel]]
    """Gives the records, from the table and the layout's `key`."""
    required: Sequence[str]
    optional: Sequence[str]
    aliases: Mapping[str, str] = field(default_factory=dict)
    titles: Mapping[str, str] = field(default_factory=dict)
    """For columns whose name would not explain them on a form."""
    fallback: Mapping[str, str] | None = None
    """The `columns` of another common layout, which is tried if the header does not fit."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The ways of writing right answers, each with its description."""

    @property
    def columns(self) -> list[str]:
        return [*self.required, *self.optional]

    def table(self, path: Path, layout: Layout, name: str | None = None) -> Table:
        for word, given, known in (
            ("column", layout.columns, self.columns),
            ("key", filter(None, [layout.key]), self.keys),
        ):
            for unknown in sorted(set(given) - set(known)):
                choice = f"Choose from {', '.join(known)}" if known else "Leave it out"
                raise UserError(
                    f"{name or path.name}: there is no {word} {quoted(unknown)}. {choice}."
                )
        read = partial(
            read_table,
            path,
            self.required,
            optional=self.optional,
            aliases=self.aliases,
            name=name,
            max_bytes=MAX_BYTES,
        )
        try:
            return read(chosen=layout.columns)
        except HeaderError:
            if self.fallback:
                with suppress(HeaderError):
                    return read(chosen={**self.fallback, **layout.columns})
            raise

    def read(self, path: Path, layout: Layout, name: str | None = None) -> Sequence[BaseModel]:
        return self.parse(self.table(path, layout, name), layout.key)


def plain_reader(record: type[BaseModel]) -> Reader:
    """Each of the record's fields is a column. A blank or NA takes the field's default."""
    required = [name for name, about in record.model_fields.items() if about.is_required()]
    optional = [name for name in record.model_fields if name not in required]

    def parse(table: Table, key: str) -> list[BaseModel]:
        if not len(table):
            raise UserError(f"{table.name}: there are no rows below the header.")
        records, problems = [], []
        for line, cells in table.records():
            given = {
                name: text
                for name, text in cells.items()
                if text and not (name in optional and is_marker(text))
            }
            try:
                records.append(record(**given))
            except ValidationError as error:
                problems.append(f"{table.name}, line {line}, column {explain(error)}.")
        refuse_all(problems)
        return records

    return Reader(parse, required, optional)


def refuse_all(problems: Sequence[str]) -> None:
    lines = list(problems[:PROBLEMS_SHOWN])
    if len(problems) > PROBLEMS_SHOWN:
        lines.append(f"And {len(problems) - PROBLEMS_SHOWN:,} more.")
    if lines:
        raise UserError("\n".join(lines))
