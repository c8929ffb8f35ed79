"""How alike the members of a group are, beside how alike strangers are."""

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, Mask, divide
from swaylab_analysis.resampling import holm, ratio_of_sums
from swaylab_analysis.roles.dataset import Dataset
from swaylab_analysis.roles.study import Study, has_values, matrix, unit

HEADLINE = {"overall rating": "ratings", "traits": "traits"}
"""The bases that the report has a finding on, with their names there."""
_SUMMARY = ["basis", "within", "strangers", "difference", "low", "high", "p_value", "groups"]
_GROUPS = ["basis", "group", "within", "strangers", "excess"]


def group_similarity(study: Study, dataset: Dataset, traits: pd.DataFrame) -> pd.DataFrame:
    """For each basis and group: the mean cosine between members, and from them to strangers.

    Strangers are the members of other groups in the same condition and version.
    """
    bases = {"overall rating": study.ratings[: len(study.people)]}
    if dataset.criteria is not None:
        for criterion, rows in dataset.criteria.groupby("criterion"):
            bases[f"{str(criterion).lower()} rating"] = matrix(
                rows, "participant", study.people, study.items
            )
    if len(traits.columns) > 1:
        complete = traits.dropna().reindex(study.people)
        bases["traits"] = complete.to_numpy(dtype=float)
    tables = [
        _by_group(study, vectors, study.member_stratum == stratum).assign(basis=basis)
        for basis, vectors in bases.items()
        for stratum in np.unique(study.stratum)
    ]
    return (
        pd.concat(tables, ignore_index=True)[_GROUPS] if tables else pd.DataFrame(columns=_GROUPS)
    )


def _by_group(study: Study, vectors: Floats, alike: Mask) -> pd.DataFrame:
    """Among the `alike` memberships. Sums of unit vectors give mean cosines without any pairs."""
    units = unit(vectors)
    known = has_values(units)[study.member] & alike
    member = study.member[known]
    group = study.group[known] - len(study.people)
    sums = np.zeros((len(study.groups), vectors.shape[1]))
    np.add.at(sums, group, units[member])
    sizes = np.bincount(group, minlength=len(sums))
    everybody = np.unique(member)
    others = units[everybody].sum(axis=0) - sums
    cosines = {
        "group": study.groups,
        "within": divide(np.vecdot(sums, sums) - sizes, sizes * (sizes - 1)),
        "strangers": divide(np.vecdot(sums, others), sizes * (len(everybody) - sizes)),
    }
    table = pd.DataFrame(cosines).dropna()
    # A group also counts among the others' strangers. That leaves the mean, but alters its error.
    as_strangers = table.strangers - table.strangers.mean()
    return table.assign(excess=table.within - table.strangers - as_strangers)


def summary(similarity: pd.DataFrame) -> pd.DataFrame:
    """Means over groups, and a test of members minus strangers. `p_holm` is among `HEADLINE`."""
    rows = []
    for basis, groups in similarity.groupby("basis", sort=False):
        excess = groups[["excess"]].to_numpy()
        gap = ratio_of_sums(excess, np.ones_like(excess))
        test = np.concatenate([gap.estimate, gap.low, gap.high, gap.p()])
        rows.append((basis, groups.within.mean(), groups.strangers.mean(), *test, len(groups)))
    table = pd.DataFrame(rows, columns=_SUMMARY)
    return table.assign(p_holm=holm(table.p_value.where(table.basis.isin(HEADLINE))))
