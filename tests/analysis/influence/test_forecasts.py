from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swaylab_analysis.influence.forecasting.forecasts import Horizon, forecast
from swaylab_analysis.influence.forecasting.models import FIXED_MODELS
from swaylab_analysis.influence.teams import batch_teams
from tests.analysis.studies import analyzed, as_dataset, make_study, team

quick = settings(max_examples=4, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 10_000)
studies = st.builds(
    make_study,
    sizes=st.lists(st.integers(2, 10), min_size=1, max_size=2),
    rounds=st.integers(2, 5),
    seed=seeds,
    missing=st.sampled_from([0.0, 0.05]),
)
MODEL = {model.name: model for model in FIXED_MODELS}
A, B, C = [[80, 20], [40, 60]], [[60, 40], [20, 80]], [[10, 90], [90, 10]]
GAP = [[50, 50], [None, None]]


def all_forecasts(study):
    for teams in batch_teams(as_dataset(*study))[0]:
        for model in FIXED_MODELS:
            for horizon in Horizon:
                yield forecast(teams, model, horizon)


def forecasts_of(study, name, horizon):
    (teams,), _ = batch_teams(as_dataset(*study))
    return forecast(teams, MODEL[name], horizon)[0]


def scored_rounds(study, horizon):
    scores = analyzed(as_dataset(*study)).forecast_scores
    return list(scores[(scores.model == "drp") & (scores.horizon == horizon)]["round"])


def tables(result):
    values = {field.name: getattr(result, field.name) for field in fields(result)}
    return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}


@quick
@given(studies)
def test_every_forecast_is_row_stochastic(study):
    for forecasts in all_forecasts(study):
        made = forecasts[~np.isnan(forecasts).all(axis=(-2, -1))]
        assert (made >= -1e-15).all()
        np.testing.assert_allclose(made.sum(axis=-1), 1)


@quick
@given(studies, st.permutations([f"s{seat}" for seat in range(1, 11)]))
def test_renumbering_seats_changes_no_error_or_measure(study, shuffled):
    names = {f"s{seat}": name for seat, name in enumerate(shuffled, 1)}
    before = analyzed(as_dataset(*study))
    after = analyzed(as_dataset(*(frame.replace(names) for frame in study)))
    assert before.forecast_scores[["mse", "kl"]].notna().all(axis=None)
    for name in ("forecast_scores", "forecast_errors", "descriptives", "granger_members"):
        pd.testing.assert_frame_equal(tables(before)[name], tables(after)[name], atol=1e-12)
    key = ["room", "round", "seat"]
    pd.testing.assert_frame_equal(
        before.member_measures.replace(names).sort_values(key, ignore_index=True),
        after.member_measures.sort_values(key, ignore_index=True),
        atol=1e-12,
    )


@quick
@given(studies, seeds)
def test_row_order_changes_nothing(study, seed):
    before = tables(analyzed(as_dataset(*study)))
    after = tables(analyzed(as_dataset(*(f.sample(frac=1, random_state=seed) for f in study))))
    for name in before:
        pd.testing.assert_frame_equal(before[name], after[name], check_exact=True)


@quick
@given(studies, st.data())
def test_no_forecast_uses_its_own_reports_or_later_rounds(study, data):
    influence, answers = study
    now = data.draw(st.integers(2, influence["round"].max()))
    unknown = influence.assign(chips=influence.chips.where(influence["round"] < now))
    known_then = unknown[unknown["round"] <= now], answers[answers["round"] <= now]
    for full, cut in zip(all_forecasts(study), all_forecasts(known_then), strict=True):
        np.testing.assert_array_equal(full[:, :now], cut)


def test_a_seed_reproduces_results_and_moves_only_chance_and_intervals():
    dataset = as_dataset(*make_study([3] * 5, rounds=2))
    one, again, other = (analyzed(dataset, seed=seed).forecast_errors for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(one, again, check_exact=True)
    assert set(one.model[one.mse != other.mse]) == {"random"}
    assert (one.mse_low != other.mse_low).any()


def test_a_team_scores_the_same_alone_as_among_other_sizes():
    influence, answers = make_study([4, 2, 10, 4])
    alone = as_dataset(influence[influence.room == "r4"], answers[answers.room == "r4"])
    scores = [
        analyzed(dataset).forecast_scores.query("room == 'r4' and model != 'random'").mse
        for dataset in (alone, as_dataset(influence, answers))
    ]
    np.testing.assert_allclose(*scores)


@pytest.mark.parametrize(
    ("name", "expected"), [("first", A), ("constant", B), ("average", [[70, 30], [30, 70]])]
)
def test_baselines_remember_earlier_complete_matrices(name, expected):
    study = team({1: GAP, 2: A, 3: GAP, 4: B, 5: C})
    np.testing.assert_allclose(100 * forecasts_of(study, name, Horizon.SINGLE)[4], expected)
    np.testing.assert_allclose(100 * forecasts_of(study, name, Horizon.MULTI)[4], A)


def test_a_multi_round_forecast_feeds_on_itself_and_on_answers_up_to_its_round():
    study = team({1: A, 2: B, 3: C}, {1: [1, 0], 2: [1, 1], 3: [0, 1]})
    second = 0.6 * np.array(A) / 100 + 0.4 * np.array([2 / 3, 1 / 3])
    third = 0.6 * second + 0.4 * np.array([1 / 2, 1 / 2])
    np.testing.assert_allclose(forecasts_of(study, "d", Horizon.MULTI)[1:], [second, third])


@pytest.mark.parametrize("third", [{3: GAP}, {}], ids=["incomplete", "absent"])
def test_a_gap_costs_two_single_round_forecasts_and_one_multi_round(third):
    study = team({1: A, 2: B, **third, 4: C, 5: A})
    assert scored_rounds(study, "single") == [2, 5]
    assert scored_rounds(study, "multi") == [2, 4, 5]


def test_expertise_counts_only_questions_that_were_answered():
    study = team({1: A, 2: A, 3: A}, {1: [1, None], 2: [None, 0], 3: [0, 1]})
    expertise = analyzed(as_dataset(*study)).member_measures.expertise
    np.testing.assert_array_equal(expertise, [1, np.nan, 1, 0, 0.5, 0.5])
