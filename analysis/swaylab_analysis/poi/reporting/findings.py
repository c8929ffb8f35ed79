"""The report's opening sentences, worded from the numbers and no surer than their tests."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from swaylab_analysis.poi.analysis import PoiResult
from swaylab_analysis.poi.design import differ_only_in_pattern
from swaylab_analysis.poi.outcomes import ALONE, WHOLE_GAME, WITH_PEERS
from swaylab_analysis.poi.reporting.notes import strata_sentences, version_sentences
from swaylab_analysis.poi.traits import ATTACKS
from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import (
    TOO_LITTLE_DATA,
    Row,
    claim_if,
    count,
    estimate,
    interval,
    listing,
    p_value,
    row_estimate,
    too_little,
)
from swaylab_analysis.resampling import LEVEL, MIN_ROOMS, holm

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
        yield _signals(result)
        yield from _pattern(result)
        yield _peak(result)
    yield from _attacks(result)
    yield from _correlations(result)
    yield from _balance(result)
    yield from _exclusions(result)


def _of(table: pd.DataFrame, outcome: str, phase: str) -> pd.DataFrame:
    return table[(table.outcome == outcome) & (table.phase == phase)]


def _f_test(test: "pd.Series[float]") -> str:
    degrees = f"{test.df_between:.0f}, {test.df_within:.0f}"
    return f"F({degrees}) = {test.f:.2f}, {p_value(test.p_value)}"


def _share(row: "pd.Series[float]") -> str:
    return estimate(row.estimate, row.low, row.high, ".0%")


def _compared(result: PoiResult) -> str:
    """Only a difference between conditions that are otherwise alike is one between patterns."""
    return "patterns" if differ_only_in_pattern(result.games.choices) else "conditions"


def _has_versions(result: PoiResult) -> bool:
    return result.strata.version.nunique() > 1


def _gap(pair: Row, scale: float, unit: str) -> str:
    """A row of `pairwise_tests`, with the higher condition first."""
    more, less = pair["condition"], pair["against"]
    if pair["difference"] < 0:
        more, less = less, more
    factor = math.copysign(scale, pair["difference"])
    low, high = sorted([factor * pair["low"], factor * pair["high"]])
    gap = f"{factor * pair['difference']:.1f} {unit}"
    return f"{more} was {gap} above {less}{interval(low, high, '.1f')}"


def _widest_gap(result: PoiResult, outcome: str, phase: str, scale: float, unit: str) -> list[str]:
    """Means that pool versions would mislead, so a report on several quotes this instead."""
    pairs = _of(result.pairwise_tests, outcome, phase).dropna(subset="difference")
    widest = pairs.sort_values("difference", key=abs).tail(1).to_dict("records")
    return [f"Within versions, the widest gap is that {_gap(p, scale, unit)}." for p in widest]


def _primary(result: PoiResult) -> Finding:
    shares = _of(result.choice_shares, "influence", WITH_PEERS).sort_values("estimate")
    least, most = shares.iloc[0], shares.iloc[-1]
    detail = ["The influence choice is the worse provider that the scripted peers show."]
    if _has_versions(result):
        detail += _widest_gap(result, "influence", WITH_PEERS, 100, "points")
    else:
        other = f" and {_share(least)} in {least.condition}" if len(shares) > 1 else ""
        detail.append(
            f"In the steps with peers, it took {_share(most)} of choices in "
            f"{most.condition}{other}."
        )
    compared = _compared(result)
    if math.isnan(result.primary_test.p_value):
        detail.append(
            f"{TOO_LITTLE_DATA} A test takes two conditions of {MIN_ROOMS} "
            "participants that ran in the same version, and some variation within them."
        )
        return Finding(f"Adoption can't be compared between {compared}.", " ".join(detail))
    test = _of(result.anova, "influence", WITH_PEERS).iloc[0]
    detail.append(
        "This is the primary test, with one share from each participant: "
        f"{_f_test(test)}, η² = {test.eta_squared:.3f}."
    )
    claim = f"adoption of the influence choice differed between the {compared}"
    headline = claim_if(test.p_value < LEVEL, claim)
    return Finding(headline, " ".join([*detail, *version_sentences(result.games)]))


def _pairs(result: PoiResult) -> Iterator[Finding]:
    pairs = _of(result.pairwise_tests, "influence", WITH_PEERS).dropna(subset="p_holm")
    if pairs.empty:
        return
    clear = pairs[pairs.p_holm < LEVEL].sort_values("p_value")
    shown = clear.head(_MOST_PAIRS) if len(clear) else pairs.nsmallest(1, "p_value")
    gaps = [
        f"{_gap(pair, 100, 'points')}, corrected {p_value(pair['p_holm'])}."
        for pair in shown.to_dict("records")
    ]
    compared = _compared(result)
    if len(pairs) == 1:
        verdict = "clear" if len(clear) else "unclear"
        headline = f"The gap between the two {compared} was {verdict}."
    elif len(clear):
        headline = f"{len(clear)} of the {len(pairs)} pairs of {compared} differed clearly."
    else:
        headline = f"No gap between two {compared} was clear."
    lead = "The clearest: " if len(shown) < (len(clear) or len(pairs)) else ""
    yield Finding(headline, lead + " ".join(gaps))


def _signals(result: PoiResult) -> Finding:
    if result.signals_effect.empty:
        return Finding(
            "The effect of one more peer can't be estimated.",
            f"That takes {MIN_ROOMS} adoptions, and two patterns of {MIN_ROOMS} participants that "
            "show different numbers at the same step, with the same version and other settings.",
        )
    row = result.signals_effect.iloc[0]
    odds, low, high = np.exp([row.estimate, row.low, row.high])
    headline = "It is unclear whether the number of peers mattered."
    if row.p_value < LEVEL:
        headline = f"More peers made adoption {'more' if odds > 1 else 'less'} likely."
    detail = (
        "At the same step, each further peer who showed the influence choice multiplied the odds "
        f"of taking it by {estimate(odds, low, high, '.2f')}, on average."
    )
    return Finding(headline, " ".join([detail, *strata_sentences(result.games)]))


def _pattern(result: PoiResult) -> Iterator[Finding]:
    for statistic, df, p in result.pattern_test.itertuples(index=False):
        yield Finding(
            claim_if(p < LEVEL, "the pattern mattered beyond the current number of peers"),
            "With a level for each step and for each number of signals, adding one for each "
            f"pattern gives χ²({df}) = {statistic:.2f}, {p_value(p)}.",
        )


def _peak(result: PoiResult) -> Finding:
    ever = result.games.with_peers.groupby("participant").adopted.max()
    tried = f"Of {count(len(ever), 'participant')}, {ever.sum():,.0f} took"
    if not ever.any():
        return Finding("Nobody took the influence choice in the steps with peers.", f"{tried} it.")
    steps = result.adoption_by_step.merge(result.patterns, on=["condition", "step"])
    peak = steps[steps.measure == "adoption"].nlargest(1, "estimate").iloc[0]
    pooled = ", with the versions pooled" if _has_versions(result) else ""
    return Finding(
        f"{tried} the influence choice at least once with peers.",
        f"The largest share at one step was {peak.estimate:.0%}, in {peak.condition} at step "
        f"{peak.step}{pooled}. That is the highest of many, so it overstates the true one.",
    )


def _attacks(result: PoiResult) -> Iterator[Finding]:
    tests = _of(result.anova, "attacks", WHOLE_GAME).dropna(subset="p_value")
    if tests.empty:
        return
    test = tests.iloc[0]
    means = result.attacks.sort_values("mean")
    ends = [
        f"{row_estimate(row, 'mean', '.1f')} in {row['condition']}"
        for row in means.iloc[[0, -1]].to_dict("records")
    ]
    sizes = [f"The mean over a whole game ran from {ends[0]} to {ends[1]}."]
    if _has_versions(result):
        sizes = _widest_gap(result, "attacks", WHOLE_GAME, 1, "attacks")
    yield Finding(
        claim_if(test.p_value < LEVEL, "the attacks prevented differed between the conditions"),
        " ".join([*sizes, f"The test gives {_f_test(test)}.", *version_sentences(result.games)]),
    )


def _correlations(result: PoiResult) -> Iterator[Finding]:
    tested = result.correlations.dropna(subset="p_holm").sort_values("p_value")
    if tested.empty and len(result.correlations):
        yield Finding(
            "The questionnaire scales' correlations can't be told.",
            too_little(
                f"{MIN_ROOMS} participants whose scores differ, and one more for each further "
                "condition"
            ),
        )
    families = {ATTACKS: tested.against == ATTACKS, "another scale": tested.against != ATTACKS}
    for other, members in families.items():
        rows = tested[members]
        if rows.empty:
            continue
        clear = rows[rows.p_holm < LEVEL]
        shown = [
            f"{row['scale']} with {row['against']}, r = {row_estimate(row, 'r', '.2f')}, "
            f"corrected {p_value(row['p_holm'])}"
            for row in (clear.head(_MOST_PAIRS) if len(clear) else rows.head(1)).to_dict("records")
        ]
        headline = f"No questionnaire scale clearly correlated with {other}."
        if len(clear):
            headline = f"Scores of {listing(list(clear.scale.unique()))} correlated with {other}."
        detail = f"The clearest of {len(rows)}, within condition and version: {'; '.join(shown)}."
        yield Finding(headline, detail)


def _balance(result: PoiResult) -> Iterator[Finding]:
    """Conditions that differ in more than their pattern may well differ from the first step."""
    tests = result.anova[(result.anova.phase == ALONE) & (result.anova.outcome != "provider")]
    clear = tests[holm(tests.p_value) < LEVEL]
    cause = "Under random assignment that is chance. Otherwise, look at how people were assigned"
    if _compared(result) == "conditions":
        cause = "Look at what else the conditions differ in, at how people were assigned"
    for _, test in clear.sort_values("p_value").head(1).iterrows():
        yield Finding(
            "The conditions already differed before any peer was shown.",
            f"They differed in how often the {test.outcome} choice was taken: {_f_test(test)}. "
            f"{cause} and who left.",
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
