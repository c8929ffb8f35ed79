"""The public log of Askarisichani et al.'s study, against an independent implementation."""

import json
import os
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest

from swaylab_analysis.influence import InfluenceOptions
from swaylab_analysis.influence.reporting import team_figures
from tests.analysis.studies import run

REFERENCE = json.loads((Path(__file__).parent / "reference/trivia-teams.json").read_text())
DEFAULTS = InfluenceOptions().model_dump()


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    datasets = os.environ.get("SWAYLAB_DATASETS")
    if not datasets or not (Path(datasets) / "trivia-teams").is_dir():
        pytest.skip("SWAYLAB_DATASETS does not name a folder that holds trivia-teams")
    # Figures take a third of the time, and other tests look at them.
    with patch.object(team_figures, "MAX_TEAMS", 1):
        return run(
            Path(datasets) / "trivia-teams", tmp_path_factory.mktemp("report"), **DEFAULTS
        ).parent


@pytest.mark.parametrize("model", REFERENCE["single_round"])
def test_single_round_errors_equal_the_reference(out, model):
    errors = pd.read_csv(out / "forecast_errors.csv", index_col=["model", "horizon"])
    row = errors.loc[model, "single"]
    assert (row.forecasts, row.rooms) == (REFERENCE["forecasts"], REFERENCE["rooms"])
    assert row[["mse", "kl"]].to_dict() == pytest.approx(REFERENCE["single_round"][model], 1e-12)


def test_the_persuasiveness_regression_equals_the_reference(out):
    rows = pd.read_csv(out / "regressions.csv").query("feature_set == 3")
    found = {"members": rows.observations.iloc[0], **rows.set_index("term").estimate}
    assert found == pytest.approx(REFERENCE["persuasiveness_round_9"], rel=1e-10)


def test_fitted_models_beat_their_rivals_on_rooms_that_they_never_saw(out):
    mse = (
        pd.read_csv(out / "forecast_errors.csv").query("horizon == 'single'").set_index("model").mse
    )
    assert max(mse["linear"], mse["neural"]) < mse["constant"]
    assert mse["best"] < 0.9 * mse["drp"]


def test_tables_4_and_5_have_both_rows_and_fitting_beats_no_change_in_each(out):
    errors = pd.read_csv(out / "errors_by_inputs.csv", index_col=["features", "model"])
    for features in ("previous", "previous, expertise"):
        row = errors.loc[features, ["mse", "kl"]]
        assert (row.loc[["linear", "neural"]] < row.loc["constant"]).all(axis=None)
