"""From members' predicted ratings to the group's, and each group's top items."""

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, Mask
from swaylab_analysis.registry.roles import RolesOptions
from swaylab_analysis.roles.study import Study, has_values

# How each combines the members. `one_member` is a member drawn by lot, so the mean is its
# expected rating, while its expected error is the mean of the members' errors.
STRATEGIES = {
    "average": "mean",
    "one_member": "mean",
    "least_misery": "min",
    "most_pleasure": "max",
}


def heard(study: Study, followers: Mask | None = None) -> Mask:
    """The memberships that count: with ratings and not following, or the nearest nonempty set."""
    kept = _unless_nobody(study, has_values(study.ratings)[study.member], True)
    return kept if followers is None else _unless_nobody(study, kept & ~followers, kept)


def _unless_nobody(study: Study, wanted: Mask, otherwise: Mask | bool) -> Mask:
    return np.where(np.isin(study.group, study.group[wanted]), wanted, otherwise)


def rotated(study: Study, followers: Mask, steps: int) -> Mask:
    """As many followers in each group, with the role passed on among the members who count."""
    rows = np.flatnonzero(heard(study))
    groups = study.group[rows]
    first = np.searchsorted(groups, groups)
    sizes = np.searchsorted(groups, groups, side="right") - first
    place = np.arange(len(rows)) - first
    passed = followers.copy()
    passed[rows] = followers[rows[first + (place + steps) % sizes]]
    return passed


def absolute_errors(
    study: Study, predictions: Floats, kept: Mask, held_out: pd.DataFrame
) -> Floats:
    """(ratings, strategies) for `held_out`'s group, item and rating, from the `kept` members."""
    members = study.member[kept]
    first = np.searchsorted(study.group[kept], held_out.group)
    sizes = np.searchsorted(study.group[kept], held_out.group, side="right") - first
    # A row for each rating and each member of its group.
    row = np.repeat(np.arange(len(held_out)), sizes)
    starts = sizes.cumsum() - sizes
    member = members[first[row] + np.arange(len(row)) - starts[row]]
    misses = predictions[member, held_out["item"].to_numpy()[row]] - held_out.rating.to_numpy()[row]
    errors = {
        "average": np.add.reduceat(misses, starts) / sizes,
        "one_member": np.add.reduceat(abs(misses), starts) / sizes,
        "least_misery": np.minimum.reduceat(misses, starts),
        "most_pleasure": np.maximum.reduceat(misses, starts),
    }
    return np.column_stack([np.abs(errors[name]) for name in STRATEGIES])


def top_items(study: Study, predictions: Floats, options: RolesOptions) -> pd.DataFrame:
    """Each group's best items, beside the rating that the group gave them, if any."""
    kept = heard(study)
    if options.strategy == "one_member":
        order = np.random.default_rng(options.seed).permutation(np.flatnonzero(kept))
        drawn = order[np.unique(study.group[order], return_index=True)[1]]
        kept = np.isin(np.arange(len(kept)), drawn)
    members = pd.DataFrame(predictions[study.member[kept]]).groupby(study.group[kept])
    own = study.ratings[len(study.people) :]
    scores = members.agg(STRATEGIES[options.strategy]).to_numpy() if own.size else own
    if options.new_items_only:
        scores = np.where(np.isnan(own), scores, np.nan)
    best = np.argsort(-scores, axis=1, kind="stable")[:, : options.top]
    group, rank = np.indices(best.shape).reshape(2, best.size)
    item = best.ravel()
    table = {
        "group": study.groups[group],
        "rank": rank + 1,
        "item": study.items[item],
        "predicted": scores[group, item],
        "group_rating": own[group, item],
    }
    return pd.DataFrame(table).dropna(subset="predicted", ignore_index=True)
