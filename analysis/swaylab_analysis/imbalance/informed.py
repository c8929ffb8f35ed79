"""Votes on a reply's parent by people who had been shown the reply, and by people who had not."""

import numpy as np
import pandas as pd

from swaylab.errors import UserError
from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.imbalance.dataset import READINGS, Dataset
from swaylab_analysis.imbalance.design import ASSIGNMENT, SETTING, strata_by
from swaylab_analysis.imbalance.exact import stratified_p
from swaylab_analysis.imbalance.forum import BALLOT, Forum
from swaylab_analysis.imbalance.inference import MIN_PARTICIPANTS, jeffreys, stratified_difference
from swaylab_analysis.resampling import holm
from swaylab_experiments.forum import camps

_VIEW = ["reply", "voter"]


def informed_votes(forum: Forum, dataset: Dataset, min_seconds: float) -> pd.DataFrame:
    """A row for each reply, the clearest difference first; none without an exposure log.

    A person's uninformed vote is their latest on the parent up to their first sight of the reply,
    and their informed vote is their latest after it. So one person can give one of each.
    `difference` and its test count each person once, and compare like with like.
    """
    parents = forum.posts.parent.to_numpy(dtype=int)
    replies = np.flatnonzero((parents >= 0) & (dataset.exposures is not None))
    seconds = _seconds_in_view(forum, dataset, min_seconds)
    seen = _around_first_sight(forum, dataset, seconds, min_seconds)

    def total(chosen: "pd.Series[bool]") -> Floats:
        return np.bincount(seen.reply[chosen], minlength=len(parents))[replies].astype(float)

    standing = forum.standing()
    informed = []
    uninformed = []
    for vote in 1, -1:
        everybody = np.bincount(standing.post[standing.vote == vote], minlength=len(parents))
        never_shown = everybody[parents[replies]] - total(seen.latest == vote)
        uninformed.append(never_shown + total(seen.before == vote))
        informed.append(total(seen.after == vote))
    table = forum.named(post=parents[replies], reply=replies)
    smoothed = []
    for name, (ups, downs) in {"informed": informed, "uninformed": uninformed}.items():
        rate = jeffreys(ups, ups + downs)
        table[f"{name}_votes"] = (ups + downs).astype(int)
        table[name] = rate.estimate
        table[f"{name}_low"] = rate.low
        table[f"{name}_high"] = rate.high
        # Half a vote each way keeps the entropy finite when the uninformed are unanimous.
        smoothed.append(np.where(ups + downs > 0, (ups + 0.5) / (ups + downs + 1), np.nan))
    like_for_like = _like_for_like(forum, seen, replies)
    gap = stratified_difference(like_for_like)
    p_value, p_holm = _tests(like_for_like, parents[replies])
    table = table.assign(
        difference=gap.estimate,
        difference_low=gap.low,
        difference_high=gap.high,
        p_value=p_value,
        p_holm=p_holm,
        relative_entropy=camps.relative_entropy(*smoothed),
        turned_up=total((seen.before == -1) & (seen.after == 1)).astype(int),
        turned_down=total((seen.before == 1) & (seen.after == -1)).astype(int),
        median_seconds=seconds.groupby("reply")
        .seconds_in_view.median()
        .reindex(replies)
        .to_numpy(),
        reply_text=forum.posts.text.to_numpy()[replies],
    )
    # The largest entropies rest on the fewest votes, so the order is by the test.
    return table.sort_values("p_value", kind="stable", ignore_index=True)


def _like_for_like(forum: Forum, seen: pd.DataFrame, replies: Integers) -> Integers:
    """(replies, strata, 4): latest votes on the parent, informed (up, down) and not (up, down).

    Each person counts once. Comparing their own two votes would credit the reply with changes that
    come of being asked twice.
    """
    standing = forum.standing()
    standing = standing.assign(stratum=_strata(forum, standing), is_down=standing.vote < 0)
    shape = (len(forum.posts), standing.stratum.to_numpy().max(initial=0) + 1, 2)

    def tally(votes: pd.DataFrame, post: str) -> Integers:
        counts = np.zeros(shape, dtype=np.int64)
        np.add.at(counts, tuple(votes[[post, "stratum", "is_down"]].to_numpy(int).T), 1)
        return counts

    after = seen.loc[seen.after.notna(), ["reply", *BALLOT]].merge(standing, on=BALLOT)
    informed = tally(after, "reply")[replies]
    everybody = tally(standing, "post")[forum.posts.parent.to_numpy(dtype=int)[replies]]
    return np.concatenate([informed, everybody - informed], axis=-1)


def _strata(forum: Forum, standing: pd.DataFrame) -> Integers:
    """People are alike in their setting, in the vote that they replaced, and in their camp.

    A ranking may show a reply to one camp only, and whoever voted once had no chance to change.
    On a root, the rankings are pooled, since they are what gives it readers who saw no reply.
    """
    first = forum.standing("first").set_index(BALLOT)
    root = forum.posts.index.to_series().where(forum.posts.parent < 0).ffill().to_numpy(int)
    roots = root[standing.post]
    on_post = first.reindex(pd.MultiIndex.from_frame(standing[BALLOT]))
    on_root = first.reindex(pd.MultiIndex.from_arrays([roots, standing.voter]))
    voted_again = on_post.time.to_numpy() < standing.time.to_numpy()
    is_root = roots == standing.post
    traits = {
        "design": np.where(
            is_root,
            strata_by(forum.assigned, SETTING)[standing.voter],
            strata_by(forum.assigned, ASSIGNMENT)[standing.voter],
        ),
        "replaced": np.where(voted_again, on_post.vote, 0),
        "camp": np.where(is_root, 0, on_root.vote),
    }
    return strata_by(pd.DataFrame(traits), list(traits))


def _tests(counts: Integers, parents: Integers) -> tuple[Floats, Floats]:
    """Exact p-values, and Holm's. Replies that the same people saw have one test between them."""
    votes = camps.tallies(counts)[1]
    compared = (votes * (votes > 0).all(axis=-1, keepdims=True)).sum(axis=1)
    tested = (compared >= MIN_PARTICIPANTS).all(axis=1)
    p_value = np.full(len(counts), np.nan)
    p_holm = np.full(len(counts), np.nan)
    if tested.any():
        tests = np.column_stack([parents, counts.reshape(len(counts), -1)])[tested]
        _, distinct, places = np.unique(tests, axis=0, return_index=True, return_inverse=True)
        p_values = stratified_p(counts[tested][distinct])
        p_value[tested] = p_values[places]
        p_holm[tested] = holm(p_values)[places]
    return p_value, p_holm


def _seconds_in_view(forum: Forum, dataset: Dataset, min_seconds: float) -> pd.DataFrame:
    if dataset.readings is None and min_seconds:
        raise UserError(f"A minimum of seconds in view needs {READINGS}, and there is none.")
    readings = _log(forum, dataset.readings, "seconds_in_view")
    return readings.groupby(_VIEW).sum().reset_index()


def _around_first_sight(
    forum: Forum, dataset: Dataset, seconds: pd.DataFrame, min_seconds: float
) -> pd.DataFrame:
    """For each reply and voter who saw it: their vote on its parent before, after, and latest."""
    seen = _log(forum, dataset.exposures, "time").sort_values("time").drop_duplicates(_VIEW)
    if min_seconds:
        seen = seen.merge(seconds.loc[seconds.seconds_in_view >= min_seconds, _VIEW])
    seen["post"] = forum.posts.parent.to_numpy(dtype=int)[seen.reply]
    votes = forum.votes.loc[forum.votes.post.isin(seen.post), [*BALLOT, "vote", "time"]]
    # A vote that reveals the replies has their time, and was cast without them.
    seen = pd.merge_asof(seen, votes.rename(columns={"vote": "before"}), on="time", by=BALLOT)
    latest = votes.drop_duplicates(BALLOT, keep="last")
    seen = seen.merge(latest.rename(columns={"vote": "latest", "time": "voted"}), on=BALLOT)
    return seen.assign(after=seen.latest.where(seen.voted > seen.time))


def _log(forum: Forum, frame: pd.DataFrame | None, value: str) -> pd.DataFrame:
    rows = (
        pd.DataFrame(columns=[*_VIEW, value]) if frame is None else forum.numbered(frame, "reply")
    )
    return rows[[*_VIEW, value]].astype({"reply": int, "voter": int, value: float})
