"""From members' predicted ratings to the group's, and each group's top items."""

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, Mask
from swaylab_analysis.catalog.roles import RolesOptions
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


def absolute_errors(
    study: Study, predictions: Floats, kept: Mask, held_out: pd.DataFrame
) -> pd.DataFrame:
    """A column for each strategy, and a row for each of `held_out`'s (group, item, rating)."""
    members = pd.DataFrame({"group": study.group[kept], "member": study.member[kept]})
    rows = held_out.reset_index(names="row").merge(members)
    misses = pd.Series(predictions[rows.member, rows["item"]] - rows.rating.to_numpy())
    errors = {name: misses.groupby(rows.row).agg(how).abs() for name, how in STRATEGIES.items()}
    return pd.DataFrame(errors | {"one_member": misses.abs().groupby(rows.row).mean()})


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
