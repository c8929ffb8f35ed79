"""Reading a table whose rows are records, such as a game's items."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from swaylab.errors import UserError, explain
from swaylab.tables.reading import read_table

R = TypeVar("R", bound=BaseModel)
MAX_BYTES = 10_000_000
PROBLEMS_SHOWN = 10


def read_records(record: type[R], path: Path, name: str | None = None) -> list[R]:
    """Each of the record's fields is a column. A blank cell takes the field's default."""
    fields = record.model_fields
    required = [column for column, field in fields.items() if field.is_required()]
    table = read_table(path, required, name=name, max_bytes=MAX_BYTES)
    records, problems = [], []
    for line, cells in table.records():
        try:
            records.append(record(**{k: v for k, v in cells.items() if v and k in fields}))
        except ValidationError as error:
            problems.append(f"{table.name}, line {line}, column {explain(error)}.")
    if problems:
        raise UserError("\n".join(problems[:PROBLEMS_SHOWN]))
    if not records:
        raise UserError(f"{table.name}: there are no rows below the header.")
    return records
