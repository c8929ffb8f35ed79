"""Read and check the tables of a group-choice study, or ITM-Rec's own files."""

import re
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd

from swaylab.tables.numerals import MISSING
from swaylab.tables.reading import Table, read_table
from swaylab_analysis import columns
from swaylab_analysis.arrays import Floats
from swaylab_analysis.provenance import MANIFEST, ROOMS, Provenance, read_provenance

RATINGS, GROUP_RATINGS, MEMBERS = "ratings.csv", "group_ratings.csv", "members.csv"
ITM_MEMBERS, TRAITS, RESPONSES = "group.csv", "traits.csv", "responses.csv"
INPUTS = (RATINGS, GROUP_RATINGS, MEMBERS, ITM_MEMBERS, TRAITS, RESPONSES, ROOMS, MANIFEST)
LOWEST, HIGHEST = 1, 5

_ITM_NAMES = {"userid": "participant", "groupid": "group"}
_NOT_MEASURES = {
    *("participant", "group", "item", "rating", "gender", "questionnaire", "status", "time"),
    *("room", "seat", "condition", "version", "simulated", "pilot", "seconds", "timestamp"),
    *("class", "semester", "lockdown"),
}
_NUMERAL = re.compile(r"[+\-−]?[\d.,]+")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Ratings are from 1 to 5 or NaN, and may be repeated. A person may be in several groups."""

    ratings: pd.DataFrame
    """participant, item, rating, and a column for each criterion"""
    group_ratings: pd.DataFrame
    """group, item, rating"""
    members: pd.DataFrame
    """group, participant"""
    traits: pd.DataFrame | None = None
    """participant, and a column for each trait"""
    genders: pd.DataFrame | None = None
    """participant, gender"""
    provenance: Provenance = field(default_factory=lambda: Provenance("Group ratings"))


def load(source: str | PathLike[str]) -> Dataset:
    """Read a swaylab export or outside data. Raises UserError for bad input."""
    folder = Path(source)
    provenance = read_provenance(folder)

    def kept(table: Table, frame: pd.DataFrame, key: list[str] | None = None) -> pd.DataFrame:
        dropped = pd.Series(False, frame.index)
        if key:
            dropped |= columns.repeated_rows(table, frame, key)
        if "room" in table.columns:
            dropped |= pd.Series(table.column("room"), dtype=str).isin(provenance.excluded_rooms)
        return frame[~dropped].reset_index(drop=True)

    table = _read(folder / RATINGS, "participant", "item", "rating")
    criteria = {name: values for name, values in _measures(table).items() if _on_scale(values)}
    ratings = kept(table, _ratings(table, "participant").assign(**criteria))
    table = _read(folder / GROUP_RATINGS, "group", "item", "rating")
    group_ratings = kept(table, _ratings(table, "group"))
    is_itm = (folder / ITM_MEMBERS).exists() and not (folder / MEMBERS).exists()
    table = _read(folder / (ITM_MEMBERS if is_itm else MEMBERS), "group", "participant")
    members = kept(table, _ids(table, "group", "participant"))
    traits = genders = None
    if (folder / TRAITS).exists():
        table = _read(folder / TRAITS, "participant")
        traits = kept(table, _ids(table, "participant").assign(**_measures(table)), ["participant"])
        if "gender" in table.columns:
            frame = _ids(table, "participant").assign(gender=table.column("gender"))
            genders = kept(table, frame, ["participant"])
    if genders is None and (folder / RESPONSES).exists():
        table = _read(folder / RESPONSES, "participant", "question", "answer")
        answers = kept(
            table, _ids(table, "participant", "question").assign(gender=table.column("answer"))
        )
        genders = answers[answers.question.str.lower() == "gender"].drop(columns="question")
    return Dataset(ratings, group_ratings, members, traits, genders, provenance)


def _read(path: Path, *required: str) -> Table:
    return read_table(path, required, aliases=_ITM_NAMES)


def _ids(table: Table, *names: str) -> pd.DataFrame:
    return pd.DataFrame({name: columns.labels(table, name) for name in names})


def _ratings(table: Table, rater: str) -> pd.DataFrame:
    rating = columns.numbers(table, "rating")
    cause = f"is not from {LOWEST} to {HIGHEST}. Put ratings on that scale, and leave gaps blank"
    columns.refuse(table, "rating", (rating < LOWEST) | (rating > HIGHEST), cause)
    return _ids(table, rater, "item").assign(rating=rating)


def _measures(table: Table) -> dict[str, Floats]:
    """The other columns that mostly hold numbers. A stray word in one of them is refused."""
    measures = {}
    for name in table.columns:
        texts = [text for text in table.cells[name] if text.lower() not in MISSING]
        numerals = sum(bool(_NUMERAL.fullmatch(text)) for text in texts)
        if name not in _NOT_MEASURES and numerals > len(texts) / 2:
            measures[name] = columns.numbers(table, name)
    return measures


def _on_scale(values: Floats) -> bool:
    return not ((values < LOWEST) | (values > HIGHEST)).any()
