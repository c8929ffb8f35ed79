"""Who dominates and who follows, by similarity to the group and by conflicts with it."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from swaylab_analysis.arrays import Floats, Integers, Mask, divide
from swaylab_analysis.registry.roles import RolesOptions
from swaylab_analysis.roles.conflicts import count_conflicts
from swaylab_analysis.roles.factorisation import Factorisation
from swaylab_analysis.roles.study import Study, has_values, unit

METHODS = {
    "raw_similarity": "similarity of ratings",
    "similarity": "similarity of latent vectors",
    "conflicts": "conflicts",
}
DOMINATOR = "dominator"
NEITHER = "neither"
FOLLOWER = "follower"

Labels = NDArray[np.str_]


@dataclass(frozen=True, eq=False)
class Measures:
    """For each method, (seeds, judged memberships). Raw similarity has one row."""

    judged: Mask
    """The memberships in which the person and a group of two or more have both rated."""
    values: dict[str, Floats]
    strata: Integers
    """Of the judged memberships."""
    options: RolesOptions

    def label(self, method: str, values: Floats) -> Labels:
        """The judged memberships' roles, each from the ranks in its condition and version."""
        roles = np.full(len(values), "", dtype="U9")
        for stratum in np.unique(self.strata):
            alike = self.strata == stratum
            roles[alike] = label(method, values[alike], self.options)
        return roles

    def roles(self, method: str) -> Labels:
        """For every membership, from the mean over the seeds; blank if it can't be judged."""
        roles = np.full(len(self.judged), "", dtype="U9")
        roles[self.judged] = self.label(method, self.values[method].mean(axis=0))
        return roles

    def spread(self, values: Floats) -> Floats:
        """From the judged memberships to all."""
        everybody = np.full(len(self.judged), np.nan)
        everybody[self.judged] = values
        return everybody


def measure(study: Study, ratings: Floats, fit: Factorisation, options: RolesOptions) -> Measures:
    """Reads `ratings`, which `fit` was made from, and never the study's own."""
    rated = has_values(ratings)
    judged = rated[study.member] & rated[study.group] & (np.bincount(study.group)[study.group] > 1)
    member = study.member[judged]
    group = study.group[judged]

    def cosines(vectors: Floats) -> Floats:
        return np.asarray(np.vecdot(unit(vectors[member]), unit(vectors[group])))

    def conflicts(seed: int) -> Floats:
        liked = np.where(np.isnan(ratings), fit.predictions(seed), ratings) > options.liked_above
        return np.asarray((liked[member] != liked[group]).sum(axis=1), dtype=float)

    values = {
        "raw_similarity": cosines(ratings)[None],
        "similarity": np.array([cosines(fit.latent(seed)) for seed in fit.seeds]),
        "conflicts": np.array([conflicts(seed) for seed in fit.seeds]),
    }
    return Measures(judged, values, study.member_stratum[judged], options)


def label(method: str, values: Floats, options: RolesOptions) -> Labels:
    """By the options' thresholds among these values, of which there is at least one."""
    values = values.round(12)
    if method == "conflicts":
        if options.conflict_split == "mean":
            return np.where(values > values.mean().round(12), FOLLOWER, DOMINATOR)
        values = -values
    quantiles = [options.follower_quantile, 0.5, options.dominator_quantile]
    low, middle, high = np.quantile(values, quantiles)
    # When many tie for an extreme, nobody would be beyond that quantile.
    above = (values > high) | ((values == values.max()) & (values > middle))
    below = (values < low) | ((values == values.min()) & (values < middle))
    return np.select([above, below], [DOMINATOR, FOLLOWER], NEITHER)


def role_table(study: Study, measures: Measures) -> pd.DataFrame:
    """Each membership's measures and roles. Stability is the share of seeds that agree."""
    gaps = abs(study.ratings[study.member] - study.ratings[study.group])
    shared = np.isfinite(gaps).sum(axis=1)
    table = study.memberships().assign(
        shared_items=shared,
        mean_gap=divide(np.nansum(gaps, axis=1), shared),
        raw_conflicts=count_conflicts(study, study.ratings, measures.options.liked_above).conflicts,
    )
    for method, values in measures.values.items():
        roles = measures.roles(method)
        table[method] = measures.spread(values.mean(axis=0))
        table[f"{method}_role"] = pd.Series(roles, dtype=str).where(measures.judged)
        if method != "raw_similarity":
            agree = [measures.label(method, row) == roles[measures.judged] for row in values]
            share = measures.spread(np.mean(agree, axis=0))
            table[f"{method}_stability"] = share if len(values) > 1 else np.nan
    return table


def stability(measures: Measures) -> pd.DataFrame:
    """Each method's roles counted, and Cohen's kappa between seeds and with the other methods."""
    roles = {method: measures.roles(method)[measures.judged] for method in METHODS}
    rows = []
    for method, values in measures.values.items():
        row: dict[str, object] = {"method": method, "kappa_seeds": np.nan, "kappa_halves": np.nan}
        if len(values) > 1:
            pairs = itertools.combinations([measures.label(method, seed) for seed in values], 2)
            row["kappa_seeds"] = np.mean(list(itertools.starmap(kappa, pairs)))
            halves = [
                measures.label(method, half.mean(axis=0)) for half in np.array_split(values, 2)
            ]
            row["kappa_halves"] = kappa(*halves)
        row |= {f"{role}s": int((roles[method] == role).sum()) for role in (DOMINATOR, FOLLOWER)}
        follows = roles[method] == FOLLOWER
        row |= {f"with_{other}": kappa(follows, roles[other] == FOLLOWER) for other in METHODS}
        rows.append(row)
    return pd.DataFrame(rows)


def kappa(first: Labels | Mask, second: Labels | Mask) -> float:
    """Agreement beyond chance; NaN where chance alone gives full agreement."""
    if not len(first):
        return np.nan
    chance = sum((first == kind).mean() * (second == kind).mean() for kind in np.unique(first))
    return float(divide((first == second).mean() - chance, 1 - chance))
