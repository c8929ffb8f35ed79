"""The test of the primary hypothesis: members with more expertise are given more influence."""

import numpy as np
from numpy.typing import ArrayLike

from swaylab_analysis.arrays import Floats
from swaylab_analysis.clustered import Effect, clustered_effects
from swaylab_analysis.strata import indicators


def expertise_effect(
    expertise: ArrayLike, persuasiveness: ArrayLike, rooms: ArrayLike, strata: ArrayLike = 0
) -> Effect:
    """The slope of persuasiveness on expertise, with errors clustered by room.

    Each argument has a value for every member of every team. A member with a NaN is left out.
    The slope is that within `strata`, such as conditions.
    """
    skill = np.asarray(expertise, dtype=float)
    received = np.asarray(persuasiveness, dtype=float)
    _, room, sizes = np.unique(rooms, return_inverse=True, return_counts=True)
    known = np.isfinite(skill + received)
    stratum = np.broadcast_to(strata, known.shape)
    design = with_intercepts(skill[known, None], sizes[room][known], stratum[known])
    return clustered_effects(design, received[known], room[known])[1]


def with_intercepts(predictors: Floats, team_sizes: ArrayLike, strata: ArrayLike) -> Floats:
    """An intercept, the predictors, and a column for each further pair of team size and stratum.

    Shares are smaller in larger teams, and a condition can move them too. Either would otherwise
    pass for an effect of a predictor, or hide one.
    """
    names, stratum = np.unique(strata, return_inverse=True)
    groups = indicators(np.asarray(team_sizes) * len(names) + stratum)
    return np.column_stack([np.ones(len(predictors)), predictors, groups[:, 1:]])
