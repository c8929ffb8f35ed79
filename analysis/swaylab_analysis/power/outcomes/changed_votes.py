"""The forum: whether the rate of changed votes differs between rankings."""

import numpy as np

from swaylab_analysis.imbalance import Dataset
from swaylab_analysis.imbalance.revotes import between_rankings, revotes
from swaylab_analysis.power.sample import Sample, Tables


def sample(tables: Tables) -> Sample:
    votes = revotes(Dataset(tables["posts"], tables["votes"], tables["voters"]))
    votes = votes.dropna(subset="changed")
    rates = votes.groupby("ranking").changed.mean()
    return Sample(
        units=votes.voter.to_numpy().astype(np.int64),
        p_value=lambda rows: between_rankings(votes[rows]).p_value,
        measures={f"Share of votes changed under {name}": rate for name, rate in rates.items()},
    )
