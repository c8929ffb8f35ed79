"""The paper's Fig. 8: how the measures go together in the last round."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.clustered import clustered_effects
from swaylab_analysis.influence.hypotheses.discoveries import benjamini_hochberg

MEASURES = (
    "expertise",
    "confidence",
    "local_persuasiveness",
    "global_persuasiveness",
    "distance_from_uniform",
)
_NEGLIGIBLE = 1e-9


def correlations(sample: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r for each pair of measures, within team sizes, with tests clustered by room."""
    last = sample[sample.final]
    rows = []
    for pair in combinations(MEASURES, 2):
        members = last.dropna(subset=list(pair))
        values = members[list(pair)] - members.groupby("size")[list(pair)].transform("mean")
        found = _correlate(values.to_numpy(dtype=float), pd.factorize(members.room)[0])
        rows.append((*pair, *found, len(members), members.room.nunique()))
    names = ["first", "second", "r", "low", "high", "p", "observations", "rooms"]
    table = pd.DataFrame(rows, columns=names)
    table.insert(names.index("p") + 1, "p_adjusted", benjamini_hochberg(table.p))
    return table


def _correlate(centred: Floats, rooms: ArrayLike) -> tuple[float, float, float, float]:
    """r is the slope between standardised measures, and gets that slope's interval and test."""
    spreads = np.sqrt(divide(np.square(centred).sum(axis=0), len(centred), 0.0))
    first, second = divide(centred, np.where(spreads > _NEGLIGIBLE, spreads, 0.0), 0.0).T
    if not second.any():
        return np.nan, np.nan, np.nan, np.nan
    _, slope = clustered_effects(np.column_stack([np.ones(len(first)), first]), second, rooms)
    r, low, high = np.clip([slope.estimate, slope.low, slope.high], -1, 1)
    return r, low, high, slope.p
