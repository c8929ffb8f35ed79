"""Team trivia: whether members with more expertise are given more influence."""

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Mask
from swaylab_analysis.influence import Effect, expertise_effect
from swaylab_analysis.influence.dataset import from_frames
from swaylab_analysis.influence.hypotheses.samples import every_round
from swaylab_analysis.influence.teams import batch_teams
from swaylab_analysis.power.sample import Sample, Tables


def sample(tables: Tables) -> Sample:
    members = every_round(batch_teams(from_frames(tables["influence"], tables["answers"]))[0])
    last = members[members.final]
    expertise = last.expertise.to_numpy()
    received = last.local_persuasiveness.to_numpy()
    rooms = last.room.to_numpy().astype(np.int64)
    strata = pd.factorize(last.stratum)[0]

    def test(rows: Mask) -> Effect:
        return expertise_effect(expertise[rows], received[rows], rooms[rows], strata[rows])

    slope = test(np.ones(len(last), dtype=bool)).estimate
    return Sample(
        units=rooms,
        p_value=lambda rows: test(rows).p,
        measures={"Slope of persuasiveness on expertise": slope},
    )
