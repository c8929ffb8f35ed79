"""Read and check the tables of a group-choice study, or ITM-Rec's own files."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import pandas as pd

from swaylab.errors import UserError
from swaylab.tables.headers import quoted
from swaylab.tables.missing import is_missing
from swaylab.tables.numerals import is_numeral
from swaylab.tables.table import Table
from swaylab_analysis import columns
from swaylab_analysis.arrays import Floats, Mask
from swaylab_analysis.folder import Folder
from swaylab_analysis.provenance import PROVENANCE_FILES, Provenance
from swaylab_analysis.strata import Strata, read_strata

RATINGS = "ratings.csv"
GROUP_RATINGS = "group_ratings.csv"
MEMBERS = "members.csv"
ITM_MEMBERS = "group.csv"
TRAITS = "traits.csv"
RESPONSES = "responses.csv"
CRITERIA = "criterion_ratings.csv"
ITEMS = "items.csv"
GROUP_CRITERIA = "group_criterion_ratings.csv"
INPUTS = (
    *(RATINGS, GROUP_RATINGS, MEMBERS, ITM_MEMBERS, TRAITS, RESPONSES, CRITERIA, ITEMS),
    *(GROUP_CRITERIA, *PROVENANCE_FILES),
)
LOWEST = 1
HIGHEST = 5

# ITM-Rec's headings, and Prolific's.
_ALIASES = {
    "userid": "participant",
    "groupid": "group",
    "participant_id": "participant",
    "sex": "gender",
}
_NOT_MEASURES = {
    *("participant", "group", "item", "rating", "gender", "questionnaire", "status", "time"),
    *("room", "seat", "condition", "version", "simulated", "pilot", "seconds", "timestamp"),
    *("class", "semester", "lockdown"),
    *("submission_id", "time_taken", "completion_code", "total_approvals"),
}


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
    group_criteria: pd.DataFrame | None = None
    """group, item, criterion, rating"""
    strata: Strata = field(default_factory=Strata)
    """Each group's condition and version."""


def load(source: str | PathLike[str]) -> Dataset:
    """Read a swaylab export or outside data. Raises UserError for bad input."""
    folder = Folder(source)
    own = _read(folder, RATINGS, "participant", "item", "rating")
    joint = _read(folder, GROUP_RATINGS, "group", "item", "rating")
    is_itm = folder.has(ITM_MEMBERS) and not folder.has(MEMBERS)
    members = _read(folder, ITM_MEMBERS if is_itm else MEMBERS, "group", "participant")
    traits = _traits(folder, own, members) if folder.has(TRAITS) else None
    return Dataset(
        ratings=_kept(folder, own, _ratings(own, "participant")),
        group_ratings=_kept(folder, joint, _ratings(joint, "group")),
        members=_kept(folder, members, _ids(members, "group", "participant")),
        criteria=_criteria(folder, CRITERIA, own, "participant"),
        traits=None
        if traits is None
        else _by_person(folder, traits, _measures(traits, is_numeral)),
        genders=_genders(folder, traits),
        titles=_titles(folder),
        provenance=folder.provenance,
        group_criteria=_criteria(folder, GROUP_CRITERIA, joint, "group"),
        strata=read_strata(members, "group"),
    )


def _read(folder: Folder, name: str, *required: str) -> Table:
    read = folder.read if "participant" in required else folder.read_shared
    return read(name, required, aliases=_ALIASES)


def _kept(folder: Folder, table: Table, frame: pd.DataFrame) -> pd.DataFrame:
    """The frame has the table's rows. Those from excluded rooms go."""
    if "room" not in table.columns:
        return frame
    rooms = pd.Series(table.ids("room"), dtype=str)
    return frame[~rooms.isin(folder.provenance.excluded_rooms)].reset_index(drop=True)


def _traits(folder: Folder, own: Table, members: Table) -> Table:
    """A recruiter's file also lists people who left, and who are in no other table."""
    table = _read(folder, TRAITS, "participant")
    if "submission_id" not in table.columns:
        return table
    known = {*own.ids("participant"), *members.ids("participant")}
    rows = [row for row, person in enumerate(table.ids("participant")) if person in known]
    if known and not rows:
        raise UserError(
            f"{table.name}: none of its participants is in {members.name}. "
            "Replace the recruiter's ids with the ids that the other tables use."
        )
    return table.take(rows)


def _criteria(folder: Folder, name: str, overall: Table, rater: str) -> pd.DataFrame:
    """An export has a table of them, and ITM-Rec has more columns beside the overall rating."""
    if folder.has(name):
        table = _read(folder, name, rater, "item", "criterion", "rating")
        criterion = columns.labels(table, "criterion")
        return _kept(folder, table, _ratings(table, rater).assign(criterion=criterion))
    measures = _measures(overall, _is_rating)
    wide = {name: values for name, values in measures.items() if not _off_scale(values).any()}
    frame = _kept(folder, overall, _ids(overall, rater, "item").assign(**wide))
    return frame.melt([rater, "item"], list(wide), "criterion", "rating")


def _genders(folder: Folder, traits: Table | None) -> pd.DataFrame | None:
    if traits is not None and "gender" in traits.columns:
        return _by_person(folder, traits, {"gender": traits.values("gender")})
    if not folder.has(RESPONSES):
        return None
    table = _read(folder, RESPONSES, "participant", "question", "answer")
    said = ["" if is_missing(text) else text for text in table.column("answer")]
    answers = _ids(table, "participant", "question").assign(gender=said)
    answers = _kept(folder, table, answers)
    return answers[answers.question.str.lower() == "gender"].drop(columns="question")


def _titles(folder: Folder) -> dict[str, str]:
    if not folder.has(ITEMS):
        return {}
    table = _read(folder, ITEMS, "item")
    if "title" not in table.columns:
        return {}
    items = _kept(folder, table, _ids(table, "item").assign(title=table.column("title")))
    # Ids are positions in a list, so one that was edited during the study would mix up items.
    items = items.drop_duplicates()
    retitled = items["item"].duplicated()
    if retitled.any():
        item = items["item"][retitled].iloc[0]
        raise UserError(
            f"{ITEMS}: item {quoted(item)} has more than one title, so its ratings are not of one "
            "thing. Analyse the rooms with each list of items separately."
        )
    return dict(zip(items["item"], items.title, strict=True))


def _by_person(folder: Folder, table: Table, values: Mapping[str, Any]) -> pd.DataFrame:
    frame = _ids(table, "participant").assign(**values)
    columns.repeated_rows(table, frame, ["participant"])
    return _kept(folder, table, frame).drop_duplicates(ignore_index=True)


def _ids(table: Table, *names: str) -> pd.DataFrame:
    return pd.DataFrame({name: columns.labels(table, name) for name in names})


def _ratings(table: Table, rater: str) -> pd.DataFrame:
    rating = columns.numbers(table, "rating")
    cause = f"is not from {LOWEST} to {HIGHEST}. Put ratings on that scale, and leave gaps blank"
    columns.refuse(table, "rating", _off_scale(rating), cause)
    return _ids(table, rater, "item").assign(rating=rating)


def _measures(table: Table, fits: Callable[[str], bool]) -> dict[str, Floats]:
    """The other columns of which at least half the cells fit. A stray word in one is refused."""
    measures = {}
    for name, texts in table.cells.items():
        given = [text for text in texts if not is_missing(text)]
        if name not in _NOT_MEASURES and sum(map(fits, given)) >= max(1, len(given) / 2):
            measures[name] = columns.numbers(table, name)
    return measures


def _is_rating(text: str) -> bool:
    return bool(re.fullmatch(rf"[{LOWEST}-{HIGHEST}]([.,]\d+)?", text))


def _off_scale(values: Floats) -> Mask:
    return (values < LOWEST) | (values > HIGHEST)
