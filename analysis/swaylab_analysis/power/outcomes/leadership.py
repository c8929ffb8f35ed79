"""Group choice: whether groups follow one member more than the others."""

import numpy as np

from swaylab_analysis.power.sample import Sample, Tables
from swaylab_analysis.roles import Dataset
from swaylab_analysis.roles.leadership import lead_test, leads
from swaylab_analysis.roles.study import arrange


def sample(tables: Tables) -> Sample:
    by_room = leads(arrange(Dataset(tables["ratings"], tables["group_ratings"], tables["members"])))
    values = by_room.to_numpy()
    return Sample(
        units=by_room.index.to_numpy().astype(np.int64),
        p_value=lambda rows: lead_test(values[rows]).p_value,
        measures={"Lead of the closest member in rating points": by_room.mean()},
    )
