"""The tables with numbers for ids: posts in thread order, and votes in order of time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from swaylab.errors import UserError
from swaylab.tables.headers import quoted
from swaylab_analysis.arrays import Integers
from swaylab_analysis.imbalance.dataset import POSTS, VOTES, Dataset
from swaylab_analysis.ordering import in_natural_order, natural_rank

BALLOT = ["post", "voter"]


@dataclass(frozen=True, eq=False)
class Forum:
    """Elsewhere, a post is its row in `posts` and a voter is their place in `voters`."""

    posts: pd.DataFrame
    """room, post, text, hidden, parent (a row, or -1) and depth. A post precedes its replies."""
    is_tree: bool
    voters: "pd.Index[str]"
    assigned: pd.DataFrame
    """A row for each of `voters`, with what voters.csv says of them. It may have no columns."""
    votes: pd.DataFrame
    """post, voter, vote, time and perhaps phase"""
    stray_votes: int
    """Votes on posts that are not listed."""

    @property
    def has_first_votes(self) -> bool:
        """Whether people were asked to vote before they saw any reply."""
        return "phase" in self.votes and bool((self.votes.phase == "first").any())

    def numbered(self, frame: pd.DataFrame, post: str) -> pd.DataFrame:
        """The rows about a known post and voter, with numbers in those two columns."""
        return _numbered(frame, post, self.posts, self.voters)

    def named(self, **rows: Integers) -> pd.DataFrame:
        """The room, and under each keyword the id, of the posts in these rows."""
        room = self.posts.room.to_numpy()[next(iter(rows.values()))]
        ids = {name: self.posts.post.to_numpy()[places] for name, places in rows.items()}
        return pd.DataFrame({"room": room, **ids})

    def standing(self, which: str = "latest") -> pd.DataFrame:
        """Each voter's latest or first vote on each post, if it is up or down, ordered by post."""
        if which == "first":
            votes = self.votes[self.votes.vote != 0].drop_duplicates(BALLOT)
        else:
            votes = self.votes.drop_duplicates(BALLOT, keep="last")
        return votes[votes.vote != 0].sort_values("post", kind="stable")


def arrange(dataset: Dataset) -> Forum:
    """The result does not depend on the order of the rows, unless two votes tie in time."""
    posts = _in_thread_order(dataset.posts)
    voters = pd.Index(in_natural_order(map(str, dataset.votes.voter.unique())), dtype=str)
    votes = _numbered(dataset.votes, "post", posts, voters)
    stray = len(dataset.votes) - len(votes)
    if stray > len(votes):
        raise UserError(
            f"{VOTES}: {stray:,} of {len(dataset.votes):,} votes are on posts that the list of "
            "posts does not have. Check that both files write ids the same way."
        )
    votes = votes.astype({"time": float}).sort_values("time", kind="stable", ignore_index=True)
    listed = pd.DataFrame(columns=["voter"]) if dataset.voters is None else dataset.voters
    assigned = listed.astype(str).drop_duplicates("voter").set_index("voter").reindex(voters)
    return Forum(posts, "parent" in dataset.posts, voters, assigned, votes, stray)


def _in_thread_order(listed: pd.DataFrame) -> pd.DataFrame:
    defaults = {"room": "", "parent": "", "text": "", "hidden": False}
    posts = listed.reindex(columns=["post", *defaults]).astype(object).fillna(defaults)
    posts = posts.astype({"room": str, "post": str, "parent": str, "text": str, "hidden": bool})
    posts = posts.sort_values(["room", "post"], key=natural_rank, ignore_index=True)
    parents = _rows(posts, posts, "parent")
    order, depths = _walk(parents)
    if len(order) < len(posts):
        lost = posts.post.drop(order).iloc[0]
        raise UserError(f"{POSTS}: the parents of post {quoted(lost)} lead round in a circle.")
    # The extra -1 is where a root's parent of -1 lands.
    places = np.append(np.argsort(order), -1)
    return (
        posts.iloc[order].assign(parent=places[parents[order]], depth=depths).reset_index(drop=True)
    )


def _walk(parents: Integers) -> tuple[list[int], list[int]]:
    """Rows depth first, and their depths. A stack, since threads can outgrow Python's own."""
    children: dict[int, list[int]] = {}
    for row, parent in enumerate(parents.tolist()):
        children.setdefault(parent, []).append(row)
    order = []
    depths = []
    stack = [(-1, -1)]
    while stack:
        row, depth = stack.pop()
        order.append(row)
        depths.append(depth)
        stack += [(child, depth + 1) for child in reversed(children.get(row, []))]
    return order[1:], depths[1:]


def _numbered(
    frame: pd.DataFrame, post: str, posts: pd.DataFrame, voters: "pd.Index[str]"
) -> pd.DataFrame:
    rows = _rows(posts, frame, post)
    places = _places(voters, frame.voter)
    numbered = frame.drop(columns="room", errors="ignore").assign(**{post: rows}, voter=places)
    return numbered[(rows >= 0) & (places >= 0)]


def _rows(posts: pd.DataFrame, frame: pd.DataFrame, column: str) -> Integers:
    """The row of the post that `column` names, or -1."""
    rooms = pd.Index(posts.room.unique())
    ids = pd.Index(posts.post.unique())
    by_room = "room" in frame and len(rooms) > 1

    def keys(table: pd.DataFrame, name: str) -> Integers:
        room = _places(rooms, table.room) if by_room else 0
        return (room + 1) * (len(ids) + 1) + _places(ids, table[name]) + 1

    return pd.Index(keys(posts, "post")).get_indexer(pd.Index(keys(frame, column)))


def _places(known: "pd.Index[str]", labels: "pd.Series[str]") -> Integers:
    codes, distinct = pd.factorize(labels)
    places: Integers = known.get_indexer(distinct.astype(str))[codes]
    return places
