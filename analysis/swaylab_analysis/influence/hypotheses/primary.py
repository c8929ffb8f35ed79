"""The test of the primary hypothesis: members with more expertise are given more influence."""

import numpy as np
from numpy.typing import ArrayLike

from swaylab_analysis.arrays import Floats
from swaylab_analysis.clustered import Effect, clustered_effects


def expertise_effect(expertise: ArrayLike, persuasiveness: ArrayLike, rooms: ArrayLike) -> Effect:
    """The slope of persuasiveness on expertise, with errors clustered by room.

    Each argument has a value for every member of every team. A member with a NaN is left out.
    """
    skill, received = np.asarray(expertise, dtype=float), np.asarray(persuasiveness, dtype=float)
    _, room, sizes = np.unique(rooms, return_inverse=True, return_counts=True)
    known = np.isfinite(skill + received)
    design = with_intercepts(skill[known, None], sizes[room][known])
    return clustered_effects(design, received[known], room[known])[1]


def with_intercepts(predictors: Floats, team_sizes: ArrayLike) -> Floats:
    """An intercept, the predictors, and a column for each team size but the smallest.

    Shares are smaller in larger teams, which would otherwise pass for an effect of a predictor.
    """
    larger = np.equal.outer(team_sizes, np.unique(team_sizes)[1:])
    return np.column_stack([np.ones(len(predictors)), predictors, larger])
