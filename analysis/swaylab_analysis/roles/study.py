"""The tables as one matrix of ratings, in which a group is one more rater."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from swaylab.errors import UserError
from swaylab_analysis.arrays import Floats, Integers, divide
from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.roles.dataset import Dataset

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
    people, groups = _index(own.participant, members.participant), _index(members.group)
    items = _index(own["item"], of_members["item"])
    if (cells := (len(people) + len(groups)) * len(items)) > MAX_CELLS:
        raise UserError(
            f"People and groups times items make {cells:,} possible ratings, and the limit is "
            f"{MAX_CELLS:,}. Leave out rarely rated items."
        )
    by_person = matrix(own, "participant", "rating", people, items)
    by_group = matrix(of_members, "group", "rating", groups, items)
    member = people.get_indexer(pd.Index(members.participant))
    group = groups.get_indexer(pd.Index(members.group))
    rated = len(own) + len(of_members)
    ratings, order = np.vstack([by_person, by_group]), np.lexsort((member, group))
    left_out = [
        ("rating", "repeated an earlier one, and the mean was used", rated - _filled(ratings)),
        (
            "rating",
            "had no value",
            len(dataset.ratings) + len(dataset.group_ratings) - len(own) - len(joint),
        ),
        ("group rating", "came from a group without members", len(joint) - len(of_members)),
        ("row", "only repeated a membership", len(dataset.members) - len(members)),
        (
            "member",
            "rated nothing alone, and so had no role",
            np.isnan(by_person[member]).all(axis=1).sum(),
        ),
        ("group", "rated nothing, and so had no roles", np.isnan(by_group).all(axis=1).sum()),
        ("group", "had one member, and so no roles", (np.bincount(group) == 1).sum()),
    ]
    record = pd.DataFrame(left_out, columns=["what", "reason", "count"]).query("count > 0")
    return Study(people, groups, items, ratings, member[order], group[order] + len(people), record)


def matrix(
    frame: pd.DataFrame, rater: str, value: str, raters: "pd.Index[str]", items: "pd.Index[str]"
) -> Floats:
    """(raters, items) of mean values, with NaN for a gap."""
    means = frame.groupby([frame[rater].astype(str), frame["item"].astype(str)])[value].mean()
    rows, cells = (
        known.get_indexer(means.index.get_level_values(level))
        for level, known in enumerate([raters, items])
    )
    values, listed = np.full((len(raters), len(items)), np.nan), (rows >= 0) & (cells >= 0)
    values[rows[listed], cells[listed]] = means.to_numpy()[listed]
    return values


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis, so that a dot product is a cosine (Eq. 1).

    A gap counts as 0, and a vector of nothing else becomes NaN.
    """
    filled = np.nan_to_num(vectors)
    return divide(filled, np.linalg.norm(filled, axis=-1, keepdims=True))


def _filled(ratings: Floats) -> int:
    return int(np.isfinite(ratings).sum())


def _index(*columns: "pd.Series[str]") -> "pd.Index[str]":
    labels = (str(label) for column in columns for label in column.unique())
    return pd.Index(in_natural_order(labels), dtype=str)
