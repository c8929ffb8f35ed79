"""The report's opening sentences, worded from the numbers and no surer than their intervals."""

from dataclasses import dataclass

import pandas as pd

from swaylab_analysis.influence.reporting.claims import headline
from swaylab_analysis.influence.reporting.forecast_findings import forecast_findings
from swaylab_analysis.influence.reporting.hypothesis_findings import hypothesis_findings
from swaylab_analysis.influence.result import InfluenceResult
from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import count, interval, number
from swaylab_analysis.resampling import MIN_ROOMS


@dataclass(frozen=True)
class _Statistic:
    estimate: float
    low: float
    high: float
    observations: int
    rooms: int

    def in_chips(self) -> str:
        bounds = interval(100 * self.low, 100 * self.high, ".1f")
        return f"{number(100 * self.estimate, '.1f')} chips{bounds}"

    def in_percent(self) -> str:
        return f"{self.estimate:.0%}{interval(self.low, self.high, '.0%')}"


def findings(result: InfluenceResult) -> list[Finding]:
    """What the data show, and what they are too thin to show."""
    teams = result.team_summary
    if not teams.reports.sum():
        return [_no_reports(teams), *_accuracy(teams)]
    statistics = {
        name: _Statistic(*values) for name, *values in result.descriptives.itertuples(index=False)
    }
    return [
        *_few_teams(int((teams.reports > 0).sum())),
        *hypothesis_findings(result),
        *forecast_findings(result),
        _self_weight(statistics["self_weight"], statistics["excess_self_weight"]),
        _habits(statistics["even_split"], statistics["unchanged"]),
        *_design(result),
    ]


def _no_reports(teams: pd.DataFrame) -> Finding:
    if teams.empty:
        return Finding(
            "There is nothing to analyse yet.",
            "The tables hold no answers or reports from a team of 2 to 10 members.",
        )
    return Finding(
        "Nothing can be said about influence yet.",
        "Nobody has given a usable report of who influenced them, so confidence, persuasiveness "
        "and the forecasts can't be computed.",
    )


def _accuracy(teams: pd.DataFrame) -> list[Finding]:
    correct = int(teams.correct.sum())
    answers = int(teams.answers.sum())
    if not answers:
        return []
    return [
        Finding(
            f"On their own, members answered {correct / answers:.0%} of questions correctly.",
            f"That is {correct:,} of {count(answers, 'private answer')}. Each member's expertise "
            "is in member_measures.csv.",
        )
    ]


def _few_teams(teams: int) -> list[Finding]:
    if teams >= MIN_ROOMS:
        return []
    return [
        Finding(
            f"With reports from {count(teams, 'team')}, there is too little data to say much.",
            f"Intervals need at least {MIN_ROOMS} teams. The numbers describe what happened here "
            "and should not be generalised.",
        )
    ]


def _design(result: InfluenceResult) -> list[Finding]:
    if not result.design_sentences:
        return []
    apart = "The tables by condition give each one's own tests, descriptives and forecast errors."
    return [
        Finding(
            "The hypotheses were tested within conditions and versions.",
            " ".join([*result.design_sentences, apart]),
        )
    ]


def _self_weight(kept: _Statistic, excess: _Statistic) -> Finding:
    claim = "members gave themselves {} than an even share"
    return Finding(
        headline(claim, excess.estimate, excess.low, excess.high),
        f"Over {count(kept.observations, 'report')}, they kept a mean of {kept.in_chips()}. "
        f"An even share of the 100 would be {100 * (kept.estimate - excess.estimate):.1f}.",
    )


def _habits(even: _Statistic, unchanged: _Statistic) -> Finding:
    detail = (
        f"Of {count(even.observations, 'report')}, {even.in_percent()} gave everybody the same, "
        "as nearly as whole chips allow. "
    )
    if unchanged.observations:
        detail += (
            f"Of {count(unchanged.observations, 'report')} that followed one by the same member, "
            f"{unchanged.in_percent()} repeated it exactly."
        )
    else:
        detail += "Nobody reported in two rounds running, so change can't be measured."
    return Finding(f"In {even.estimate:.0%} of reports, the chips were split evenly.", detail)
