"""The forum: whether the rate of changed votes differs between rankings."""

import numpy as np

from swaylab_analysis.imbalance import Dataset, compare_rates
from swaylab_analysis.imbalance.revotes import per_participant, revotes
from swaylab_analysis.power.sample import Sample, Tables


def sample(tables: Tables) -> Sample:
    votes = revotes(Dataset(tables["posts"], tables["votes"], tables["voters"]))
    people = per_participant(votes)
    arm = people.ranking.factorize()[0]
    columns = np.array([people.changed, people.asked, arm, people.stratum])
    rates = votes.groupby("ranking").changed.mean()
    return Sample(
        units=people.voter.to_numpy().astype(np.int64),
        p_value=lambda rows: compare_rates(*columns[:, rows]).p_value,
        measures={f"Share of votes changed under {name}": rate for name, rate in rates.items()},
    )
