"""Predict each fold of the groups' ratings from a fit, and roles, that never saw it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.catalog.roles import RolesOptions
from swaylab_analysis.resampling import ratio_of_sums
from swaylab_analysis.roles.factorisation import Factorisation
from swaylab_analysis.roles.labels import FOLLOWER, METHODS, measure
from swaylab_analysis.roles.strategies import STRATEGIES, absolute_errors, heard
from swaylab_analysis.roles.study import Study

MEMBERS = ["all", "similarity", "conflicts"]
BASELINES = ["item_mean", "group_factors"]
_PREDICTORS = [f"{strategy}_{members}" for strategy in STRATEGIES for members in MEMBERS]

Fit = Callable[[Floats, str], Factorisation]


@dataclass(frozen=True, eq=False)
class Validation:
    errors: pd.DataFrame
    """group, item, rating, fold, and the absolute error of each predictor"""
    fold_roles: pd.DataFrame
    """fold, group, participant, and the role by each method while that fold was held out"""


def cross_validate(study: Study, options: RolesOptions, fit: Fit) -> Validation:
    """People's own ratings are always in training. `fit` also takes a name for progress."""
    ratings = _folds(study, options)
    errors = pd.DataFrame(np.nan, ratings.index, [*_PREDICTORS, *BASELINES])
    roles = [study.memberships().head(0).assign(fold=0, **dict.fromkeys(METHODS, ""))]
    for fold in range(1, min(options.folds, len(ratings)) + 1):
        held_out = ratings[ratings.fold == fold]
        group, item = held_out.group.to_numpy(), held_out["item"].to_numpy()
        training = study.ratings.copy()
        training[group, item] = np.nan
        model = fit(training, f"Fold {fold} of {options.folds}")
        measures, predictions = measure(study, training, model), model.mean_predictions()
        labels = {method: measures.roles(method) for method in METHODS}
        roles.append(study.memberships().assign(fold=fold, **labels))
        for members in MEMBERS:
            kept = heard(study, None if members == "all" else labels[members] == FOLLOWER)
            found = absolute_errors(study, predictions, kept, held_out).add_suffix(f"_{members}")
            errors.loc[found.index, found.columns] = found
        means = divide(np.nansum(training, axis=0), np.isfinite(training).sum(axis=0), model.mean)
        guesses = np.array([means[item], predictions[group, item]])
        errors.loc[held_out.index, BASELINES] = abs(guesses - held_out.rating.to_numpy()).T
    named = ratings.assign(
        group=study.groups[ratings.group - len(study.people)], item=study.items[ratings["item"]]
    )
    return Validation(named.join(errors), pd.concat(roles, ignore_index=True))


def _folds(study: Study, options: RolesOptions) -> pd.DataFrame:
    """Each group's ratings are dealt round the folds, by lot and whatever their values."""
    group, item = np.nonzero(np.isfinite(study.ratings[len(study.people) :]))
    group = group + len(study.people)
    order = np.lexsort((np.random.default_rng(options.seed).random(len(group)), group))
    fold = order.argsort() % options.folds + 1
    rating = study.ratings[group, item]
    return pd.DataFrame({"group": group, "item": item, "rating": rating, "fold": fold})


def strategy_errors(errors: pd.DataFrame, seed: int) -> pd.DataFrame:
    """MAE, and its paired differences from hearing all members and from the item's mean."""
    table = pd.MultiIndex.from_product([list(STRATEGIES), MEMBERS], names=["strategy", "members"])
    own = errors[_PREDICTORS]
    everybody = errors[[f"{strategy}_all" for strategy, _ in table]].to_numpy()
    parts = {
        "mae": own,
        "change": own - everybody,
        "versus_item_mean": own.sub(errors.item_mean, axis="index"),
    }
    means = [_mean(values, errors.group, name, seed) for name, values in parts.items()]
    return pd.concat([table.to_frame(index=False), *means], axis=1)


def baseline_errors(errors: pd.DataFrame, seed: int) -> pd.DataFrame:
    """MAE of the predictors that ignore the members."""
    means = _mean(errors[BASELINES], errors.group, "mae", seed)
    return pd.concat([pd.DataFrame({"baseline": BASELINES}), means], axis=1)


def _mean(values: pd.DataFrame, group: "pd.Series[str]", name: str, seed: int) -> pd.DataFrame:
    groups = values.groupby(group)
    mean = ratio_of_sums(groups.sum().to_numpy(float), groups.count().to_numpy(float))
    return pd.DataFrame({name: mean.estimate, f"{name}_low": mean.low, f"{name}_high": mean.high})
