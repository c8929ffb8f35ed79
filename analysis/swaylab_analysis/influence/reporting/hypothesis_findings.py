"""What the data say about the three hypotheses, and about the order of their effects."""

import math
from typing import Any

import pandas as pd

from swaylab_analysis.influence.reporting.claims import headline
from swaylab_analysis.influence.result import InfluenceResult
from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import (
    count,
    estimate,
    listing,
    p_value,
    row_estimate,
)
from swaylab_analysis.resampling import LEVEL

# A slope between two shares, times this, is the change in chips for a tenth more of the predictor.
_PER_TENTH = 10
_LAST_ROUND = "teams in which everybody reported in the last round"


def hypothesis_findings(result: InfluenceResult) -> list[Finding]:
    """One for each hypothesis, and one for the Granger tests if they could be made."""
    first, second, third = result.hypotheses.itertuples()
    return [_expertise(first, result), _discernment(second), _confidence(third), *_order(result)]


def _expertise(test: Any, result: InfluenceResult) -> Finding:
    advantage = result.descriptives.set_index("statistic").loc["expert_advantage"]
    gap = ""
    if advantage.rooms:
        chips = row_estimate(advantage.to_dict(), "estimate", "+.1f", scale=100, unit="chips")
        gap = (
            " In a team's last complete round, the mean gap between its most accurate member and "
            f"the others was {chips}."
        )
    if math.isnan(test.estimate):
        return Finding(
            "Whether accuracy brought influence can't be told.",
            f"Hypothesis 1 takes three or more members, not all equally accurate, of {_LAST_ROUND}."
            + gap,
        )
    return Finding(
        _headline("more accurate members were given {} influence", test),
        f"Hypothesis 1. Ten points more accuracy was associated with {_in_chips(test)} from each "
        f"teammate in the last round, out of 100 ({_basis(test, 'member')}).{gap}",
    )


def _discernment(test: Any) -> Finding:
    if math.isnan(test.estimate):
        return Finding(
            "Whether accurate members split their chips more unevenly can't be told.",
            "Hypothesis 2 takes three or more reports from members who were not equally accurate.",
        )
    return Finding(
        _headline("more accurate members split their chips {} unevenly", test),
        "Hypothesis 2 holds that the less accurate can't tell who the experts are, and so treat "
        f"everybody alike. Ten points more accuracy was associated with {_in_chips(test)} of "
        f"distance from an even split ({_basis(test, 'report')}).",
    )


def _confidence(test: Any) -> Finding:
    if math.isnan(test.estimate):
        return Finding(
            "Whether confidence brought influence can't be told.",
            "Hypothesis 3 takes four or more members, who differ in accuracy and in confidence, "
            f"of {_LAST_ROUND}.",
        )
    return Finding(
        _headline("more confident members were given {} influence", test),
        "Hypothesis 3. At equal accuracy, keeping ten more chips for oneself was associated with "
        f"{_in_chips(test)} from each teammate in the last round ({_basis(test, 'member')}).",
    )


def _headline(claim: str, test: Any) -> str:
    return headline(claim, test.estimate, test.low, test.high)


def _in_chips(test: Any) -> str:
    return row_estimate(test._asdict(), "estimate", "+.1f", scale=_PER_TENTH, unit="chips")


def _basis(test: Any, unit: str) -> str:
    basis = f"{count(test.observations, unit)} in {count(test.rooms, 'team')}"
    return basis if math.isnan(test.p) else f"{basis}; {p_value(test.p)}"


def _order(result: InfluenceResult) -> list[Finding]:
    tests = result.granger_pooled.dropna(subset="p_adjusted")
    if tests.empty:
        return []
    found = tests[tests.p_adjusted < LEVEL].drop_duplicates(["cause", "effect"])
    paths = [
        f"{row.cause} Granger-caused {'more' if row.estimate > 0 else 'less'} {row.effect}"
        for row in _rows(found)
    ]
    detail = (
        "Granger tests ask whether one measure's past helps to predict another, beyond that one's "
        f"own past. Pooled over teams, {(tests.p_adjusted < LEVEL).sum()} of {len(tests)} tests "
        f"were significant both across members and within them, at a false discovery rate of "
        f"{LEVEL:.0%}."
    )
    for row in _rows(found):
        detail += (
            f" The slope from earlier {row.cause} to {row.effect} was "
            f"{estimate(row.estimate, row.low, row.high, '+.2f')}."
        )
    claim = listing(paths) or "no measure clearly Granger-caused another"
    return [Finding(f"From round to round, {claim}.", detail + _one_by_one(result))]


def _one_by_one(result: InfluenceResult) -> str:
    rates = result.granger_members.dropna()
    if rates.empty:
        return ""
    real, shuffled = ((rates[c] * rates.members).sum() for c in ("significant", "shuffled"))
    return (
        f" Member by member, {real / rates.members.sum():.0%} of tests had p < {LEVEL}, against "
        f"{shuffled / rates.members.sum():.0%} when the cause was taken from another team."
    )


def _rows(table: pd.DataFrame) -> list[Any]:
    return list(table.itertuples())
