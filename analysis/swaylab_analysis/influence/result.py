"""What the analysis returns."""

from dataclasses import dataclass

import pandas as pd

from swaylab_analysis.catalog.influence import InfluenceOptions
from swaylab_analysis.provenance import Provenance


@dataclass(frozen=True, eq=False)
class InfluenceResult:
    """Each table is also the CSV file of the same name. What can't be computed is NaN."""

    provenance: Provenance
    options: InfluenceOptions
    features: tuple[str, ...]
    """What these data give the convex and neural models to read."""
    forecast_errors: pd.DataFrame
    """model, horizon, mse, kl, drp_ratio, their _low and _high bounds, forecasts, rooms"""
    model_comparisons: pd.DataFrame
    """model, against, horizon, mse_ratio, low, high"""
    errors_by_round: pd.DataFrame
    """model, horizon, round, mse, kl, forecasts"""
    forecast_scores: pd.DataFrame
    """room, round, model, horizon, mse, kl"""
    fitted_parameters: pd.DataFrame
    """model, fold, parameter, value"""
    feature_importance: pd.DataFrame
    """model, feature, importance, lowest, highest"""
    ablation: pd.DataFrame
    """model, added, features, mse, low, high"""
    tau_estimates: pd.DataFrame
    """model, tau, low, high, rooms"""
    descriptives: pd.DataFrame
    """statistic, estimate, low, high, observations, rooms"""
    team_summary: pd.DataFrame
    """room, members, rounds, complete_rounds, reports, answers, correct"""
    member_measures: pd.DataFrame
    """room, round, seat, expertise, confidence, local_persuasiveness, global_persuasiveness,
    distance_from_uniform, influence_received, messages"""
    influence_shares: pd.DataFrame
    """room, round, rater, target, share"""
    left_out: pd.DataFrame
    """what, room, round, seat, reason"""
