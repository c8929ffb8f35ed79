"""How often members and their groups disagree on whether an item is good."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, Mask, divide
from swaylab_analysis.resampling import ratio_of_sums
from swaylab_analysis.roles.study import Study

OVERALL = "overall"
FILLED = "overall, with gaps filled"


def count_conflicts(study: Study, ratings: Floats, liked_above: float) -> pd.DataFrame:
    """For each membership: the items that both sides rated, and those that only one liked."""
    own = ratings[study.member]
    joint = ratings[study.group]
    counts = {
        "compared": np.isfinite(own) & np.isfinite(joint),
        "only_member_liked": (own > liked_above) & (joint <= liked_above),
        "only_group_liked": (own <= liked_above) & (joint > liked_above),
    }
    table = pd.DataFrame({name: items.sum(axis=1) for name, items in counts.items()})
    return table.assign(conflicts=table.only_member_liked + table.only_group_liked)


def conflict_table(
    study: Study, bases: Mapping[str, Floats], judged: Mask, liked_above: float
) -> pd.DataFrame:
    """A row for each matrix of ratings in `bases`, among the `judged` memberships."""
    rows = []
    for basis, ratings in bases.items():
        members = count_conflicts(study, ratings, liked_above)[judged]
        groups = members.groupby(study.group[judged]).sum()
        share = ratio_of_sums(
            groups[["conflicts"]].to_numpy(float),
            groups[["compared"]].to_numpy(float),
            within=(0, 1),
        )
        rows.append(
            {
                "basis": basis,
                "members": len(members),
                "share_of_members": divide((members.conflicts > 0).sum(), len(members)).item(),
                **members.sum().to_dict(),
                "share_of_ratings": share.estimate.item(),
                "low": share.low.item(),
                "high": share.high.item(),
            }
        )
    return pd.DataFrame(rows)
