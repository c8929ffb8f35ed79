"""Score fitted models on rooms that they never saw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from swaylab.analyses import Progress
from swaylab_analysis.arrays import Integers
from swaylab_analysis.influence.forecasting.features import available_features
from swaylab_analysis.influence.forecasting.forecasts import Horizon, score
from swaylab_analysis.influence.forecasting.models import LEARNERS
from swaylab_analysis.influence.forecasting.training import MIN_TRAINING_ROOMS, Training, collect
from swaylab_analysis.influence.teams import Teams
from swaylab_analysis.registry.influence import InfluenceOptions

# The paper's Table 6 adds these in turn. The previous matrix, which it lacks, comes last.
ABLATION = (
    ("expertise",),
    ("first",),
    ("response",),
    ("sentiment", "emotion"),
    ("embedding",),
    ("mean",),
    ("previous",),
)
# The rows of the paper's Tables 4 and 5, each with the fixed models that read no more than it.
_WITHOUT_EXPERTISE = ("random", "first", "sbt", "uniform", "average", "constant")
INPUT_SETS = {
    ("previous",): _WITHOUT_EXPERTISE,
    ("previous", "expertise"): (*_WITHOUT_EXPERTISE, "reflected", "drp"),
}


@dataclass(frozen=True, eq=False)
class Fold:
    """Rooms to forecast, and the others to learn from."""

    held_out: Sequence[Teams]
    training: Training


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What cross-validation found. With too few rooms, it is empty."""

    scores: Sequence[pd.DataFrame]
    ablation_scores: Sequence[pd.DataFrame]
    """Single-round scores, with the features that were `added` and all `features` so far."""
    input_scores: Sequence[pd.DataFrame]
    """Single-round scores of the paper's fitted models on each of `INPUT_SETS`, as `features`."""
    parameters: pd.DataFrame


def cross_validate(
    batches: Sequence[Teams], options: InfluenceOptions, progress: Progress
) -> HeldOut:
    """Fit every learner in every fold, and score it on the rooms that the fold holds out."""
    scores: list[pd.DataFrame] = []
    ablation: list[pd.DataFrame] = []
    inputs: list[pd.DataFrame] = []
    parameters = []
    folds = make_folds(batches, options, progress) if options.models == "all" else ()
    for number, fold in enumerate(folds, 1):
        for name, learner in LEARNERS.items():
            fold.training.progress(f"Fitting {name}")
            fit = learner.fit(fold.training)
            parameters += [(name, number, *item) for item in fit.parameters.items()]
            models = [learner.model(fit)]
            parts = [part for teams in fold.held_out for part in score(teams, models, options.seed)]
            scores += parts
            if name == "linear" or (name == "neural" and options.neural_ablation):
                ablation += _ablate(name, fold, parts)
            if name in ("linear", "neural"):
                inputs += [_score_on(name, fold, features) for features in INPUT_SETS]
    columns = ["model", "fold", "parameter", "value"]
    table = pd.DataFrame(parameters, columns=columns).astype({"value": float})
    return HeldOut(scores, ablation, inputs, table)


def fixed_input_scores(scores: pd.DataFrame) -> list[pd.DataFrame]:
    """The fixed models' part of Tables 4 and 5, in the form of `HeldOut.input_scores`."""
    single = scores[scores.horizon == Horizon.SINGLE]
    return [
        single[single.model == name].assign(features=", ".join(features))
        for features, names in INPUT_SETS.items()
        for name in names
    ]


def make_folds(
    batches: Sequence[Teams], options: InfluenceOptions, progress: Progress
) -> Iterator[Fold]:
    """One fold at a time, to spare memory. None if one would have too little to learn from."""
    batches = [teams.take(teams.complete.sum(axis=1) > 1) for teams in batches]
    teaches = np.concatenate([teams.transitions.any(axis=1) for teams in batches])
    dealt = _deal(teaches.astype(np.int64), options)
    folds = np.unique(dealt)
    if any(teaches[dealt != fold].sum() < MIN_TRAINING_ROOMS for fold in folds):
        return
    starts = np.cumsum([len(teams.rooms) for teams in batches])[:-1]
    numbered = list(zip(batches, np.split(dealt, starts), strict=True))
    for fold in folds:
        examples = collect([teams.take(numbers != fold) for teams, numbers in numbered])
        held_out = [teams.take(numbers == fold) for teams, numbers in numbered if fold in numbers]
        tell = _prefixed(f"Fold {fold + 1} of {len(folds)}", progress)
        yield Fold(held_out, Training(examples, available_features(batches[0]), options, tell))


def _deal(teaches: Integers, options: InfluenceOptions) -> Integers:
    """Each room's fold, at random. Rooms that a model can learn from are spread evenly."""
    shuffled = np.random.default_rng(options.seed).permutation(len(teaches))
    return np.argsort(np.lexsort((shuffled, -teaches))) % options.folds


def _prefixed(prefix: str, progress: Progress) -> Progress:
    return lambda step: progress(f"{prefix}: {step}")


def _ablate(name: str, fold: Fold, full: Sequence[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Single-round scores as features are added. `full` has those with every feature."""
    features: list[str] = []
    for step in ABLATION:
        added = [feature for feature in step if feature in fold.training.features]
        if not added:
            continue
        features = [*features, *added]
        if len(features) < len(fold.training.features):
            scores = _score_on(name, fold, features)
        else:
            scores = pd.concat(part[part.horizon == Horizon.SINGLE] for part in full)
        yield scores.assign(added=", ".join(added), features=", ".join(features))


def _score_on(name: str, fold: Fold, features: Sequence[str]) -> pd.DataFrame:
    """A learner's single-round scores when it reads only these features."""
    learner = LEARNERS[name]
    training = replace(fold.training, features=features)
    training.progress(f"Fitting {name} on {', '.join(features)}")
    models = [learner.model(learner.fit(training))]
    scores = pd.concat(
        part
        for teams in fold.held_out
        for part in score(teams, models, training.options.seed, [Horizon.SINGLE])
    )
    return scores.assign(features=", ".join(features))
