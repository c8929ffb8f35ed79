"""Tables of scores: for every pair, for each camp's best replies, by depth, and in theory."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.imbalance.counting import Pairs
from swaylab_analysis.imbalance.exact import stratified_p
from swaylab_analysis.imbalance.forum import Forum
from swaylab_analysis.imbalance.inference import MIN_PARTICIPANTS, difference, jeffreys
from swaylab_experiments.forum import camps

COUNTS = ["up_up", "up_down", "down_up", "down_down"]
CAMPS = {"up": 1, "down": -1}
FALSE_DISCOVERY_RATE = 0.05
MOVERS_PER_POST = 3
SURFACE_STEPS = 100


def score_pairs(forum: Forum, pairs: Pairs, pseudo_votes: float) -> pd.DataFrame:
    """A row for each of `pairs`, in their order."""
    counts = pairs.counts
    depth = forum.posts.depth.to_numpy()
    ups, votes = camps.tallies(counts)
    up, down = (jeffreys(ups[:, camp], votes[:, camp]) for camp in (0, 1))
    gap = difference(up, down)
    scored = (votes > 0).all(axis=1)
    p_value, q_value = np.full((2, len(counts)), np.nan)
    p_value[scored] = stratified_p(pairs.by_stratum[:, scored].swapaxes(0, 1).astype(np.int64))
    q_value[scored] = false_discovery_control(p_value[scored])
    return forum.named(post=pairs.post, reply=pairs.reply).assign(
        imbalance=camps.imbalance(counts),
        shrunken=np.where(scored, camps.imbalance(counts, pseudo_votes), np.nan),
        **dict(zip(COUNTS, counts.T, strict=True)),
        p=divide(ups.sum(axis=1), votes.sum(axis=1)),
        p_u=up.estimate,
        p_u_low=up.low,
        p_u_high=up.high,
        p_d=down.estimate,
        p_d_low=down.low,
        p_d_high=down.high,
        difference=gap.estimate,
        difference_low=gap.low,
        difference_high=gap.high,
        p_value=p_value,
        q_value=q_value,
        distance=depth[pairs.reply] - depth[pairs.post] if forum.is_tree else np.nan,
    )


def camp_sizes(scores: pd.DataFrame) -> Floats:
    """(pairs, 2): the post's upvoters and downvoters who voted on the reply."""
    return camps.tallies(scores[COUNTS])[1]


def strongest(forum: Forum, pairs: Pairs, scores: pd.DataFrame, amount: int) -> pd.DataFrame:
    """The pairs whose shrunken score is farthest from zero."""
    top = scores.loc[scores.shrunken.abs().dropna().nlargest(amount).index]
    return _with_texts(forum, pairs, _with_camp_sizes(top))


def movers(forum: Forum, pairs: Pairs, scores: pd.DataFrame, pseudo_votes: float) -> pd.DataFrame:
    """For each post and camp, the best replies by the key that the live forum ranks with.

    A reply qualifies only if the other camp likes it more, `MIN_PARTICIPANTS` of each camp voted
    on it, and neither post is hidden.
    """
    hidden = forum.posts.hidden.to_numpy()
    shown = ~hidden[pairs.post] & ~hidden[pairs.reply]
    has_voters = camp_sizes(scores).min(axis=1) >= MIN_PARTICIPANTS
    tables = []
    for camp, vote in CAMPS.items():
        rows = np.flatnonzero(shown & has_voters & (vote * scores.difference < 0))
        appeal = pd.Series(camps.appeal(pairs.counts[rows], vote, pseudo_votes), rows)
        appeal = appeal.sort_values(ascending=False, kind="stable")
        rank = appeal.groupby(pairs.post[appeal.index]).cumcount() + 1
        rank = rank[rank <= MOVERS_PER_POST]
        best = scores.loc[rank.index].assign(camp=camp, rank=rank, appeal=appeal[rank.index])
        tables.append(_with_texts(forum, pairs, best))
    columns = ["room", "post", "camp", "rank", "reply", "appeal", *COUNTS, "p_u", "p_d"]
    table = _with_camp_sizes(pd.concat(tables)[[*columns, "q_value", "post_text", "reply_text"]])
    return table.sort_values("appeal", ascending=False, kind="stable", ignore_index=True)


def by_distance(scores: pd.DataFrame) -> pd.DataFrame:
    """Means over the scored pairs whose reply is so many levels below the post."""
    scored = scores.dropna(subset=["imbalance", "distance"])
    values = scored[["imbalance", "shrunken", "difference"]].abs().add_prefix("absolute_")
    values["voters"] = scored[COUNTS].sum(axis="columns")
    values["share_differing"] = scored.q_value < FALSE_DISCOVERY_RATE
    levels = values.groupby(scored.distance)
    return pd.concat([levels.size().rename("pairs"), levels.mean()], axis=1).reset_index()


def surface(rate: float) -> pd.DataFrame:
    """The score over p_u and p_d at a pooled rate, which is possible only between the two."""
    steps = np.arange(SURFACE_STEPS + 1) / SURFACE_STEPS
    up, down = (grid.ravel() for grid in np.meshgrid(steps, steps, indexing="ij"))
    score = camps.relative_entropy(up, rate) - camps.relative_entropy(down, rate)
    possible = (up - rate) * (down - rate) <= 0
    return pd.DataFrame(
        {"p": rate, "p_u": up, "p_d": down, "imbalance": np.where(possible, score, np.nan)}
    )


def _with_camp_sizes(scores: pd.DataFrame) -> pd.DataFrame:
    upvoters, downvoters = camp_sizes(scores).T.astype(int)
    return scores.assign(upvoters=upvoters, downvoters=downvoters)


def _with_texts(forum: Forum, pairs: Pairs, scores: pd.DataFrame) -> pd.DataFrame:
    text = forum.posts.text.to_numpy()
    rows = scores.index
    texts = {"post_text": text[pairs.post[rows]], "reply_text": text[pairs.reply[rows]]}
    return scores.assign(**texts).reset_index(drop=True)
