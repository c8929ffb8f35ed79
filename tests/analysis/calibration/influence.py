"""Teams of four whose reports owe nothing to accuracy, to confidence or to the round before.

People differ in skill, in how much they keep and in how evenly they split. Teams play 4 to 9 rounds
and lose reports and members. A condition and an amendment move both accuracy and self-weight.
"""

from dataclasses import replace
from functools import cache, partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from swaylab_analysis.influence import InfluenceOptions, analysis, analyze
from swaylab_analysis.influence.forecasting import comparison
from swaylab_analysis.influence.forecasting.forecasts import score
from swaylab_analysis.influence.forecasting.losses import mean_squared_error
from swaylab_analysis.influence.forecasting.models import FIXED_MODELS, LEARNERS, MODELS
from swaylab_analysis.influence.forecasting.training import collect
from swaylab_analysis.influence.forecasting.validation import make_folds
from swaylab_analysis.influence.hypotheses import granger
from swaylab_analysis.influence.reporting.findings import findings
from swaylab_analysis.influence.teams import batch_teams
from swaylab_analysis.provenance import Provenance
from swaylab_analysis.strata import Strata
from tests.analysis.calibration.harness import Scenario, Study
from tests.analysis.studies import as_dataset

_MODEL = "the cognitive model drp"
_AHEAD = [
    f"{_MODEL} forecast influence better than every baseline.",
    f"a simple baseline forecast influence better than {_MODEL}.",
]
CLAIMS = {
    "accuracy brings influence": ["More accurate members were given … influence."],
    "accuracy makes reports uneven": ["More accurate members split their chips … unevenly."],
    "confidence brings influence": ["More confident members were given … influence."],
    "a Granger path": [
        f"From round to round, {cause} Granger-caused …"
        for cause in ("expertise", "confidence", "persuasiveness")
    ],
    "self-weight is not even": [
        f"Members gave themselves {amount} than an even share." for amount in ("more", "less")
    ],
    "drp or a baseline leads, one round": [f"One round ahead, {claim}" for claim in _AHEAD],
    "drp or a baseline leads, all rounds": [
        f"From the first reports onwards, {claim}" for claim in _AHEAD
    ],
    "best or drp leads": ["The fitted settling model forecast new teams … closely than drp."],
}
OTHERS = [
    "Whether … can't be told.",
    "It is unclear whether …",
    "Members gave themselves no more than an even share.",
    "From round to round, no measure clearly Granger-caused another.",
    f"…, {_MODEL} did no better than the best baseline.",
    f"…, it is unclear whether {_MODEL} forecasts better than every baseline.",
    f"…, whether {_MODEL} forecasts better than every baseline can't be told.",
    "…, no forecast could be scored.",
    "No forecast could be scored.",
    "There is nothing to analyse yet.",
    "Nothing can be said about influence yet.",
    "On their own, members answered … of questions correctly.",
    "With reports from …, there is too little data to say much.",
    "In … of reports, the chips were split evenly.",
    "The hypotheses were tested within conditions and versions.",
]

SEATS, ROUNDS, QUESTIONS = 4, 9, 5
OPTIONS = InfluenceOptions(models="fixed")
BASELINES = [name for name, model in MODELS.items() if model.family == "baseline"]


def make_teams(teams, rng):
    """Everybody keeps an even share on average, and the conditions' shifts cancel."""
    condition = (np.arange(teams) + rng.integers(2)) % 2
    version = (np.arange(teams) >= 0.7 * teams).astype(int)
    shift = ((2 * condition - 1) * (1 + version / 2))[:, None]
    skill = rng.normal(0.52 + 0.06 * shift - 0.08 * version[:, None], 0.09, (teams, SEATS))
    correct = rng.random((teams, ROUNDS, QUESTIONS, SEATS)) < skill[:, None, None]

    usual = 1 / SEATS + 0.04 * shift + 0.6 * (rng.beta(2, 6, (teams, SEATS)) - 0.25)
    kept = rng.beta(25 * usual[:, None], 25 * (1 - usual[:, None]), (teams, ROUNDS, SEATS))
    liking = rng.normal(0, 0.3, (teams, 1, 1, SEATS)) + rng.normal(0, 0.3, (teams, 1, SEATS, SEATS))
    given = np.exp(liking + rng.normal(0, 0.25, (teams, ROUNDS, SEATS, SEATS))) * (
        1 - np.eye(SEATS)
    )
    shares = given / given.sum(axis=-1, keepdims=True) * (1 - kept[..., None])
    shares += np.eye(SEATS) * kept[..., None]
    shares[rng.random(kept.shape) < rng.beta(0.6, 1.2, (teams, 1, SEATS))] = 1 / SEATS

    rounds = np.arange(ROUNDS)[:, None]
    leaves_at = np.where(rng.random((teams, 1, SEATS)) < 0.02, rng.integers(ROUNDS), ROUNDS)
    shares[(rounds >= leaves_at) | (rng.random(kept.shape) < 0.01)] = np.nan
    lengths = rng.choice([4, 6, 9, 9], teams)

    def long(values, axes, name):
        index = np.indices(values.shape).reshape(values.ndim, -1)
        frame = pd.DataFrame({**dict(zip(axes, index, strict=True)), name: values.ravel() * 1.0})
        frame = frame[frame["round"] < lengths[frame.room]]
        return frame.astype({axis: str for axis in axes if axis != "round"})

    dataset = as_dataset(
        long(shares, ["room", "round", "rater", "target"], "chips"),
        long(correct, ["room", "round", "question", "seat"], "correct"),
    )
    strata = Strata(*({str(n): str(v) for n, v in enumerate(of)} for of in (condition, version)))
    return replace(dataset, provenance=Provenance("null", strata=strata))


@cache
def population():
    """Enough teams to give each model's true error, and those errors by horizon and model."""
    [teams], _ = batch_teams(make_teams(3000, np.random.default_rng(0)))
    return teams, _mean_errors(score(teams, FIXED_MODELS, 0))


@cache
def examples():
    return collect([population()[0]])


def _mean_errors(scores):
    return pd.concat(scores).groupby(["horizon", "model"]).mse.mean()


def _tied(scores):
    """No world ties two models exactly, so drp's errors are scaled to tie the best baseline's."""
    errors = population()[1].unstack()
    factor = scores.horizon.map(errors[BASELINES].min(axis="columns") / errors.drp)
    return scores.assign(mse=scores.mse.mask(scores.model == "drp", scores.mse * factor))


def _with_scores(result, scores):
    names = list(scores.model.unique())
    return replace(
        result,
        forecast_errors=comparison.forecast_errors(scores, names),
        model_comparisons=comparison.model_comparisons(scores, names),
    )


def _best_tied(dataset):
    """Held-out errors of `best`, scaled so that on other teams each fit would tie with drp."""
    [others] = examples()
    drp = population()[1]["single", "drp"]
    learner, single = LEARNERS["best"], [comparison.Horizon.SINGLE]
    for fold in make_folds(batch_teams(dataset)[0], OPTIONS, lambda step: None):
        models = [learner.model(learner.fit(fold.training))]
        best = mean_squared_error(others.reported, models[0].forecast(others.history)).mean()
        for part in score(fold.held_out[0], models, 0, single):
            yield part.assign(mse=part.mse * drp / best)


def simulate(teams, rng):
    dataset = make_teams(teams, rng)
    # No headline reads the shuffled members or the tables by condition, which take half the time.
    with patch.object(granger, "MAX_SHUFFLES", 0), patch.object(analysis, "_apart"):
        result = analyze(dataset, OPTIONS)
    scores = result.forecast_scores
    fitted = _with_scores(result, pd.concat([scores, *_best_tied(dataset)]))
    found = findings(_with_scores(result, _tied(scores)))
    found += [finding for finding in findings(fitted) if "settling model" in finding.headline]

    truth = population()[1]["single"]
    errors = result.forecast_errors.query("horizon == 'single'").set_index("model")
    drp, constant = errors.loc["drp"], errors.loc["constant"]
    slope = result.hypotheses.iloc[0]
    kept = result.descriptives.set_index("statistic").loc["self_weight"]
    ratio = (constant.drp_ratio_low, constant.drp_ratio_high, truth.constant / truth.drp)
    intervals = {
        "slope of Hypothesis 1": (slope.low, slope.high, 0),
        "mean self-weight": (kept.low, kept.high, 1 / SEATS),
        "MSE of drp": (drp.mse_low, drp.mse_high, truth.drp),
        "ratio of two MSEs": ratio,
    }
    return Study(found, intervals)


SCENARIOS = [
    Scenario(f"{teams} teams", partial(simulate, teams), list(CLAIMS), quick, full=300)
    for teams, quick in [(5, 0), (10, 25), (30, 0)]
]
