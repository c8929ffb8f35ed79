"""What the votes showed, in sentences."""

from collections.abc import Hashable, Iterator, Mapping
from textwrap import shorten
from typing import Any

import numpy as np

from swaylab_analysis.imbalance.analysis import ImbalanceResult
from swaylab_analysis.imbalance.inference import MIN_PARTICIPANTS
from swaylab_analysis.imbalance.scores import FALSE_DISCOVERY_RATE, camp_sizes
from swaylab_analysis.imbalance.stability import MIN_PAIRS, TOP
from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import count, interval, listing, number, p_value
from swaylab_analysis.resampling import LEVEL

Row = Mapping[Hashable, Any]


def findings(result: ImbalanceResult) -> list[Finding]:
    """The experiment first, if there was one, and then the scores."""
    found = list(_changed_minds(result))
    if result.pairs.imbalance.notna().any():
        found += [_differing(result), *_movers(result), _stability(result), *_depth(result)]
    else:
        detail = "That takes an upvoter and a downvoter of a post who both voted on a reply to it."
        found.append(Finding("No pair of posts could be scored.", detail))
    return [*found, *_informed(result)]


def excerpt(text: str, post: str) -> str:
    """The start of a post, or its id if it has no text."""
    if not text.strip():
        return f"post {post}"
    short = shorten(text[:400], 140, placeholder="…")
    # Text without spaces, such as Chinese, has no word to cut after.
    return (
        f"“{text[:139] + '…' if len(short) < 40 and len(text) > 140 else short.removesuffix('.')}”"
    )


def _changed_minds(result: ImbalanceResult) -> Iterator[Finding]:
    rates = result.changes.query("camp == 'all' and revotes > 0").to_dict("records")
    if not rates:
        if len(result.revotes):
            yield Finding("Nobody has voted on a post again yet.", "No change can be measured.")
        return
    listed = "; ".join(
        f"{row['rate']:.0%} under {row['ranking']}{interval(row['low'], row['high'], '.0%')}"
        for row in rates
    )
    detail = (
        f"Of {count(int(result.revotes.changed.count()), 're-vote')}, the share that reversed the "
        f"first vote was {listed}."
    )
    test = result.primary_test
    if np.isnan(test.p_value):
        need = f"That takes two rankings with {MIN_PARTICIPANTS} participants each."
        yield Finding("The rankings can't be compared.", f"{need} {detail}")
        return
    outcome = "depended" if test.p_value < LEVEL else "did not clearly depend"
    yield Finding(
        f"How often people changed their vote {outcome} on the ranking of replies.",
        f"{detail} Test of equal rates among {test.participants:,} participants, clustered by "
        f"person: χ²({test.degrees_of_freedom}) = {test.statistic:.1f}, {p_value(test.p_value)}.",
    )
    yield from _contrasts(result)


def _contrasts(result: ImbalanceResult) -> Iterator[Finding]:
    tested = result.contrasts.dropna(subset="p_holm")
    if tested.empty:
        return
    clear = tested[tested.p_holm < LEVEL]
    sides = {
        "more": clear.ranking[clear.difference > 0],
        "fewer": clear.ranking[clear.difference < 0],
    }
    claims = [
        f"{word} votes changed under {listing(list(r))}" for word, r in sides.items() if len(r)
    ]
    baseline = tested.baseline.iloc[0]
    name = "showing no replies" if baseline == "none" else f"the {baseline} ranking"
    gaps = "; ".join(
        f"{row['ranking']} {number(100 * row['difference'], '+.0f')}"
        f"{interval(100 * row['low'], 100 * row['high'], '+.0f')}, {p_value(row['p_holm'])}"
        for row in tested.to_dict("records")
    )
    yield Finding(
        f"Compared with {name}, {', and '.join(claims) or 'no ranking clearly differed'}.",
        f"In percentage points: {gaps}. The p-values allow for the number of comparisons, and "
        "the intervals do not.",
    )


def _differing(result: ImbalanceResult) -> Finding:
    scored = result.pairs.dropna(subset="imbalance")
    differing = int((scored.q_value < FALSE_DISCOVERY_RATE).sum())
    top = result.strongest.to_dict("records")[0]
    return Finding(
        f"A post's two camps clearly voted differently on {_other(result)} in {differing:,} of "
        f"{count(len(scored), 'pair')}.",
        f"That is at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}. The shrunken score was "
        f"farthest from zero, at {number(top['shrunken'], '+.2f')} bits (raw "
        f"{number(top['imbalance'], '+.2f')}), for {_reply(top)}. {_shares(top)} "
        "The difference is "
        f"{number(100 * top['difference'], '+.0f')} points"
        f"{interval(100 * top['difference_low'], 100 * top['difference_high'], '+.0f')}.",
    )


def _movers(result: ImbalanceResult) -> Iterator[Finding]:
    best = result.movers.drop_duplicates("camp").to_dict("records")
    for row in sorted(best, key=lambda row: row["camp"] != "up"):
        doubt = "" if row["q_value"] < FALSE_DISCOVERY_RATE else " The gap could be chance."
        yield Finding(
            f"The best candidate to move a post's {row['camp']}voters is {_reply(row)}.",
            f"It leans to the other camp and still wins votes in this one. {_shares(row)}{doubt} "
            "This is a pattern in votes, not a measured change of mind.",
        )


def _reply(row: Row) -> str:
    return excerpt(row["reply_text"], row["reply"])


def _shares(row: Row) -> str:
    ups, downs = row["up_up"] + row["up_down"], row["down_up"] + row["down_down"]
    return (
        f"It was upvoted by {row['up_up']:,} of {count(ups, 'upvoter')} and {row['down_up']:,} of "
        f"{count(downs, 'downvoter')} of {excerpt(row['post_text'], row['post'])}."
    )


def _stability(result: ImbalanceResult) -> Finding:
    scored = result.pairs.dropna(subset="imbalance")
    sizes, scores = camp_sizes(scored), scored.imbalance.to_numpy()
    smallest = int(sizes[abs(scores).argmax()].min())
    detail = f"The raw score farthest from zero rests on a camp of {smallest:,}."
    signed = (abs(scores) > 1e-12) & (sizes[:, 0] != sizes[:, 1])
    if signed.any():
        share = ((scores > 0) == (sizes[:, 0] < sizes[:, 1]))[signed].mean()
        detail += (
            f" Its sign pointed at the smaller camp in {share:.0%} of pairs, and does not say "
            "whether that camp liked the reply."
        )
    if result.stability.empty:
        need = f"It takes {MIN_PAIRS} pairs that can be scored in each half of the voters."
        return Finding(
            "There are too few pairs to check the scores' stability.", f"{need} {detail}"
        )
    raw, shrunken = result.stability.to_dict("records")
    return Finding(
        f"Two halves of the voters agreed on {shrunken['top_overlap']:.1f} of the top {TOP} pairs "
        f"by shrunken score, and on {raw['top_overlap']:.1f} by raw score.",
        f"Chance would give {raw['chance_overlap']:.1f}. The halves' scores correlated at "
        f"{number(shrunken['correlation'], '.2f')} and {number(raw['correlation'], '.2f')}. "
        f"{detail}",
    )


def _depth(result: ImbalanceResult) -> Iterator[Finding]:
    if len(result.by_distance) > 1:
        direct, deeper = result.by_distance.iloc[0], result.by_distance.iloc[1:]
        score = np.average(deeper.absolute_shrunken, weights=deeper.pairs)
        yield Finding(
            f"The shrunken score's size averaged {direct.absolute_shrunken:.3f} bits at "
            f"{count(int(direct.distance), 'level')} below a post, and {score:.3f} further down.",
            f"Those are means of {int(direct.pairs):,} and {deeper.pairs.sum():,} pairs. "
            "Where deep replies get fewer votes, shrinking alone lowers their scores.",
        )


def _informed(result: ImbalanceResult) -> Iterator[Finding]:
    for row in result.informed.dropna(subset="difference").head(1).to_dict("records"):
        if row["difference_low"] <= 0 <= row["difference_high"]:
            detail = "For every reply, the 95% interval for the difference includes zero."
            yield Finding("Informed and uninformed votes did not clearly differ.", detail)
            return
        sides = [
            f"{row[side]:.0%} of {row[f'{side}_votes']:,} {side} votes"
            f"{interval(row[f'{side}_low'], row[f'{side}_high'], '.0%')}"
            for side in ("informed", "uninformed")
        ]
        yield Finding(
            f"Informed and uninformed votes differed most clearly for {_reply(row)}.",
            f"Upvotes on its parent made up {listing(sides)}, a relative entropy of "
            f"{row['relative_entropy']:.3f} bits. After seeing it, {row['turned_up']:,} turned up "
            f"and {row['turned_down']:,} down. Among many replies one may differ by chance, and "
            "replies shown together share the credit.",
        )


def _other(result: ImbalanceResult) -> str:
    return "a reply" if result.forum.is_tree else "another statement"
