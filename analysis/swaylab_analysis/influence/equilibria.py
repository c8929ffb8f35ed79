"""Where the cognitive models go while expertise stays the same (the paper's Fig. 7)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from swaylab.errors import UserError
from swaylab_analysis.arrays import Floats
from swaylab_analysis.influence import measures
from swaylab_analysis.influence.dynamics import COGNITIVE, PUBLISHED_TAU, Step
from swaylab_analysis.influence.teams import Teams

MAX_STEPS = 5000
AT_REST = 1e-12
TRAJECTORY_STEPS = 20


def equilibrium(expertise: ArrayLike, model: str = "drp") -> Floats:
    """The matrix that `d`, `dr` or `drp` reaches from an even split; NaN if it keeps moving.

    `expertise` has the shape (..., seats). τ sets only the pace, not the place.
    """
    step = _step_of(model)
    skills = np.asarray(expertise, dtype=np.float64)
    size = skills.shape[-1]
    teams = skills.reshape(-1, size)
    matrices = np.full((len(teams), size, size), 1 / size)
    moving = np.arange(len(teams))
    for _ in range(MAX_STEPS):
        before = matrices[moving]
        matrices[moving] = step(before, teams[moving], PUBLISHED_TAU)
        moving = moving[np.abs(matrices[moving] - before).max(axis=(1, 2)) > AT_REST]
        if not moving.size:
            break
    matrices[moving] = np.nan
    return matrices.reshape(*skills.shape, size)


def trajectory(
    expertise: ArrayLike, start: ArrayLike, model: str = "drp", steps: int = TRAJECTORY_STEPS
) -> Floats:
    """The matrix `start` and those that follow it, as (1 + steps, ..., raters, targets)."""
    step = _step_of(model)
    skills = np.asarray(expertise, dtype=np.float64)
    matrices = [np.asarray(start, dtype=np.float64)]
    for _ in range(steps):
        matrices.append(step(matrices[-1], skills, PUBLISHED_TAU))
    return np.stack(matrices)


def trajectories(teams: Teams) -> pd.DataFrame:
    """Self-weights under drp, from each team's first complete matrix, at its final expertise."""
    teams = teams.take(teams.complete.sum(axis=1) > 0)
    final = np.nan_to_num(teams.expertise[teams.last_round])
    first = teams.matrices[teams.complete & (teams.complete.cumsum(axis=1) == 1)]
    kept = measures.confidence(trajectory(final, first))
    step, room, seat = np.indices(kept.shape).reshape(3, -1)
    return pd.DataFrame(
        {
            "room": teams.rooms[room],
            "step": step,
            "seat": teams.seats[room, seat],
            "expertise_share": measures.normalized_expertise(final)[room, seat],
            "confidence": kept.ravel(),
        }
    )


def _step_of(model: str) -> Step:
    if model not in COGNITIVE:
        raise UserError(f"There is no cognitive model {model!r}. Choose {', '.join(COGNITIVE)}.")
    return COGNITIVE[model]


def equilibria(teams: Teams) -> pd.DataFrame:
    """Each member's place at each model's equilibrium for the team's final expertise."""
    final = np.nan_to_num(teams.expertise[teams.last_round])
    members = teams.frame(
        np.broadcast_to(teams.last_round[..., None], teams.answered.shape),
        ["seat"],
        reported_confidence=measures.confidence(teams.matrices),
    )
    matrices = {model: equilibrium(final, model) for model in COGNITIVE}
    return pd.concat(
        members.assign(
            model=model,
            expertise_share=measures.normalized_expertise(final).ravel(),
            confidence=measures.confidence(at_rest).ravel(),
            local_persuasiveness=measures.local_persuasiveness(at_rest).ravel(),
        )
        for model, at_rest in matrices.items()
    )
