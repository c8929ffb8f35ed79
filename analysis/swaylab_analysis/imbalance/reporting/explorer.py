"""The explorer, in which a reader opens a post and then a reply, and sees how the camps voted.

It is made of <details> elements, since a report may run no script.
"""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from swaylab_analysis.imbalance.analysis import ImbalanceResult
from swaylab_analysis.imbalance.scores import FALSE_DISCOVERY_RATE
from swaylab_analysis.report import Section
from swaylab_analysis.report.page import render_part

MOST_PAIRS = 3000
MOST_CHARACTERS = 1_500_000
"""Of replies' texts, which stand once for each pair."""


def explorer(result: ImbalanceResult) -> list[Section]:
    """Nothing, if no pair has a score."""
    scored = result.pairs.dropna(subset="imbalance")
    if scored.empty:
        return []
    posts = result.forum.posts.set_index(["room", "post"])[["text", "hidden"]]
    pairs = _strongest(scored.join(posts, on=["room", "reply"]))
    html = render_part(
        "swaylab_analysis.imbalance.reporting",
        "explorer.html",
        posts=list(_by_post(pairs, posts)),
        shown=len(pairs),
        scored=len(scored),
        reply_noun="reply" if result.forum.is_tree else "other statement",
        several_rooms=result.forum.posts.room.nunique() > 1,
        level=FALSE_DISCOVERY_RATE,
    )
    return [Section("explorer", "Explore the pairs", html)]


def _strongest(pairs: pd.DataFrame) -> pd.DataFrame:
    """As many as keep the page light, in their order."""
    pairs = pairs.sort_values("shrunken", key=abs, ascending=False, kind="stable").head(MOST_PAIRS)
    before = pairs.text.str.len().cumsum().shift(fill_value=0)
    return pairs[before < MOST_CHARACTERS].sort_index()


def _by_post(pairs: pd.DataFrame, posts: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for (room, post), replies in pairs.groupby(["room", "post"], sort=False):
        listed = posts.loc[(str(room), str(post)), :]
        yield {
            "room": room,
            "post": post,
            "text": listed["text"],
            "hidden": listed["hidden"],
            "pairs": replies.sort_values("shrunken", ascending=False).to_dict("records"),
        }
