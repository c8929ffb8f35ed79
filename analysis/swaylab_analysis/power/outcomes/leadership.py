"""Group choice: whether groups follow one member more than the others."""

import numpy as np

from swaylab_analysis.power.sample import Sample, Tables
from swaylab_analysis.roles import Dataset
from swaylab_analysis.roles.leadership import lead_test, leads
from swaylab_analysis.roles.study import arrange
from swaylab_analysis.strata import Strata


def sample(tables: Tables) -> Sample:
    members = tables["members"].astype(str)
    strata = Strata(conditions=dict(zip(members.group, members.condition, strict=True)))
    dataset = Dataset(tables["ratings"], tables["group_ratings"], members, strata=strata)
    by_room = leads(arrange(dataset))
    return Sample(
        units=by_room.index.to_numpy().astype(np.int64),
        p_value=lambda rows: lead_test(by_room[rows]).p_value,
        measures={"Concentration of say, from 0 to 1": lead_test(by_room).mean},
    )
