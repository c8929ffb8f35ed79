"""Votes on a reply's parent by people who had been shown the reply, and by people who had not."""

import numpy as np
import pandas as pd

from swaylab.errors import UserError
from swaylab_analysis import camps
from swaylab_analysis.arrays import Floats
from swaylab_analysis.imbalance.dataset import READINGS, Dataset
from swaylab_analysis.imbalance.forum import BALLOT, Forum
from swaylab_analysis.imbalance.inference import difference, jeffreys

_VIEW = ["reply", "voter"]


def informed_votes(forum: Forum, dataset: Dataset, min_seconds: float) -> pd.DataFrame:
    """A row for each reply, the clearest difference first; none without an exposure log.

    A person's uninformed vote is their latest on the parent up to their first sight of the reply,
    and their informed vote is their latest after it. So one person can give one of each.
    """
    parents = forum.posts.parent.to_numpy(dtype=int)
    replies = np.flatnonzero((parents >= 0) & (dataset.exposures is not None))
    seconds = _seconds_in_view(forum, dataset, min_seconds)
    seen = _around_first_sight(forum, dataset, seconds, min_seconds)

    def total(chosen: "pd.Series[bool]") -> Floats:
        return np.bincount(seen.reply[chosen], minlength=len(parents))[replies].astype(float)

    standing = forum.standing()
    informed, uninformed = [], []
    for vote in 1, -1:
        everybody = np.bincount(standing.post[standing.vote == vote], minlength=len(parents))
        never_shown = everybody[parents[replies]] - total(seen.latest == vote)
        uninformed.append(never_shown + total(seen.before == vote))
        informed.append(total(seen.after == vote))
    table = forum.named(post=parents[replies], reply=replies)
    smoothed, rates = [], []
    for name, (ups, downs) in {"informed": informed, "uninformed": uninformed}.items():
        rates.append(rate := jeffreys(ups, ups + downs))
        table[f"{name}_votes"] = (ups + downs).astype(int)
        table[name], table[f"{name}_low"], table[f"{name}_high"] = (
            rate.estimate,
            rate.low,
            rate.high,
        )
        # Half a vote each way keeps the entropy finite when the uninformed are unanimous.
        smoothed.append(np.where(ups + downs > 0, (ups + 0.5) / (ups + downs + 1), np.nan))
    gap = difference(*rates)
    table = table.assign(
        difference=gap.estimate,
        difference_low=gap.low,
        difference_high=gap.high,
        relative_entropy=camps.relative_entropy(*smoothed),
        turned_up=total((seen.before == -1) & (seen.after == 1)).astype(int),
        turned_down=total((seen.before == 1) & (seen.after == -1)).astype(int),
        median_seconds=seconds.groupby("reply")
        .seconds_in_view.median()
        .reindex(replies)
        .to_numpy(),
        reply_text=forum.posts.text.to_numpy()[replies],
    )
    # The largest entropies rest on the fewest votes, so the order is by the interval's near end.
    order = np.argsort(np.minimum(-gap.low, gap.high), kind="stable")
    return table.iloc[order].reset_index(drop=True)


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
