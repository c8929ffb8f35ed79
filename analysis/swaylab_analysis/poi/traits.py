"""Questionnaire scales against attacks prevented and one another (the paper's section 7.2)."""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from swaylab_analysis import columns
from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.folder import Folder
from swaylab_analysis.resampling import LEVEL, MIN_ROOMS, NEGLIGIBLE, holm

TRAITS = "traits.csv"
ATTACKS = "attacks prevented"
_COLUMNS = ["scale", "against", "r", "low", "high", "participants", "p_value"]


def read_traits(folder: Folder) -> pd.DataFrame | None:
    """A column of scores for each scale, by participant. None without the file."""
    if not folder.has(TRAITS):
        return None
    table = folder.read(TRAITS, ["participant"])
    scales = [name for name in table.columns if name != "participant"]
    rows = pd.DataFrame({"participant": columns.labels(table, "participant")})
    for name in scales:
        rows[name] = columns.numbers(table, name)
    return rows[~columns.repeated_rows(table, rows, ["participant"])].set_index("participant")


def correlations(traits: pd.DataFrame | None, attacks: pd.DataFrame) -> pd.DataFrame:
    """Partial correlations, within condition and version, from `attacks_prevented`.

    Those with attacks are one family for Holm's correction, and those between scales another.
    """
    scales = [] if traits is None else list(traits.columns)
    people = pd.DataFrame(traits).reindex(attacks.participant)
    people[ATTACKS] = attacks.value.to_numpy()
    group = np.asarray(attacks.groupby(["version", "condition"]).ngroup(), np.int64)
    pairs = [*((scale, ATTACKS) for scale in scales), *combinations(scales, 2)]
    rows = [(*pair, *_partial(people[list(pair)].to_numpy(float), group)) for pair in pairs]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(p_holm=table.groupby(table.against == ATTACKS).p_value.transform(holm))


def _partial(pair: Floats, group: Integers) -> tuple[float, float, float, int, float]:
    """Pearson's r of two columns about their groups' means, with Fisher's interval."""
    known = ~np.isnan(pair).any(axis=1)
    values = pd.DataFrame(pair[known])
    centred = (values - values.groupby(group[known]).transform("mean")).to_numpy()
    people = len(centred)
    freedom = people - len(np.unique(group[known])) - 1
    lengths = np.linalg.norm(centred, axis=0)
    if freedom < MIN_ROOMS - 2 or lengths.min() < NEGLIGIBLE:
        return math.nan, math.nan, math.nan, people, math.nan
    r = np.clip(centred[:, 0] @ centred[:, 1] / lengths.prod(), NEGLIGIBLE - 1, 1 - NEGLIGIBLE)
    margin = ndtri(1 - LEVEL / 2) / math.sqrt(freedom - 1)
    low, high = np.tanh(np.arctanh(r) + np.array([-margin, margin]))
    return r, low, high, people, 2 * stdtr(freedom, -abs(r) * math.sqrt(freedom / (1 - r**2)))
