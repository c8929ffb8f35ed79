"""How alike the members of a group are, beside how alike strangers are."""

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.resampling import ratio_of_sums
from swaylab_analysis.roles.dataset import Dataset
from swaylab_analysis.roles.study import Study, has_values, matrix, unit

_SUMMARY = ["basis", "within", "strangers", "difference", "low", "high", "groups"]


def group_similarity(study: Study, dataset: Dataset, traits: pd.DataFrame) -> pd.DataFrame:
    """For each basis and group: the mean cosine between members, and from them to other members."""
    bases = {"overall rating": study.ratings[: len(study.people)]}
    if dataset.criteria is not None:
        for criterion, rows in dataset.criteria.groupby("criterion"):
            bases[f"{str(criterion).lower()} rating"] = matrix(
                rows, "participant", study.people, study.items
            )
    if len(traits.columns) > 1:
        complete = traits.dropna().reindex(study.people)
        bases["traits"] = complete.to_numpy(dtype=float)
    tables = [_by_group(study, vectors).assign(basis=basis) for basis, vectors in bases.items()]
    return pd.concat(tables, ignore_index=True)[["basis", "group", "within", "strangers"]]


def _by_group(study: Study, vectors: Floats) -> pd.DataFrame:
    """Sums of unit vectors give mean cosines without visiting each pair."""
    units = unit(vectors)
    known = has_values(units)[study.member]
    member, group = study.member[known], study.group[known] - len(study.people)
    sums = np.zeros((len(study.groups), vectors.shape[1]))
    np.add.at(sums, group, units[member])
    sizes, everybody = np.bincount(group, minlength=len(sums)), np.unique(member)
    others = units[everybody].sum(axis=0) - sums
    table = {
        "group": study.groups,
        "within": divide(np.vecdot(sums, sums) - sizes, sizes * (sizes - 1)),
        "strangers": divide(np.vecdot(sums, others), sizes * (len(everybody) - sizes)),
    }
    return pd.DataFrame(table).dropna(subset="within")


def summary(similarity: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Means over groups, with an interval for members minus strangers."""
    rows = []
    for basis, groups in similarity.groupby("basis", sort=False):
        gaps = (groups.within - groups.strangers).to_numpy()[:, None]
        gap = ratio_of_sums(gaps, np.ones_like(gaps))
        bounds = gap.estimate.item(), gap.low.item(), gap.high.item()
        rows.append((basis, groups.within.mean(), groups.strangers.mean(), *bounds, len(groups)))
    return pd.DataFrame(rows, columns=_SUMMARY)
