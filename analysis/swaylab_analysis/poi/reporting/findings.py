"""The report's opening sentences, worded from the numbers and no surer than their tests."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from swaylab_analysis.poi.analysis import PoiResult
from swaylab_analysis.poi.growth import POOLED, Status
from swaylab_analysis.poi.outcomes import ALONE, WHOLE_GAME, WITH_PEERS
from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import count, interval, listing, p_value
from swaylab_analysis.resampling import LEVEL

_MOST_PAIRS = 4


def findings(result: PoiResult) -> Iterator[Finding]:
    """What the data show, and what they are too thin to show."""
    if result.games.choices.empty:
        yield Finding("There is nothing to analyse yet.", "No game in these data is complete.")
    elif result.games.with_peers.empty:
        yield Finding(
            "Nothing can be said about influence.",
            "No complete game has both an influence choice and a step with peers. If peers were "
            "shown but never signalled, give the first step with peers as an option.",
        )
    else:
        yield _primary(result)
        yield from _pairs(result)
        yield from _signals(result)
        yield from _pattern(result)
        yield _peak(result)
    yield from _attacks(result)
    yield from _balance(result)
    yield from _exclusions(result)


def _of(table: pd.DataFrame, outcome: str, phase: str) -> pd.DataFrame:
    return table[(table.outcome == outcome) & (table.phase == phase)]


def _f_test(test: "pd.Series[float]") -> str:
    degrees = f"{test.df_between:.0f}, {test.df_within:.0f}"
    return f"F({degrees}) = {test.f:.2f}, {p_value(test.p_value)}"


def _share(row: "pd.Series[float]") -> str:
    return f"{row.estimate:.0%}{interval(row.low, row.high, '.0%')}"


def _primary(result: PoiResult) -> Finding:
    shares = _of(result.choice_shares, "influence", WITH_PEERS).sort_values("estimate")
    least, most = shares.iloc[0], shares.iloc[-1]
    detail = (
        "The influence choice is the worse provider that the scripted peers show. In the steps "
        f"with peers, it took {_share(most)} of choices in {most.condition}"
    )
    detail += f" and {_share(least)} in {least.condition}." if len(shares) > 1 else "."
    if math.isnan(result.primary_test.p_value):
        need = "A test takes two conditions, and participants who differ within a condition."
        return Finding("Adoption can't be compared between patterns.", f"{detail} {need}")
    test = _of(result.anova, "influence", WITH_PEERS).iloc[0]
    headline = (
        "Adoption of the influence choice differed between the patterns."
        if test.p_value < LEVEL
        else "It is unclear whether adoption of the influence choice differed between the patterns."
    )
    return Finding(
        headline,
        f"{detail} This is the primary test, with one share from each participant: "
        f"{_f_test(test)}, η² = {test.eta_squared:.3f}.",
    )


def _pairs(result: PoiResult) -> Iterator[Finding]:
    pairs = _of(result.pairwise_tests, "influence", WITH_PEERS).dropna(subset="p_holm")
    if pairs.empty:
        return
    clear = pairs[pairs.p_holm < LEVEL].sort_values("p_value")
    shown = clear.head(_MOST_PAIRS) if len(clear) else pairs.nsmallest(1, "p_value")
    gaps = []
    for row in shown.to_dict("records"):
        more, less = row["condition"], row["against"]
        if row["difference"] < 0:
            more, less = less, more
        low, high = sorted(
            math.copysign(100, row["difference"]) * row[end] for end in ("low", "high")
        )
        gaps.append(
            f"{more} was {100 * abs(row['difference']):.1f} points above {less}"
            f"{interval(low, high, '.1f')}, corrected {p_value(row['p_holm'])}."
        )
    if len(pairs) == 1:
        headline = "The gap between the two patterns was " + (
            "clear." if len(clear) else "unclear."
        )
    else:
        headline = f"{len(clear) or 'None'} of the {len(pairs)} pairs of patterns differed clearly."
    lead = "The clearest: " if len(shown) < (len(clear) or len(pairs)) else ""
    yield Finding(headline, lead + " ".join(gaps))


def _signals(result: PoiResult) -> Iterator[Finding]:
    models = result.growth_models
    rows = models[(models.model == POOLED) & (models.term == "signals")]
    if rows.empty:
        return
    row = rows.iloc[0]
    if row.status not in (Status.OK, Status.SINGULAR):
        yield Finding(
            "The effect of one more peer can't be estimated.",
            f"The model pooled over patterns is flagged: {row.status}. See the method.",
        )
        return
    caveat = "" if row.status == Status.OK else " (a singular fit)"
    odds, low, high = np.exp([row.estimate, row.low, row.high])
    headline = "It is unclear whether the number of peers mattered."
    if row.p_value < LEVEL:
        headline = f"More peers made adoption {'more' if odds > 1 else 'less'} likely."
    yield Finding(
        headline,
        "At the same step, each further peer who showed the influence choice multiplied a "
        f"participant's odds of taking it by {odds:.2f}{interval(low, high, '.2f')}. This is "
        f"from the growth model pooled over patterns{caveat}.",
    )


def _pattern(result: PoiResult) -> Iterator[Finding]:
    for statistic, df, p in result.pattern_test.itertuples(index=False):
        claim = "pattern mattered beyond the current number of peers."
        yield Finding(
            f"The {claim}" if p < LEVEL else f"It is unclear whether the {claim}",
            "Giving each pattern its own level in the pooled model, beside time and signals, "
            f"gives χ²({df}) = {statistic:.2f}, {p_value(p)}. An effect of signals that is not "
            "linear in the log-odds would also show here.",
        )


def _peak(result: PoiResult) -> Finding:
    steps = result.adoption_by_step.merge(result.patterns, on=["condition", "step"])
    peak = steps[steps.measure == "adoption"].nlargest(1, "estimate").iloc[0]
    ever = result.games.with_peers.groupby("participant").adopted.max()
    tried = f"Of {count(len(ever), 'participant')}, {ever.sum():,.0f} took it at least once."
    if not peak.hits:
        return Finding("Nobody took the influence choice in the steps with peers.", tried)
    return Finding(
        f"Adoption was highest in {peak.condition}, at step {peak.step}.",
        f"There, with {count(round(peak.signals), 'signal')}, {_share(peak)} took the influence "
        f"choice. The highest of many shares tends to overstate the true one. {tried}",
    )


def _attacks(result: PoiResult) -> Iterator[Finding]:
    tests = _of(result.anova, "attacks", WHOLE_GAME).dropna(subset="p_value")
    if tests.empty:
        return
    test, means = tests.iloc[0], result.attacks.sort_values("mean")
    ends = [
        f"{row['mean']:.1f}{interval(row['low'], row['high'], '.1f')} in {row['condition']}"
        for row in means.iloc[[0, -1]].to_dict("records")
    ]
    claim = "attacks prevented differed between the conditions."
    yield Finding(
        f"The {claim}" if test.p_value < LEVEL else f"It is unclear whether the {claim}",
        f"The mean over a whole game ran from {ends[0]} to {ends[1]}: {_f_test(test)}.",
    )


def _balance(result: PoiResult) -> Iterator[Finding]:
    tests = result.anova[(result.anova.phase == ALONE) & (result.anova.outcome != "provider")]
    for _, test in tests[tests.p_value < LEVEL].iterrows():
        yield Finding(
            "The conditions already differed before any peer was shown.",
            f"They differed in how often the {test.outcome} choice was taken: {_f_test(test)}. "
            "Under random assignment that happens by chance in one study in twenty. Otherwise, "
            "look at how people were assigned and who left.",
        )


def _exclusions(result: PoiResult) -> Iterator[Finding]:
    lost = result.completion[result.completion.left_out > 0]
    if len(lost):
        where = [f"{r.left_out} of {r.started} in {r.condition}" for r in lost.itertuples()]
        total = int(lost.left_out.sum())
        yield Finding(
            f"{count(total, 'incomplete game')} {'was' if total == 1 else 'were'} left out.",
            f"That is {listing(where)}. If a pattern makes people leave, the comparison of those "
            "who stayed is biased.",
        )
