"""Which voters a test may compare, given the conditions and versions of a study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Integers
from swaylab_analysis.strata import Strata

SETTING = ("version", "show_tallies")
"""Columns of voters.csv that are held equal when rankings are compared, as the room is."""
ASSIGNMENT = ("condition", "ranking", *SETTING)
"""Those that are held equal when camps are compared."""


def strata_by(table: pd.DataFrame, names: Sequence[str]) -> Integers:
    """For each row, a number from 0 that it shares with rows that are equal in these columns."""
    present = [name for name in names if name in table]
    if not present:
        return np.zeros(len(table), dtype=np.int64)
    groups = table.groupby(present, dropna=False, observed=True)
    return np.asarray(groups.ngroup(), dtype=np.int64)


def voter_strata(voters: pd.DataFrame) -> Strata:
    """For the report's sentence on the design. `voters` is indexed by id."""
    conditions, versions = (
        {str(voter): str(value) for voter, value in voters[name].dropna().items()}
        if name in voters
        else {}
        for name in ("condition", "version")
    )
    return Strata(conditions, versions)
