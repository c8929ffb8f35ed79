"""Read and check the tables of a group-choice study, or ITM-Rec's own files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from swaylab.errors import UserError
from swaylab.tables.headers import quoted
from swaylab.tables.numerals import MISSING
from swaylab.tables.reading import Table, has_table, read_table
from swaylab.tables.table import plain_id
from swaylab_analysis import columns
from swaylab_analysis.arrays import Floats, Mask
from swaylab_analysis.provenance import MANIFEST, ROOMS, Provenance, read_provenance

RATINGS, GROUP_RATINGS, MEMBERS = "ratings.csv", "group_ratings.csv", "members.csv"
ITM_MEMBERS, TRAITS, RESPONSES = "group.csv", "traits.csv", "responses.csv"
CRITERIA, ITEMS = "criterion_ratings.csv", "items.csv"
INPUTS = (
    *(RATINGS, GROUP_RATINGS, MEMBERS, ITM_MEMBERS, TRAITS, RESPONSES, CRITERIA, ITEMS),
    *(ROOMS, MANIFEST),
)
LOWEST, HIGHEST = 1, 5

_ITM_NAMES = {"userid": "participant", "groupid": "group"}
_NOT_MEASURES = {
    *("participant", "group", "item", "rating", "gender", "questionnaire", "status", "time"),
    *("room", "seat", "condition", "version", "simulated", "pilot", "seconds", "timestamp"),
    *("class", "semester", "lockdown"),
}
_NUMERAL = re.compile(r"[+\-−]?[\d.,．]+([eE][+\-]?\d+)?")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Ratings are from 1 to 5 or NaN, and may be repeated. A person may be in several groups."""

    ratings: pd.DataFrame
    """participant, item, rating"""
    group_ratings: pd.DataFrame
    """group, item, rating"""
    members: pd.DataFrame
    """group, participant"""
    criteria: pd.DataFrame | None = None
    """participant, item, criterion, rating"""
    traits: pd.DataFrame | None = None
    """participant, and a column for each trait"""
    genders: pd.DataFrame | None = None
    """participant, gender"""
    titles: Mapping[str, str] = field(default_factory=dict)
    """By item."""
    provenance: Provenance = field(default_factory=lambda: Provenance("Group ratings"))


def load(source: str | PathLike[str]) -> Dataset:
    """Read a swaylab export or outside data. Raises UserError for bad input."""
    path = Path(source)
    folder = _Folder(path, read_provenance(path))
    own = folder.read(RATINGS, "participant", "item", "rating")
    joint = folder.read(GROUP_RATINGS, "group", "item", "rating")
    is_itm = folder.has(ITM_MEMBERS) and not folder.has(MEMBERS)
    members = folder.read(ITM_MEMBERS if is_itm else MEMBERS, "group", "participant")
    traits = folder.read(TRAITS, "participant") if folder.has(TRAITS) else None
    return Dataset(
        ratings=folder.kept(own, _ratings(own, "participant")),
        group_ratings=folder.kept(joint, _ratings(joint, "group")),
        members=folder.kept(members, _ids(members, "group", "participant")),
        criteria=_criteria(folder, own),
        traits=None if traits is None else _by_person(folder, traits, _measures(traits)),
        genders=_genders(folder, traits),
        titles=_titles(folder),
        provenance=folder.provenance,
    )


@dataclass(frozen=True)
class _Folder:
    path: Path
    provenance: Provenance

    def has(self, name: str) -> bool:
        return has_table(self.path / name)

    def read(self, name: str, *required: str) -> Table:
        return read_table(self.path / name, required, aliases=_ITM_NAMES)

    def kept(self, table: Table, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame has the table's rows. Those from excluded rooms go."""
        if "room" not in table.columns:
            return frame
        rooms = pd.Series(table.column("room"), dtype=str).map(plain_id)
        return frame[~rooms.isin(self.provenance.excluded_rooms)].reset_index(drop=True)


def _criteria(folder: _Folder, own: Table) -> pd.DataFrame:
    """An export has a table of them, and ITM-Rec has more columns beside the overall rating."""
    if folder.has(CRITERIA):
        table = folder.read(CRITERIA, "participant", "item", "criterion", "rating")
        criterion = columns.labels(table, "criterion")
        return folder.kept(table, _ratings(table, "participant").assign(criterion=criterion))
    wide = {name: values for name, values in _measures(own).items() if not _off_scale(values).any()}
    frame = folder.kept(own, _ids(own, "participant", "item").assign(**wide))
    return frame.melt(["participant", "item"], list(wide), "criterion", "rating")


def _genders(folder: _Folder, traits: Table | None) -> pd.DataFrame | None:
    if traits is not None and "gender" in traits.columns:
        return _by_person(folder, traits, {"gender": traits.column("gender")})
    if not folder.has(RESPONSES):
        return None
    table = folder.read(RESPONSES, "participant", "question", "answer")
    answers = _ids(table, "participant", "question").assign(gender=table.column("answer"))
    answers = folder.kept(table, answers)
    return answers[answers.question.str.lower() == "gender"].drop(columns="question")


def _titles(folder: _Folder) -> dict[str, str]:
    if not folder.has(ITEMS):
        return {}
    table = folder.read(ITEMS, "item")
    if "title" not in table.columns:
        return {}
    items = folder.kept(table, _ids(table, "item").assign(title=table.column("title")))
    # Ids are positions in a list, so one that was edited during the study would mix up items.
    items = items.drop_duplicates()
    if (retitled := items["item"].duplicated()).any():
        item = items["item"][retitled].iloc[0]
        raise UserError(
            f"{ITEMS}: item {quoted(item)} has more than one title, so its ratings are not of one "
            "thing. Analyse the rooms with each list of items separately."
        )
    return dict(zip(items["item"], items.title, strict=True))


def _by_person(folder: _Folder, table: Table, values: Mapping[str, Any]) -> pd.DataFrame:
    frame = _ids(table, "participant").assign(**values)
    columns.repeated_rows(table, frame, ["participant"])
    return folder.kept(table, frame).drop_duplicates(ignore_index=True)


def _ids(table: Table, *names: str) -> pd.DataFrame:
    return pd.DataFrame({name: columns.labels(table, name) for name in names})


def _ratings(table: Table, rater: str) -> pd.DataFrame:
    rating = columns.numbers(table, "rating")
    cause = f"is not from {LOWEST} to {HIGHEST}. Put ratings on that scale, and leave gaps blank"
    columns.refuse(table, "rating", _off_scale(rating), cause)
    return _ids(table, rater, "item").assign(rating=rating)


def _measures(table: Table) -> dict[str, Floats]:
    """The other columns that are at least half numbers. A stray word in one is refused."""
    measures = {}
    for name in table.columns:
        texts = [text for text in table.cells[name] if text.lower() not in MISSING]
        numerals = sum(bool(_NUMERAL.fullmatch(text)) for text in texts)
        if name not in _NOT_MEASURES and numerals >= max(1, len(texts) / 2):
            measures[name] = columns.numbers(table, name)
    return measures


def _off_scale(values: Floats) -> Mask:
    return (values < LOWEST) | (values > HIGHEST)
