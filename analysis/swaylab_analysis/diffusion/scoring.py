"""How well the chosen models forecast held-out data, one step ahead."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from swaylab.analyses import Progress
from swaylab_analysis.arrays import Floats, Integers, divide
from swaylab_analysis.diffusion.histories import NOT_AT_RISK
from swaylab_analysis.diffusion.models import SOURCE_RECENCY, Mixture, log_chances, posterior
from swaylab_analysis.diffusion.selection import Candidate, Fold, Split
from swaylab_analysis.resampling import ratio_of_sums

SCORE = "log_likelihood_per_adoption"
MOST_EXPOSURES = 10
_EXPOSURE_LEVELS = MOST_EXPOSURES + 1
_MOST_UNITS = 100
_SUMS = ["opportunities", "predicted", "observed", "hits"]


def forecasts(split: Split, chosen: Mapping[str, Candidate], progress: Progress) -> pd.DataFrame:
    """Held-out steps, summed by model, exposures and the forecast's band of log-odds.

    `hits` is how many of the true adoptions a draw from each forecast would be expected to get.
    """
    parts = []
    for name, candidate in chosen.items():
        for fold, mixture in zip(split.folds, candidate.mixtures, strict=True):
            progress(f"Checking the forecasts of {name}")
            steps = pd.DataFrame(np.vstack(list(_steps(fold, mixture))))
            parts.append(steps.groupby([0, 1]).sum().reset_index().assign(model=name))
    table = pd.concat(parts).set_axis(["exposures", "band", *_SUMS, "model"], axis="columns")
    return table.astype(dict.fromkeys(["exposures", "band", "opportunities", "observed"], int))


def calibration(steps: pd.DataFrame, by: str) -> pd.DataFrame:
    """Forecast and observed rates for each "band" or number of "exposures"."""
    table: pd.DataFrame = (
        steps.groupby(["model", by])[_SUMS[:3]].sum().loc[steps.model.unique()].reset_index()
    )
    table["predicted_rate"] = table.predicted / table.opportunities
    table["observed_rate"] = table.observed / table.opportunities
    return table


def model_comparison(
    split: Split, chosen: Mapping[str, Candidate], steps: pd.DataFrame
) -> pd.DataFrame:
    """A row for each chosen model. Precision and recall are those expected of Bernoulli draws."""
    names = list(chosen)
    table = _describe(list(chosen.values()), split).assign(model=names)
    scores = [candidate.scores for candidate in chosen.values()]
    # The log of a chance is never above 0.
    table[["low", "high"]] = _per_adoption(scores, split, at_most=0)[:, 1:]
    sums = steps.groupby("model")[_SUMS].sum().loc[names]
    bands = calibration(steps, "band")
    error = (bands.predicted - bands.observed).abs().groupby(bands.model).sum().loc[names]
    return table.assign(
        precision=divide(sums.hits, sums.predicted),
        recall=divide(sums.hits, sums.observed),
        calibration_error=divide(error, sums.observed),
        predicted=sums.predicted.to_numpy(),
        observed=sums.observed.to_numpy(),
    )


def model_differences(split: Split, chosen: Mapping[str, Candidate]) -> pd.DataFrame:
    """Each model's score minus each other's, on the same resamples."""
    pairs = list(combinations(chosen, 2))
    gains = [chosen[model].scores - chosen[against].scores for against, model in pairs]
    table = pd.DataFrame(pairs, columns=["against", "model"])[["model", "against"]]
    table[["difference", "low", "high"]] = _per_adoption(gains, split)
    return table


def model_selection(
    split: Split, chosen: Mapping[str, Candidate], tried: Sequence[Candidate]
) -> pd.DataFrame:
    """Every candidate's held-out score."""
    return _describe(tried, split).assign(chosen=[c in chosen.values() for c in tried])


def _describe(candidates: Sequence[Candidate], split: Split) -> pd.DataFrame:
    rows = [
        (
            c.model.name,
            c.scores.sum() / split.adoptions.sum(),
            c.classes,
            c.model.sigma if c.model.name == "aem" else np.nan,
            c.model.name == SOURCE_RECENCY and c.model.uses_following,
        )
        for c in candidates
    ]
    return pd.DataFrame(rows, columns=["model", SCORE, "classes", "sigma", "uses_following"])


def _per_adoption(scores: Sequence[Floats], split: Split, at_most: float = np.inf) -> Floats:
    """Rows of an estimate and its bounds."""
    units = pd.DataFrame(np.column_stack([split.adoptions, *scores]))
    # Sums of independent units are independent too, and few of them lack an adoption.
    sums = units.groupby(units.index % _MOST_UNITS).sum().to_numpy()
    ratio = ratio_of_sums(sums[:, 1:], sums[:, :1], within=(-np.inf, at_most))
    return np.column_stack([ratio.estimate, ratio.low, ratio.high])


def _steps(fold: Fold, mixture: Mixture) -> Iterator[Floats]:
    """Each forecast mixes the classes by what is known of the person before that step."""
    histories = fold.training.histories
    cells, cell = histories.cells
    logits = mixture.logits(cells)
    belief = fold.training.log_memberships(mixture)[fold.profiles]
    paths = fold.paths
    repeats: Integers = fold.by_unit.sum(axis=0)
    if len(mixture.shares) == 1:
        # With one class, all who share a path share its forecasts.
        paths, which = np.unique(paths, return_inverse=True)
        repeats = np.bincount(which, repeats)
        belief = np.zeros((len(paths), 1))
    exposures = np.minimum(cells.exposures, MOST_EXPOSURES)
    chances = expit(logits)
    evidence = log_chances(logits)
    for step in range(cell.shape[1]):
        live = np.flatnonzero(histories.outcomes[paths, step] != NOT_AT_RISK)
        here = cell[paths[live], step]
        adopted = histories.outcomes[paths[live], step]
        chance = np.vecdot(posterior(belief[live])[0], chances[here]).clip(1e-12, 1 - 1e-12)
        belief[live] += evidence[here + adopted * len(logits)]
        band = np.floor(logit(chance)).astype(np.int64)
        group, keys = pd.factorize(band * _EXPOSURE_LEVELS + exposures[here])
        terms = (1, chance, adopted, chance * adopted)
        sums = [np.bincount(group, repeats[live] * term) for term in terms]
        yield np.column_stack([keys % _EXPOSURE_LEVELS, keys // _EXPOSURE_LEVELS, *sums])
