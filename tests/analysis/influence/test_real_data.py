"""The public log of Askarisichani et al.'s study, against an independent implementation."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.analysis.studies import run

REFERENCE = json.loads((Path(__file__).parent / "reference/trivia-teams.json").read_text())


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    datasets = os.environ.get("SWAYLAB_DATASETS")
    if not datasets or not (Path(datasets) / "trivia-teams").is_dir():
        pytest.skip("SWAYLAB_DATASETS does not name a folder that holds trivia-teams")
    return run(Path(datasets) / "trivia-teams", tmp_path_factory.mktemp("report")).parent


@pytest.mark.parametrize("model", REFERENCE["single_round"])
def test_single_round_errors_equal_the_reference(out, model):
    errors = pd.read_csv(out / "forecast_errors.csv", index_col=["model", "horizon"])
    row = errors.loc[model, "single"]
    assert (row.forecasts, row.rooms) == (REFERENCE["forecasts"], REFERENCE["rooms"])
    assert row[["mse", "kl"]].to_dict() == pytest.approx(REFERENCE["single_round"][model], 1e-12)


def test_last_round_measures_give_the_reference_regression(out):
    last = pd.read_csv(out / "member_measures.csv").query("round == 9")
    last = last.groupby("room").filter(lambda team: team.confidence.notna().all())
    design = np.column_stack([np.ones(len(last)), last.expertise, last.confidence])
    fitted = np.linalg.lstsq(design, last.local_persuasiveness)[0]
    assert [len(last), *fitted] == pytest.approx(list(REFERENCE["persuasiveness_round_9"].values()))
