"""The one way in for a study's tables. It leaves out those whom the researchers excluded."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from swaylab.errors import UserError
from swaylab.tables.reading import Table, has_table, read_table
from swaylab_analysis.provenance import PARTICIPANTS, read_provenance


class Folder:
    """An export, or outside data in the same form."""

    def __init__(self, source: str | PathLike[str]) -> None:
        self.path = Path(source)
        self.provenance = read_provenance(self.path)

    def has(self, name: str) -> bool:
        return has_table(self.path / name)

    def read(
        self,
        name: str,
        required: Sequence[str],
        *,
        optional: Sequence[str] | None = None,
        aliases: Mapping[str, str] | None = None,
        erase: str | None = None,
    ) -> Table:
        """A table of what people did, as it would be had the excluded withdrawn.

        Their rows go. Where others' rows depend on theirs, name the column to `erase` instead.
        """
        excluded = self.provenance.excluded_people
        if excluded and optional is not None:
            optional = [*optional, "participant"]
        table = read_table(self.path / name, required, optional=optional, aliases=aliases)
        if not excluded:
            return table
        if "participant" not in table.columns:
            raise UserError(
                f"{table.name}: a participant column is needed to leave out those whom "
                f"{PARTICIPANTS} marks as excluded."
            )
        is_kept = [person not in excluded for person in table.ids("participant")]
        if erase is None:
            return table.take([row for row, kept in enumerate(is_kept) if kept])
        if erase not in table.columns:
            return table
        cells = zip(table.cells[erase], is_kept, strict=True)
        texts = [text if kept else "" for text, kept in cells]
        return replace(table, cells={**table.cells, erase: texts})

    def read_shared(
        self, name: str, required: Sequence[str], *, aliases: Mapping[str, str] | None = None
    ) -> Table:
        """A table whose rows are no one participant's, such as rooms or a group's ratings."""
        return read_table(self.path / name, required, aliases=aliases)
