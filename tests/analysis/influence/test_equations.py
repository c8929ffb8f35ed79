"""Expected values come from an independent implementation of the paper's equations."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from swaylab_analysis.influence import dynamics, equilibrium, measures
from swaylab_analysis.influence.forecasting import losses
from swaylab_analysis.influence.forecasting.models import FIXED_MODELS

REFERENCE = json.loads((Path(__file__).parent / "reference/influence-equations.json").read_text())
NAMES = {
    "d": "D",
    "dr": "DR",
    "drp": "DRP",
    "constant": "constant",
    "reflected": "reflected",
    "sbt": "sbt_paper",
    "uniform": "uniform",
}
STEPS = {
    "D": dynamics.differentiation,
    "DR": dynamics.differentiation_reversion,
    "DRP": dynamics.differentiation_reversion_perceived,
}


@pytest.fixture(params=REFERENCE["cases"], ids=lambda case: case["name"])
def case(request):
    return {name: np.array(value) for name, value in request.param["inputs"].items()} | (
        request.param["outputs"]
    )


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, np.array(expected, dtype=float), rtol=0, atol=1e-12)


def test_measures_match_the_reference(case):
    matrix, expertise = case["M"], case["y"]
    assert_close(measures.normalized_expertise(expertise), case["normalized_expertise"])
    assert_close(measures.perceived_expertise(matrix, expertise), case["perceived_expertise"])
    assert_close(measures.confidence(matrix), case["confidence"])
    assert_close(measures.local_persuasiveness(matrix), case["persuasiveness_local"])
    assert_close(measures.influence_received(matrix), case["persuasiveness_local"])
    assert_close(measures.global_persuasiveness(matrix), case["persuasiveness_global"])
    assert_close(measures.distance_from_uniform(matrix), case["mean_reversion"])


@pytest.mark.parametrize(
    "model", [m for m in FIXED_MODELS if m.name in NAMES], ids=lambda m: m.name
)
def test_forecasts_and_their_errors_match_the_reference(case, model):
    name, matrix, expertise = NAMES[model.name], case["M"], case["y"]
    if name in STEPS and case["tau"] != dynamics.PUBLISHED_TAU:
        forecast = STEPS[name](matrix, expertise, case["tau"])
    else:
        forecast = model.forecast(SimpleNamespace(previous=matrix, expertise=expertise))
    errors = case["errors"][name]
    assert_close(forecast, case["predictions"][name])
    assert_close(losses.mean_squared_error(case["M_next"], forecast), errors["mse"])
    assert_close(losses.kl_divergence(case["M_next"], forecast), errors["kl_smoothed"])


@pytest.mark.parametrize("name", STEPS)
def test_rollouts_match_the_reference(case, name):
    matrix = case["M"]
    for expertise, expected in zip(case["y_sequence"], case["rollouts"][name], strict=True):
        matrix = STEPS[name](matrix, expertise, case["tau"])
        assert_close(matrix, expected)


def test_a_report_is_missing_with_a_blank_or_no_chips():
    shares = measures.report_shares(np.array([[30, 10, 10], [50, np.nan, 50], [0, 0, 0]]))
    assert_close(shares, [[0.6, 0.2, 0.2], [None] * 3, [None] * 3])


def test_a_missing_report_blanks_eq_13_only_for_those_it_would_have_rated():
    matrix = np.array([[0.5, 0.3, 0.2], [np.nan] * 3, [0.4, 0.1, 0.5]])
    assert_close(measures.local_persuasiveness(matrix), [None, 0.2, None])
    assert_close(measures.influence_received(matrix), [0.4, 0.2, 0.2])
    assert np.isnan(measures.global_persuasiveness(matrix)).all()


def test_a_member_whom_nobody_heeds_has_no_global_persuasiveness():
    matrix = np.array([[0.5, 0.5, 0.0], [0.5, 0.5, 0.0], [0.2, 0.2, 0.6]])
    assert_close(measures.global_persuasiveness(matrix), [0.5, 0.5, 0.0])


@pytest.mark.parametrize("name", dynamics.COGNITIVE)
def test_an_equilibrium_stays_put_whatever_tau(name):
    expertise = np.random.default_rng(0).random((20, 5))
    at_rest = equilibrium(expertise, name)
    moved = dynamics.COGNITIVE[name](at_rest, expertise, 0.9)
    np.testing.assert_allclose(moved, at_rest, atol=1e-10, equal_nan=False)


def test_drp_rests_at_an_even_split_among_equals_and_flatters_the_weakest():
    assert_close(equilibrium([0.6] * 4), np.full((4, 4), 0.25))
    shares = np.array([0.1, 0.2, 0.3, 0.4])
    kept = measures.confidence(equilibrium(shares))
    assert kept[0] > shares[0] and kept.argmax() == 3
