"""Made-up group-choice studies for tests."""

import numpy as np
import pandas as pd

from swaylab_analysis.registry.roles import ANALYSIS
from swaylab_analysis.roles import Dataset, RolesOptions

QUICK = RolesOptions(seeds=3, folds=3, factors=8, learning_rate=0.03)
TRAITS = ["extraversion", "agreeableness", "openness"]


def make_study(groups=12, items=10, seed=0, gaps=0.2):
    """Groups of three copy the ratings of member `a`, who is 2 points more extraverted."""
    rng = np.random.default_rng(seed)
    own, joint, members, traits = [], [], [], []
    for group in range(groups):
        for seat in "abc":
            person, tastes = f"{group}{seat}", rng.integers(1, 6, items).astype(float)
            members.append((f"g{group}", person))
            traits.append((person, *rng.normal([3 + 2 * (seat == "a"), 4, 4], 0.7)))
            rated = [(f"i{i}", tastes[i]) for i in range(items) if rng.random() > gaps]
            own += [(person, *rating) for rating in rated]
            joint += [(f"g{group}", *rating) for rating in rated if seat == "a"]
    return Dataset(
        ratings=pd.DataFrame(own, columns=["participant", "item", "rating"]),
        group_ratings=pd.DataFrame(joint, columns=["group", "item", "rating"]),
        members=pd.DataFrame(members, columns=["group", "participant"]),
        traits=pd.DataFrame(traits, columns=["participant", *TRAITS]),
    )


def run(source, out, **options):
    """What the command does."""
    return ANALYSIS.run(source, out, ANALYSIS.options(**options), lambda step: None)
