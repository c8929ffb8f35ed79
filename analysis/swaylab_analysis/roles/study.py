"""The tables as one matrix of ratings, in which a group is one more rater."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from swaylab.errors import UserError
from swaylab.tables.headers import quoted
from swaylab_analysis.arrays import Floats, Integers, Mask, divide
from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.roles.dataset import Dataset
from swaylab_analysis.strata import Strata

MAX_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class Study:
    """Raters are numbered with the people first, and then the groups."""

    people: "pd.Index[str]"
    groups: "pd.Index[str]"
    items: "pd.Index[str]"
    ratings: Floats
    """(raters, items), with NaN for a gap and the mean where a rating was repeated."""
    member: Integers
    """For each membership, ordered by group, the person's number as a rater."""
    group: Integers
    """For each membership, the group's number as a rater."""
    left_out: pd.DataFrame
    """what, reason, count"""
    strata: Strata

    @cached_property
    def stratum(self) -> Integers:
        """For each of `groups`, a number that it shares with those of its condition and version."""
        return self.strata.codes(self.groups)

    @property
    def member_stratum(self) -> Integers:
        """The same for each membership."""
        return self.stratum[self.group - len(self.people)]

    def memberships(self) -> pd.DataFrame:
        """group, participant"""
        groups = self.groups[self.group - len(self.people)]
        return pd.DataFrame({"group": groups, "participant": self.people[self.member]})


def arrange(dataset: Dataset) -> Study:
    """The result does not depend on the order of the rows."""
    members = dataset.members[["group", "participant"]].astype(str).drop_duplicates()
    own = dataset.ratings.dropna(subset="rating")
    joint = dataset.group_ratings.dropna(subset="rating")
    of_members = joint[joint.group.astype(str).isin(members.group)]
    _refuse_unmatched(own, members, "participant")
    _refuse_unmatched(joint, members, "group")
    people = _index(own.participant, members.participant)
    groups = _index(members.group)
    items = _index(own["item"], of_members["item"])
    cells = (len(people) + len(groups)) * len(items)
    if cells > MAX_CELLS:
        raise UserError(
            f"People and groups times items make {cells:,} possible ratings, and the limit is "
            f"{MAX_CELLS:,}. Leave out rarely rated items."
        )
    by_person = matrix(own, "participant", people, items)
    by_group = matrix(of_members, "group", groups, items)
    member = people.get_indexer(pd.Index(members.participant))
    group = groups.get_indexer(pd.Index(members.group))
    ratings = np.vstack([by_person, by_group])
    order = np.lexsort((member, group))
    repeats = len(own) + len(of_members) - np.isfinite(ratings).sum()
    blanks = dataset.ratings.rating.isna().sum() + dataset.group_ratings.rating.isna().sum()
    left_out = [
        ("rating", "repeated an earlier one, and the mean was used", repeats),
        ("rating", "had no value", blanks),
        ("group rating", "came from a group without members", len(joint) - len(of_members)),
        ("row", "only repeated a membership", len(dataset.members) - len(members)),
        ("member", "rated nothing alone, and so had no role", sum(~has_values(by_person)[member])),
        ("group", "rated nothing, and so had no roles", sum(~has_values(by_group))),
        ("group", "had one member, and so no roles", sum(np.bincount(group) == 1)),
    ]
    record = pd.DataFrame(left_out, columns=["what", "reason", "count"]).query("count > 0")
    as_rater = group[order] + len(people)
    return Study(people, groups, items, ratings, member[order], as_rater, record, dataset.strata)


def matrix(
    frame: pd.DataFrame, rater: str, raters: "pd.Index[str]", items: "pd.Index[str]"
) -> Floats:
    """(raters, items) of mean ratings, with NaN for a gap."""
    means = frame.groupby([frame[rater].astype(str), frame["item"].astype(str)]).rating.mean()
    rows, cells = (
        known.get_indexer(means.index.get_level_values(level))
        for level, known in enumerate([raters, items])
    )
    values = np.full((len(raters), len(items)), np.nan)
    listed = (rows >= 0) & (cells >= 0)
    values[rows[listed], cells[listed]] = means.to_numpy()[listed]
    return values


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis, so that a dot product is a cosine (Eq. 1).

    A gap counts as 0, and a vector of nothing else becomes NaN.
    """
    filled = np.nan_to_num(vectors)
    return divide(filled, np.linalg.norm(filled, axis=-1, keepdims=True))


def has_values(rows: Floats) -> Mask:
    """Which rows are more than gaps."""
    return np.asarray(np.isfinite(rows).any(axis=1))


def _refuse_unmatched(ratings: pd.DataFrame, members: pd.DataFrame, rater: str) -> None:
    raters = ratings[rater].astype(str)
    if len(raters) and len(members) and not raters.isin(members[rater]).any():
        raise UserError(
            f"No {rater} with ratings, such as {quoted(raters.iloc[0])}, is among the members. "
            "Check that the files write ids the same way."
        )


def _index(*columns: "pd.Series[str]") -> "pd.Index[str]":
    labels = (str(label) for column in columns for label in column.unique())
    return pd.Index(in_natural_order(labels), dtype=str)
