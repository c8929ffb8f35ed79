from dataclasses import replace

import pandas as pd
import pytest

from swaylab_analysis.influence.reporting.findings import findings
from swaylab_analysis.influence.reporting.forecast_findings import forecast_findings
from tests.analysis.studies import analyzed, as_dataset, make_study, team


def headlines(study):
    return " ".join(finding.headline for finding in findings(analyzed(as_dataset(*study))))


def copies(matrices, correct, rooms=6):
    teams = [team(matrices, correct, f"r{room}") for room in range(rooms)]
    return [pd.concat(frames) for frames in zip(*teams, strict=True)]


@pytest.mark.parametrize(
    ("favour", "claim"),
    [
        (60, "More accurate members were given more"),
        (-30, "More accurate members were given less"),
        (0, "It is unclear whether more accurate members were given"),
    ],
)
def test_the_claim_about_accuracy_follows_the_data(favour, claim):
    assert claim in headlines(make_study([4] * 12, favour=favour))


def test_few_teams_get_no_general_claim():
    worded = headlines(make_study([4] * 2, favour=60))
    assert worded.startswith("With reports from 2 teams, there is too little data")
    assert "Whether more accurate members were given more influence can't be told." in worded


def test_a_baseline_is_credited_when_reports_barely_change():
    study = copies({round_: [[90, 10 + round_], [30, 70]] for round_ in (1, 2, 3)}, {1: [1, 0]})
    assert "One round ahead, a simple baseline forecast influence better" in headlines(study)


def test_the_model_is_credited_when_reports_follow_it():
    # With equal perceived expertise, each round closes 40% of the distance to an even split.
    kept = {1: 100, 2: 80, 3: 68}
    study = copies({r: [[k, 100 - k], [100 - k, k]] for r, k in kept.items()}, {1: [1, 1]})
    assert headlines(study).count("drp forecast influence better than every baseline") == 2


@pytest.mark.parametrize(
    ("best", "other", "verdict", "quoted"),
    [
        ((1.3, 0.9, 1.7), (1.2, 1.1, 1.3), "it is unclear", "30.0% higher (95% interval −10.0%"),
        ((1.3, 1.1, 1.5), (1.2, 0.9, 1.6), "a simple baseline", "30.0% higher (95% interval 10.0%"),
        ((0.8, 0.7, 0.9), (0.7, 0.4, 1.2), "it is unclear", "30.0% lower (95% interval −20.0%"),
    ],
)
def test_the_verdict_on_baselines_quotes_the_interval_it_rests_on(best, other, verdict, quoted):
    result = analyzed(as_dataset(*make_study([4] * 6)))
    errors = result.forecast_errors.copy()
    errors.loc[errors.model == "constant", "mse"] = 0.0
    ratios = result.model_comparisons.assign(mse_ratio=0.5, low=0.4, high=0.6)
    ratios.loc[ratios.against == "constant", ["mse_ratio", "low", "high"]] = best
    ratios.loc[ratios.against == "first", ["mse_ratio", "low", "high"]] = other
    found = forecast_findings(replace(result, forecast_errors=errors, model_comparisons=ratios))[0]
    assert verdict in found.headline
    assert quoted in found.detail


def test_rounding_noise_is_no_finding_when_everybody_splits_evenly():
    worded = headlines(copies({round_: [[1, 1, 1]] * 3 for round_ in (1, 2, 3)}, {1: [1, 1, 1]}))
    assert worded.count("did no better than the best baseline") == 2
    assert "Members gave themselves no more than an even share." in worded
    assert "Whether accuracy brought influence can't be told." in worded


def test_descriptives_equal_values_worked_out_by_hand():
    even, uneven = [34, 33, 33], [50, 30, 20]
    study = team({1: [even, even, even], 2: [even, uneven, uneven]}, {1: [1, 0, 0]})
    estimates = analyzed(as_dataset(*study)).descriptives.set_index("statistic").estimate
    assert estimates.to_dict() == pytest.approx(
        {
            "expert_advantage": 0.50 - (0.315 + 0.265) / 2,
            "self_weight": (1 + 0.34 + 0.30 + 0.20) / 6,
            "excess_self_weight": (1 + 0.34 + 0.30 + 0.20) / 6 - 1 / 3,
            "even_split": 4 / 6,
            "unchanged": 1 / 3,
        }
    )
