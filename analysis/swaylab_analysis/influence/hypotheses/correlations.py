"""The paper's Fig. 8: how the measures go together in the last round."""

from itertools import combinations

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.clustered import clustered_effects
from swaylab_analysis.influence.hypotheses.discoveries import benjamini_hochberg
from swaylab_analysis.influence.hypotheses.primary import with_intercepts

MEASURES = (
    "expertise",
    "confidence",
    "local_persuasiveness",
    "global_persuasiveness",
    "distance_from_uniform",
)
_NEGLIGIBLE = 1e-9


def correlations(sample: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r for each pair of measures, within team sizes and strata, clustered by room."""
    last = sample[sample.final]
    rows = []
    for pair in combinations(MEASURES, 2):
        members = last.dropna(subset=list(pair))
        means = members.groupby(["size", "stratum"])[list(pair)].transform("mean")
        found = _correlate((members[list(pair)] - means).to_numpy(dtype=float), members)
        rows.append((*pair, *found, len(members), members.room.nunique()))
    names = ["first", "second", "r", "low", "high", "p", "observations", "rooms"]
    table = pd.DataFrame(rows, columns=names)
    table.insert(names.index("p") + 1, "p_adjusted", benjamini_hochberg(table.p))
    return table


def _correlate(centred: Floats, members: pd.DataFrame) -> tuple[float, float, float, float]:
    """r is the slope between standardised measures, and gets that slope's interval and test."""
    spreads = np.sqrt(divide(np.square(centred).sum(axis=0), len(centred), 0.0))
    first, second = divide(centred, np.where(spreads > _NEGLIGIBLE, spreads, 0.0), 0.0).T
    if not second.any():
        return np.nan, np.nan, np.nan, np.nan
    design = with_intercepts(first[:, None], members["size"], members.stratum)
    slope = clustered_effects(design, second, pd.factorize(members.room)[0])[1]
    r, low, high = np.clip([slope.estimate, slope.low, slope.high], -1, 1)
    return r, low, high, slope.p
