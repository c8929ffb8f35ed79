"""The report's opening sentences, worded from the numbers and no surer than their intervals."""

import math
from dataclasses import dataclass

import pandas as pd

from swaylab_analysis.influence.forecasting.comparison import EXACT, FOCAL_MODEL
from swaylab_analysis.influence.forecasting.forecasts import Horizon
from swaylab_analysis.influence.forecasting.models import MODELS
from swaylab_analysis.influence.result import InfluenceResult
from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import count, interval, listing, number
from swaylab_analysis.resampling import MIN_ROOMS

ROUNDING = 1e-9
CHIP = 0.01
_BASELINES = [model.name for model in MODELS.values() if model.family == "baseline"]
_DESCRIPTIONS = {model.name: model.description for model in MODELS.values()}
_FOCAL_IN_WORDS = "This model shifts influence towards members who are accurate and confident."


@dataclass(frozen=True)
class _Statistic:
    estimate: float
    low: float
    high: float
    observations: int
    rooms: int

    def in_chips(self, number_format: str = ".1f") -> str:
        bounds = interval(100 * self.low, 100 * self.high, number_format)
        return f"{number(100 * self.estimate, number_format)} chips{bounds}"

    def in_percent(self) -> str:
        return f"{self.estimate:.0%}{interval(self.low, self.high, '.0%')}"

    def headline(self, claim: str) -> str:
        """`claim` has a place for "more" or "less"."""
        if abs(self.estimate) < ROUNDING:
            return _sentence(claim.format("no more"))
        direction = "more" if self.estimate > 0 else "less"
        worded = claim.format(direction if abs(self.estimate) >= CHIP else f"slightly {direction}")
        if math.isnan(self.low):
            return _sentence(f"in {_these_teams(self.rooms)}, {worded}")
        if self.low > ROUNDING or self.high < -ROUNDING:
            return _sentence(worded)
        return _sentence(f"it is unclear whether {claim.format('more')}")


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
        _experts(statistics["expert_advantage"]),
        *_forecasts(result),
        _self_weight(statistics["self_weight"], statistics["excess_self_weight"]),
        _habits(statistics["even_split"], statistics["unchanged"]),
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
    correct, answers = int(teams.correct.sum()), int(teams.answers.sum())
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
            f"With reports from {count(teams, 'team')}, any pattern below may be chance.",
            f"Intervals need at least {MIN_ROOMS} teams. The numbers describe what happened here "
            "and should not be generalised.",
        )
    ]


def _experts(advantage: _Statistic) -> Finding:
    if not advantage.rooms:
        return Finding(
            "Whether accuracy brought influence can't be told.",
            "That takes a team in which everybody has answered, not all equally well, and "
            "everybody has reported in the same round.",
        )
    return Finding(
        advantage.headline("the most accurate member tended to get {} influence than others"),
        "In a team's last complete round, the mean gap between its most accurate member and the "
        f"others was {advantage.in_chips('+.1f')}, out of 100. This rests on "
        f"{count(advantage.rooms, 'team')} whose members differed in accuracy.",
    )


def _self_weight(kept: _Statistic, excess: _Statistic) -> Finding:
    return Finding(
        excess.headline("members gave themselves {} than an even share"),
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


def _forecasts(result: InfluenceResult) -> list[Finding]:
    if result.forecast_scores.empty:
        return [
            Finding(
                "No forecast could be scored.",
                "Comparing the models takes a team with two rounds in which everybody reported.",
            )
        ]
    return [_forecast(result, horizon) for horizon in Horizon]


def _forecast(result: InfluenceResult, horizon: Horizon) -> Finding:
    errors = result.forecast_errors[result.forecast_errors.horizon == horizon].set_index("model")
    ratios = result.model_comparisons[result.model_comparisons.horizon == horizon]
    forecasts, rooms = int(errors.forecasts.iloc[0]), int(errors.rooms.iloc[0])
    if not forecasts:
        return Finding(
            f"{horizon.label}, no forecast could be scored.",
            "That takes two rounds running in which everybody reported.",
        )
    ratios = ratios.set_index("against").loc[_BASELINES]
    # Rounded, so that equal models tie the same way however the seats are numbered.
    mse = errors.mse.round(12)
    rival = str(mse[_BASELINES].idxmin())
    lowest = [str(name) for name in mse.index[mse == mse.min()]]
    detail = (
        f"Over {count(forecasts, 'forecast')} for {count(rooms, 'team')}, {FOCAL_MODEL} had a mean "
        f"squared error of {mse[FOCAL_MODEL]:.5f}. The best baseline was {rival} "
        f"(“{_DESCRIPTIONS[rival].rstrip('.')}”), with {mse[rival]:.5f}."
    )
    if horizon is Horizon.SINGLE:
        detail = f"{_FOCAL_IN_WORDS} {detail}"
    detail += _margin(ratios.loc[[rival]], rival)
    if FOCAL_MODEL not in lowest and rival not in lowest:
        detail += f" The lowest error, {mse.min():.5f}, was that of {listing(lowest)}."
    detail += _without_answers(result.team_summary)
    lead = mse[rival] - mse[FOCAL_MODEL]
    return Finding(f"{horizon.label}, {_verdict(ratios, lead, rooms)}.", detail)


def _without_answers(teams: pd.DataFrame) -> str:
    silent = int(((teams.answers == 0) & (teams.complete_rounds > 1)).sum())
    if not silent:
        return ""
    return f" For {count(silent, 'team')} without answers, the model just drifts to an even split."


def _margin(ratio: pd.DataFrame, rival: str) -> str:
    estimate, low, high = ratio[["mse_ratio", "low", "high"]].iloc[0]
    if math.isnan(estimate) or abs(estimate - 1) < ROUNDING:
        return ""
    if estimate < 1:
        worded = f"{1 - estimate:.1%} lower{interval(1 - high, 1 - low, '.1%')}"
    else:
        worded = f"{estimate - 1:.1%} higher{interval(low - 1, high - 1, '.1%')}"
    return f" Against {rival}, the error of {FOCAL_MODEL} was {worded}."


def _verdict(ratios: pd.DataFrame, lead: float, rooms: int) -> str:
    """Beating "every baseline" takes an interval below 1 against each, not only the best."""
    model = f"the cognitive model {FOCAL_MODEL}"
    if abs(lead) < EXACT:
        return f"{model} did no better than the best baseline"
    if ratios.high.isna().any():
        outcome = "better than every baseline" if lead > 0 else "worse than the best baseline"
        return f"{model} did {outcome} in {_these_teams(rooms)}"
    if (ratios.high < 1).all():
        return f"{model} forecast influence better than every baseline"
    if (ratios.low > 1).any():
        return f"a simple baseline forecast influence better than {model}"
    return f"it is unclear whether {model} forecasts better than every baseline"


def _these_teams(teams: int) -> str:
    return "this team" if teams == 1 else f"these {teams:,} teams"


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
