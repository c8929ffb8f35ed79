"""Count how each camp of a post voted on each post below it, in one pass over the votes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swaylab.analyses import Progress
from swaylab.errors import UserError
from swaylab_analysis.arrays import Integers
from swaylab_analysis.imbalance.design import ASSIGNMENT, strata_by
from swaylab_analysis.imbalance.forum import Forum
from swaylab_analysis.registry.imbalance import ImbalanceOptions

# Voters are dealt into panels, so that any half of them can be scored without counting again.
PANELS = 8
MAX_PAIRS = 1_000_000
MAX_TABLES = 20_000_000
MAX_VOTES_COMPARED = 2_000_000_000


@dataclass(frozen=True, eq=False)
class Pairs:
    """Rows of `Forum.posts`, ordered by post. Without a tree, every other post is a reply."""

    post: Integers
    reply: Integers
    by_panel: NDArray[np.int32]
    """(panels, pairs, 4), with the four counts in the order of `camps`."""
    by_stratum: NDArray[np.int32]
    """(strata, pairs, 4), where a stratum is the voters of one condition and version."""
    counts: Integers
    """(pairs, 4)"""


def count_pairs(forum: Forum, options: ImbalanceOptions, progress: Progress) -> Pairs:
    """The work is the sum over pairs of the reply's votes."""
    post, reply = _ancestors(forum, options.max_distance) if forum.is_tree else _all_pairs(forum)
    panel = np.random.default_rng(options.seed).permutation(len(forum.voters)) % PANELS
    stratum = strata_by(forum.assigned, ASSIGNMENT)
    strata = stratum.max(initial=0) + 1
    _refuse_beyond(int(strata * len(post)), MAX_TABLES, "pairs times conditions", forum)
    by_panel = np.zeros((PANELS, len(post), 4), dtype=np.int32)
    by_stratum = np.zeros((strata, len(post), 4), dtype=np.int32)
    subsets = _Subsets(stratum * PANELS + panel, strata * PANELS)
    for pairs, counted in _by_post(forum, post, reply, subsets, options.camp_by, progress):
        cells = counted.reshape(-1, strata, PANELS, 4)
        by_panel[:, pairs] = cells.sum(axis=1).swapaxes(0, 1)
        by_stratum[:, pairs] = cells.sum(axis=2).swapaxes(0, 1)
    return Pairs(post, reply, by_panel, by_stratum, by_panel.sum(axis=0, dtype=np.int64))


class _Subsets(NamedTuple):
    of_voter: Integers
    amount: int


def _by_post(
    forum: Forum,
    post: Integers,
    reply: Integers,
    subsets: _Subsets,
    camp_by: str,
    progress: Progress,
) -> Iterator[tuple[slice, Integers]]:
    """Each post's pairs, and their (pairs, subsets of the voters, 4) counts."""
    latest = forum.standing()
    deciding = latest if camp_by == "latest" else forum.standing("first")
    posts = np.arange(len(forum.posts) + 1)
    votes_from, camps_from, pairs_from = (
        np.searchsorted(rows, posts) for rows in (latest.post, deciding.post, post)
    )
    sizes = np.diff(votes_from)
    _refuse_beyond(int(sizes[reply].sum()), MAX_VOTES_COMPARED, "comparisons of votes", forum)
    voter = latest.voter.to_numpy()
    vote_down = latest.vote.to_numpy() < 0
    member = deciding.voter.to_numpy()
    member_cell = 4 * subsets.of_voter[member] + 2 * (deciding.vote.to_numpy() < 0)
    # Voters in neither camp are counted into a spare subset, which is cheaper than filtering.
    spare = 4 * subsets.amount
    width = spare + 4
    cell = np.full(len(forum.voters), spare)
    for row in np.unique(post):
        progress(f"Counting votes: post {row + 1:,} of {len(forum.posts):,}")
        pairs = slice(*pairs_from[row : row + 2])
        camps = slice(*camps_from[row : row + 2])
        replies = reply[pairs]
        votes = _ranges(votes_from[replies], sizes[replies])
        cell[member[camps]] = member_cell[camps]
        bins = np.repeat(np.arange(len(replies)) * width, sizes[replies])
        bins += cell[voter[votes]] + vote_down[votes]
        counted = np.bincount(bins, minlength=len(replies) * width).reshape(len(replies), -1, 4)
        yield pairs, counted[:, :-1]
        cell[member[camps]] = spare


def _ancestors(forum: Forum, max_distance: int) -> tuple[Integers, Integers]:
    depth = forum.posts.depth.to_numpy(dtype=int)
    parent = forum.posts.parent.to_numpy(dtype=int)
    _refuse_beyond(int(np.minimum(depth, max_distance).sum()), MAX_PAIRS, "pairs", forum)
    above = below = np.arange(len(parent))
    levels = [np.empty((2, 0), dtype=np.int64)]
    for _ in range(min(max_distance, depth.max(initial=0))):
        going = parent[above] >= 0
        above = parent[above[going]]
        below = below[going]
        levels.append(np.array([above, below]))
    post, reply = np.concatenate(levels, axis=1)
    order = np.lexsort((reply, post))
    return post[order], reply[order]


def _all_pairs(forum: Forum) -> tuple[Integers, Integers]:
    posts = len(forum.posts)
    _refuse_beyond(posts * (posts - 1), MAX_PAIRS, "pairs", forum)
    post, reply = np.nonzero(~np.eye(posts, dtype=bool))
    return post, reply


def _ranges(starts: Integers, sizes: Integers) -> Integers:
    """The ranges from each start, one after another."""
    ends = sizes.cumsum()
    return np.asarray(np.arange(ends[-1]) + np.repeat(starts - ends + sizes, sizes))


def _refuse_beyond(amount: int, limit: int, what: str, forum: Forum) -> None:
    if amount > limit:
        advice = "Lower the maximum distance" if forum.is_tree else "List fewer statements"
        raise UserError(f"These posts make {amount:,} {what}; the limit is {limit:,}. {advice}.")
