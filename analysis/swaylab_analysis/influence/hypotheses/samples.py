"""The members on whom the hypotheses are tested."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from swaylab_analysis.influence import tidy
from swaylab_analysis.influence.teams import Teams


def every_round(batches: Sequence[Teams]) -> pd.DataFrame:
    """The members' measures, with what the regressions add. `final` marks a complete last round."""
    return pd.concat(map(_sample, batches), ignore_index=True)


def _sample(teams: Teams) -> pd.DataFrame:
    cells = tidy.seats_in_play(teams)
    rounds_so_far = teams.played.cumsum(axis=1)[..., None]
    out_degrees = {
        f"{name}_out_degree": (teams.chat[name].sum(axis=(-2, -1)) * rounds_so_far)[cells]
        for name in ("response", "sentiment")
        if name in teams.chat
    }
    members = tidy.member_measures(teams)
    return members.assign(
        size=teams.size,
        stratum=np.broadcast_to(teams.strata[:, None, None], cells.shape)[cells],
        final=np.broadcast_to((teams.last_round & teams.complete)[..., None], cells.shape)[cells],
        root_distance=np.sqrt(members.distance_from_uniform),
        team_expertise=members.groupby(["room", "round"]).expertise.transform("mean"),
        **out_degrees,
    )
