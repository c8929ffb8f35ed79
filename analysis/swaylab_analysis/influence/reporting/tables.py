"""The report's tables: what each is called, and which columns the page shows."""

import pandas as pd

from swaylab_analysis.influence.forecasting.comparison import FOCAL_MODEL
from swaylab_analysis.influence.forecasting.models import MODELS
from swaylab_analysis.influence.result import InfluenceResult
from swaylab_analysis.report import Column, Table

_FILES_ONLY = {
    "member_measures": (
        "Members",
        "Expertise, confidence, persuasiveness and distance from an even split, by round.",
    ),
    "influence_shares": ("Influence matrices", "Each report divided by its sum."),
    "descriptives": ("Descriptive statistics", "The other numbers in the findings."),
    "errors_by_round": ("Errors by round", "Each model's mean errors in each round."),
    "forecast_scores": ("Errors by forecast", "Each model's errors in each room and round."),
    "left_out": ("Left out", "Each room, report or row that was not used, with the reason."),
}


def report_tables(result: InfluenceResult) -> list[Table]:
    """Every table of the result, and the list of models."""
    return [
        _errors(result),
        _comparisons(result),
        _models(),
        _teams(result),
        *(Table(name, *about, getattr(result, name)) for name, about in _FILES_ONLY.items()),
    ]


def _errors(result: InfluenceResult) -> Table:
    shown = [
        Column("model", "Model"),
        Column("horizon", "Horizon"),
        Column("mse", "MSE", ".5f"),
        *_bounds(result.forecast_errors, "mse_low", "mse_high", ".5f"),
        Column("kl", "KL", ".4f"),
        Column("forecasts", "Forecasts", ",.0f"),
    ]
    return Table(
        "forecast_errors",
        "Forecast errors",
        "Mean squared error (MSE) and Kullback–Leibler divergence (KL); lower is better. The "
        "horizon is single for one round ahead, and multi from the first reports onwards.",
        result.forecast_errors,
        () if result.forecast_scores.empty else shown,
    )


def _comparisons(result: InfluenceResult) -> Table:
    shown = [
        Column("against", "Against"),
        Column("horizon", "Horizon"),
        Column("mse_ratio", "Ratio", ".3f"),
        *_bounds(result.model_comparisons, "low", "high", ".3f"),
    ]
    return Table(
        "model_comparisons",
        f"{FOCAL_MODEL} against each other model",
        f"The MSE of {FOCAL_MODEL} divided by the other model's, on the same forecasts. Below 1, "
        f"{FOCAL_MODEL} did better. An interval that includes 1 leaves it open.",
        result.model_comparisons,
        () if result.forecast_scores.empty else shown,
    )


def _bounds(frame: pd.DataFrame, low: str, high: str, number_format: str) -> list[Column]:
    if frame[low].isna().all():
        return []
    return [Column(low, "95% from", number_format), Column(high, "to", number_format)]


def _models() -> Table:
    rows = [(model.name, model.family, model.description) for model in MODELS.values()]
    return Table(
        "forecast_models",
        "Models",
        "d, dr and drp are the cognitive models; the rest are baselines. None is fitted.",
        pd.DataFrame(rows, columns=["model", "family", "description"]),
        [Column("model", "Model"), Column("description", "What it assumes")],
    )


def _teams(result: InfluenceResult) -> Table:
    counts = result.team_summary.columns.drop("room")
    return Table(
        "team_summary",
        "Teams",
        "A round is complete when every member gave a usable report.",
        result.team_summary,
        [
            Column("room", "Room"),
            *(Column(name, name.replace("_", " ").capitalize(), ",.0f") for name in counts),
        ],
    )
