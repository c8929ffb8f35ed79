"""What the comparison of the models shows."""

import math

import pandas as pd

from swaylab_analysis.influence.forecasting.comparison import EXACT, FOCAL_MODEL
from swaylab_analysis.influence.forecasting.forecasts import Horizon
from swaylab_analysis.influence.forecasting.models import LEARNERS, MODELS
from swaylab_analysis.influence.reporting.claims import ROUNDING, headline
from swaylab_analysis.influence.result import InfluenceResult
from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import count, interval, listing

_BASELINES = [model.name for model in MODELS.values() if model.family == "baseline"]
_PUBLISHED = ("linear", "softmax", "neural")
_DESCRIPTIONS = {name: model.description for name, model in MODELS.items()}
_FOCAL_IN_WORDS = "This model shifts influence towards members who are accurate and confident."


def forecast_findings(result: InfluenceResult) -> list[Finding]:
    """The paper's model at each horizon, and then the fitted models."""
    if result.forecast_scores.empty:
        return [
            Finding(
                "No forecast could be scored.",
                "Comparing the models takes a team with two rounds in which everybody reported.",
            )
        ]
    return [_forecast(result, horizon) for horizon in Horizon] + _fitted(result)


def _forecast(result: InfluenceResult, horizon: Horizon) -> Finding:
    errors = result.forecast_errors[result.forecast_errors.horizon == horizon].set_index("model")
    ratios = result.model_comparisons[result.model_comparisons.horizon == horizon]
    forecasts = int(errors.forecasts.iloc[0])
    rooms = int(errors.rooms.iloc[0])
    if not forecasts:
        return Finding(
            f"{horizon.label}, no forecast could be scored.",
            "That takes two rounds running in which everybody reported.",
        )
    ratios = ratios.set_index("against").loc[_BASELINES]
    # Rounded, so that equal models tie the same way however the seats are numbered.
    mse = errors.mse.drop(list(LEARNERS), errors="ignore").round(12)
    rival = str(mse[_BASELINES].idxmin())
    lowest = [str(name) for name in mse.index[mse == mse.min()]]
    detail = (
        f"Over {count(forecasts, 'forecast')} for {count(rooms, 'team')}, {FOCAL_MODEL} had a mean "
        f"squared error of {mse[FOCAL_MODEL]:.5f}. The best baseline was {rival} "
        f"(“{_DESCRIPTIONS[rival].rstrip('.')}”), with {mse[rival]:.5f}."
    )
    if horizon is Horizon.SINGLE:
        detail = f"{_FOCAL_IN_WORDS} {detail}"
    detail += _margin(ratios, rival)
    least_clear = str(ratios.high.fillna(0).idxmax())
    if ratios.high[rival] < 1 <= ratios.high[least_clear]:
        detail += _margin(ratios, least_clear)
    if FOCAL_MODEL not in lowest and rival not in lowest:
        detail += (
            f" The lowest error without fitting, {mse.min():.5f}, was that of {listing(lowest)}."
        )
    detail += _without_answers(result.team_summary)
    lead = mse[rival] - mse[FOCAL_MODEL]
    return Finding(f"{horizon.label}, {_verdict(ratios, rival, lead)}.", detail)


def _without_answers(teams: pd.DataFrame) -> str:
    silent = int(((teams.answers == 0) & (teams.complete_rounds > 1)).sum())
    if not silent:
        return ""
    return f" For {count(silent, 'team')} without answers, the model just drifts to an even split."


def _margin(ratios: pd.DataFrame, rival: str) -> str:
    estimate, low, high = ratios.loc[[rival], ["mse_ratio", "low", "high"]].iloc[0]
    if math.isnan(estimate) or abs(estimate - 1) < ROUNDING:
        return ""
    return f" Against {rival}, the error of {FOCAL_MODEL} was {_lower(estimate, low, high)}."


def _lower(ratio: float, low: float, high: float) -> str:
    if ratio < 1:
        return f"{1 - ratio:.1%} lower{interval(1 - high, 1 - low, '.1%')}"
    return f"{ratio - 1:.1%} higher{interval(low - 1, high - 1, '.1%')}"


def _verdict(ratios: pd.DataFrame, rival: str, lead: float) -> str:
    """Beating "every baseline" takes an interval below 1 against each, not only the best.

    Losing is judged against the `rival` alone, since each further baseline would be one more
    chance of a false alarm.
    """
    model = f"the cognitive model {FOCAL_MODEL}"
    if abs(lead) < EXACT:
        return f"{model} did no better than the best baseline"
    if ratios.high.isna().any():
        return f"whether {model} forecasts better than every baseline can't be told"
    if (ratios.high < 1).all():
        return f"{model} forecast influence better than every baseline"
    if ratios.low[rival] > 1:
        return f"a simple baseline forecast influence better than {model}"
    return f"it is unclear whether {model} forecasts better than every baseline"


def _fitted(result: InfluenceResult) -> list[Finding]:
    errors = result.forecast_errors.dropna(subset="drp_ratio")
    errors = errors[(errors.horizon == Horizon.SINGLE) & errors.model.isin(list(LEARNERS))]
    if errors.empty:
        return []
    ratios = errors.set_index("model")[["drp_ratio", "drp_ratio_low", "drp_ratio_high"]].T
    ratio, low, high = ratios["best"]
    others = [f"{name} {_lower(*ratios[name])}" for name in ratios if name in _PUBLISHED]
    claim = f"the fitted settling model forecast new teams {{}} closely than {FOCAL_MODEL}"
    return [
        Finding(
            headline(claim, 1 - ratio, 1 - high, 1 - low),
            f"It assumes: “{_DESCRIPTIONS['best']}” One round ahead, on teams that it was not "
            f"fitted to, its error was {_lower(ratio, low, high)}. The paper's fitted models had "
            f"these errors against {FOCAL_MODEL}: {'; '.join(others)}.",
        )
    ]
