"""Shares with 95% intervals that allow for several choices coming from one participant."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from swaylab_analysis.arrays import divide


def share_table(rows: pd.DataFrame, by: Sequence[str], hit: str) -> pd.DataFrame:
    """The mean of the 0/1 column `hit` in each group: estimate, low, high, hits, observations.

    The interval is Wilson's, at the number of independent observations that would vary as much
    as these participants do. With one observation for each participant, that is all of them.
    """
    keys = list(by)
    rows = rows.assign(hits=rows[hit].astype(float)).dropna(subset="hits")
    people = rows.groupby([*keys, "participant"]).hits.agg(hits="sum", observations="size")
    totals = people.groupby(keys).transform("sum")
    expected = people.observations * totals.hits / totals.observations
    table = people.assign(scatter=(people.hits - expected) ** 2, people=1).groupby(keys).sum()
    share = table.hits / table.observations
    independent = divide(share * (1 - share) * table.observations**2, table.scatter, table.people)
    independent = np.minimum(independent, table.observations)
    low, high = proportion_confint(share.to_numpy() * independent, independent, method="wilson")
    return pd.DataFrame(
        {
            "estimate": share,
            "low": np.minimum(low, share),
            "high": np.maximum(high, share),
            "hits": table.hits.astype(int),
            "observations": table.observations,
        }
    ).reset_index()
