"""Predict each fold of the groups' ratings from a fit, and roles, that never saw it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, Mask, divide
from swaylab_analysis.registry.roles import RolesOptions
from swaylab_analysis.resampling import LEVEL, Jackknife, holm, ratio_of_sums
from swaylab_analysis.roles.factorisation import Factorisation
from swaylab_analysis.roles.labels import FOLLOWER, METHODS, measure
from swaylab_analysis.roles.strategies import STRATEGIES, absolute_errors, heard, rotated
from swaylab_analysis.roles.study import Study

MEMBERS = ["all", "similarity", "conflicts"]
BASELINES = ["item_mean", "group_factors"]
_PREDICTORS = [f"{strategy}_{members}" for strategy in STRATEGIES for members in MEMBERS]
_CONTROLS = [f"{strategy}_{method}_by_lot" for strategy in STRATEGIES for method in MEMBERS[1:]]
ROTATIONS = 12
"""Gives each member of a group of two, three or four the same number of turns."""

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
    errors = pd.DataFrame(np.nan, ratings.index, [*_PREDICTORS, *BASELINES, *_CONTROLS])
    roles = [study.memberships().head(0).assign(fold=0, **dict.fromkeys(METHODS, ""))]
    for fold in range(1, min(options.folds, len(ratings)) + 1):
        held_out = ratings[ratings.fold == fold]
        group = held_out.group.to_numpy()
        item = held_out["item"].to_numpy()
        training = study.ratings.copy()
        training[group, item] = np.nan
        model = fit(training, f"Fold {fold} of {options.folds}")
        measures = measure(study, training, model, options)
        predictions = model.mean_predictions()
        labels = {method: measures.roles(method) for method in METHODS}
        roles.append(study.memberships().assign(fold=fold, **labels))
        errors.loc[held_out.index, _columns("all")] = absolute_errors(
            study, predictions, heard(study), held_out
        )
        for method in MEMBERS[1:]:
            found = _without_followers(study, predictions, labels[method] == FOLLOWER, held_out)
            errors.loc[held_out.index, _columns(method)] = found[0]
            errors.loc[held_out.index, _columns(f"{method}_by_lot")] = found.mean(axis=0)
        means = divide(np.nansum(training, axis=0), np.isfinite(training).sum(axis=0), model.mean)
        guesses = np.array([means[item], predictions[group, item]])
        errors.loc[held_out.index, BASELINES] = abs(guesses - held_out.rating.to_numpy()).T
    named = ratings.assign(
        group=study.groups[ratings.group - len(study.people)], item=study.items[ratings["item"]]
    )
    return Validation(named.join(errors), pd.concat(roles, ignore_index=True))


def _columns(members: str) -> list[str]:
    return [f"{strategy}_{members}" for strategy in STRATEGIES]


def _without_followers(
    study: Study, predictions: Floats, followers: Mask, held_out: pd.DataFrame
) -> Floats:
    """(rotations, ratings, strategies): first with the real followers, then with others in turn.

    Leaving out anybody at all pulls the lowest and the highest rating towards the middle. The mean
    over the rotations is that effect alone.
    """
    kept = (heard(study, rotated(study, followers, steps)) for steps in range(ROTATIONS))
    return np.array([absolute_errors(study, predictions, members, held_out) for members in kept])


def _folds(study: Study, options: RolesOptions) -> pd.DataFrame:
    """Each group's ratings are dealt round the folds, by lot and whatever their values."""
    group, item = np.nonzero(np.isfinite(study.ratings[len(study.people) :]))
    group = group + len(study.people)
    order = np.lexsort((np.random.default_rng(options.seed).random(len(group)), group))
    fold = order.argsort() % options.folds + 1
    rating = study.ratings[group, item]
    return pd.DataFrame({"group": group, "item": item, "rating": rating, "fold": fold})


def strategy_errors(errors: pd.DataFrame) -> pd.DataFrame:
    """MAE, and its paired differences from all members, from members by lot and from item means.

    Leaving out followers has an effect only if the first two differences agree, so its p-value is
    the larger of theirs.
    """
    table = pd.MultiIndex.from_product([list(STRATEGIES), MEMBERS], names=["strategy", "members"])
    own = errors[_PREDICTORS]
    everybody = errors[[f"{strategy}_all" for strategy, _ in table]].to_numpy()
    by_lot = errors[[name if name.endswith("_all") else f"{name}_by_lot" for name in _PREDICTORS]]
    means = {
        "mae": _mean(own, errors.group, at_least=0),
        "change": _mean(own - everybody, errors.group),
        "versus_item_mean": _mean(own.sub(errors.item_mean, axis="index"), errors.group),
        "versus_lot": _mean(own - by_lot.to_numpy(), errors.group),
    }
    change = means["change"]
    versus_lot = means["versus_lot"]
    p_values = np.maximum(change.p(), versus_lot.p())
    p_values[np.isfinite(p_values) & (change.estimate * versus_lot.estimate <= 0)] = 1
    parts = [_with_bounds(mean, name) for name, mean in means.items()]
    return pd.concat([table.to_frame(index=False), *parts], axis=1).assign(p_holm=holm(p_values))


def baseline_errors(errors: pd.DataFrame) -> pd.DataFrame:
    """MAE of the predictors that ignore the members."""
    means = _with_bounds(_mean(errors[BASELINES], errors.group, at_least=0), "mae")
    return pd.concat([pd.DataFrame({"baseline": BASELINES}), means], axis=1)


def best_strategy(errors: pd.DataFrame) -> str | None:
    """The strategy that, with all members, clearly beats each of the others."""
    candidates = errors[_columns("all")]
    for strategy, column in zip(STRATEGIES, candidates.columns, strict=True):
        excess = _mean(candidates.drop(columns=column).sub(errors[column], axis=0), errors.group)
        if ((excess.estimate > 0) & (excess.p() < LEVEL)).all():
            return strategy
    return None


def _mean(values: pd.DataFrame, group: "pd.Series[str]", at_least: float = -np.inf) -> Jackknife:
    groups = values.groupby(group)
    totals = groups.sum().to_numpy(float)
    return ratio_of_sums(totals, groups.count().to_numpy(float), within=(at_least, np.inf))


def _with_bounds(mean: Jackknife, name: str) -> pd.DataFrame:
    return pd.DataFrame({name: mean.estimate, f"{name}_low": mean.low, f"{name}_high": mean.high})
