"""What the votes showed, in sentences."""

from collections.abc import Iterator
from textwrap import shorten

import numpy as np
import pandas as pd

from swaylab_analysis.imbalance.analysis import ImbalanceResult
from swaylab_analysis.imbalance.design import voter_strata
from swaylab_analysis.imbalance.inference import MIN_PARTICIPANTS
from swaylab_analysis.imbalance.scores import FALSE_DISCOVERY_RATE, camp_sizes
from swaylab_analysis.imbalance.stability import MIN_PAIRS, TOP
from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import (
    TOO_LITTLE_DATA,
    Row,
    appended,
    count,
    interval,
    listing,
    number,
    p_value,
    row_estimate,
    too_little,
)
from swaylab_analysis.resampling import LEVEL

_LIKE_FOR_LIKE = (
    "People who saw a reply are compared with others of the same camp, earlier vote and version "
    "of the study."
)


def findings(result: ImbalanceResult) -> list[Finding]:
    """The experiment first, if there was one, and then the scores."""
    found = list(_changed_minds(result))
    if result.pairs.imbalance.isna().all():
        detail = "That takes an upvoter and a downvoter of a post who both voted on a reply to it."
        found.append(Finding("No pair of posts could be scored.", detail))
    elif camp_sizes(result.pairs).min(axis=1).max() < MIN_PARTICIPANTS:
        found.append(_too_few_votes(result))
    else:
        found += [_differing(result), *_movers(result), _stability(result), *_depth(result)]
    return [*found, *_informed(result)]


def design_sentences(result: ImbalanceResult) -> list[str]:
    """How the test of camps treats conditions and versions, if there are several."""
    return voter_strata(result.forum.assigned).sentences(result.forum.voters)


def strata_sentences(result: ImbalanceResult) -> list[str]:
    """How the test of rankings treats forums and versions, if there are several."""
    strata = result.revotes.stratum.nunique()
    if strata < 2:
        return []
    return [
        "Rankings are compared only among people who had the same forum, version of the study and "
        f"setting for tallies, which makes {strata:,} strata. The rates pool them."
    ]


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
        need = too_little(
            f"two rankings with {MIN_PARTICIPANTS} participants each, side by side in the same "
            "forum, version and setting for tallies"
        )
        yield Finding("The rankings can't be compared.", f"{need} {detail}")
        return
    tested = test.degrees_of_freedom + 1
    if tested < len(rates):
        detail += f" Only {tested} of these {len(rates)} rankings had the data to be compared."
    outcome = "depended" if test.p_value < LEVEL else "did not clearly depend"
    yield Finding(
        f"How often people changed their vote {outcome} on the ranking of replies.",
        f"{detail} Test of equal rates among {test.participants:,} participants, clustered by "
        f"person: χ²({test.degrees_of_freedom}) = {test.statistic:.1f}, {p_value(test.p_value)}."
        f"{appended(strata_sentences(result))}",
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
        f"{row['ranking']} {row_estimate(row, 'difference', '+.0f', scale=100)}, "
        f"{p_value(row['p_holm'])}"
        for row in tested.to_dict("records")
    )
    yield Finding(
        f"Compared with {name}, {', and '.join(claims) or 'no ranking clearly differed'}.",
        f"In percentage points: {gaps}. The p-values allow for the number of comparisons, and "
        "the intervals do not.",
    )


def _too_few_votes(result: ImbalanceResult) -> Finding:
    return Finding(
        "Whether a post's two camps voted differently can't be told.",
        too_little(f"{MIN_PARTICIPANTS} people from each camp who voted on {_other(result)}"),
    )


def _differing(result: ImbalanceResult) -> Finding:
    scored = result.pairs.dropna(subset="imbalance")
    differing = int((scored.q_value < FALSE_DISCOVERY_RATE).sum())
    top = result.strongest.to_dict("records")[0]
    pairs = count(len(scored), "pair")
    return Finding(
        f"A post's two camps clearly voted differently on {_other(result)} in {differing:,} of "
        f"{pairs}."
        if differing
        else f"A post's two camps did not clearly vote differently on {_other(result)} in any of "
        f"{pairs}.",
        f"That is at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}. The shrunken score was "
        f"farthest from zero, at {number(top['shrunken'], '+.2f')} bits (raw "
        f"{number(top['imbalance'], '+.2f')}), for {_reply(top)}. {_shares(top)} "
        f"The difference is {_in_points(top)}.{appended(design_sentences(result))}",
    )


def _movers(result: ImbalanceResult) -> Iterator[Finding]:
    clear = result.movers[result.movers.q_value < FALSE_DISCOVERY_RATE]
    best = clear.drop_duplicates("camp").to_dict("records")
    for row in sorted(best, key=lambda row: row["camp"] != "up"):
        yield Finding(
            f"The best candidate to move a post's {row['camp']}voters is {_reply(row)}.",
            f"Of the replies that clearly lean to the other camp, it has the most appeal to this "
            f"one. {_shares(row)} "
            "This is a pattern in votes, not a measured change of mind.",
        )


def _reply(row: Row) -> str:
    return excerpt(row["reply_text"], row["reply"])


def _shares(row: Row) -> str:
    ups = row["up_up"] + row["up_down"]
    downs = row["down_up"] + row["down_down"]
    return (
        f"It was upvoted by {row['up_up']:,} of {count(ups, 'upvoter')} and {row['down_up']:,} of "
        f"{count(downs, 'downvoter')} of {excerpt(row['post_text'], row['post'])}."
    )


def _stability(result: ImbalanceResult) -> Finding:
    scored = result.pairs.dropna(subset="imbalance")
    sizes = camp_sizes(scored)
    scores = scored.imbalance.to_numpy()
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
        direct = result.by_distance.iloc[0]
        deeper = result.by_distance.iloc[1:]
        score = np.average(deeper.absolute_shrunken, weights=deeper.pairs)
        yield Finding(
            f"The shrunken score's size averaged {direct.absolute_shrunken:.3f} bits at "
            f"{count(int(direct.distance), 'level')} below a post, and {score:.3f} further down.",
            f"Those are means of {int(direct.pairs):,} and {deeper.pairs.sum():,} pairs. "
            "Where deep replies get fewer votes, shrinking alone lowers their scores.",
        )


def _informed(result: ImbalanceResult) -> Iterator[Finding]:
    if result.informed.empty:
        return
    tested = result.informed.dropna(subset="p_holm")
    replies = count(len(tested), "reply", "replies")
    if tested.empty:
        yield Finding(
            "Whether seeing a reply changed votes on its parent can't be told.",
            f"{TOO_LITTLE_DATA} That takes {MIN_PARTICIPANTS} people who voted "
            f"after seeing a reply, and {MIN_PARTICIPANTS} like them who never saw it. If all had "
            "the same replies on their page, a minimum of seconds in view can tell them apart.",
        )
    elif tested.p_holm.min() >= LEVEL:
        detail = f"That allows for having tested {replies}. {_LIKE_FOR_LIKE}"
        yield Finding("Informed and uninformed votes did not clearly differ.", detail)
    else:
        yield _clearest_informed(tested, replies)


def _clearest_informed(tested: pd.DataFrame, replies: str) -> Finding:
    row = tested.head(1).to_dict("records")[0]
    same_test = ["room", "post", "p_value"]
    equals = int((tested[same_test] == tested[same_test].iloc[0]).all(axis="columns").sum())
    clearest = _reply(row)
    if equals > 1:
        clearest = f"{equals:,} replies that were shown together, such as {clearest}"
    return Finding(
        f"Informed and uninformed votes differed most clearly for {clearest}.",
        "Among people who had seen it, the share of upvotes on its parent differed by "
        f"{_in_points(row)}, {p_value(row['p_holm'])} allowing for {replies}. "
        f"{_LIKE_FOR_LIKE} After seeing it, "
        f"{row['turned_up']:,} turned up and {row['turned_down']:,} down. Replies that were shown "
        "together share the credit.",
    )


def _in_points(row: Row) -> str:
    return row_estimate(row, "difference", "+.0f", scale=100, unit="points")


def _other(result: ImbalanceResult) -> str:
    return "a reply" if result.forum.is_tree else "another statement"
