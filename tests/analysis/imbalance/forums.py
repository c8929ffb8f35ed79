"""Made-up forums for tests."""

import numpy as np
import pandas as pd

from swaylab_analysis.imbalance import Dataset
from swaylab_analysis.registry.imbalance import ANALYSIS

VOTES = ["voter", "post", "vote", "time"]


def random_forum(seed, posts=8, voters=12, votes=150, tree=True):
    """With several roots, cleared and repeated votes, and rows in no order."""
    rng = np.random.default_rng(seed)
    listed = pd.DataFrame({"post": [f"p{post}" for post in range(posts)]})
    if tree:
        parents = [rng.integers(-1, post) for post in range(posts)]
        listed["parent"] = [f"p{parent}" if parent >= 0 else "" for parent in parents]
    cast = {
        "voter": [f"v{voter}" for voter in rng.integers(voters, size=votes)],
        "post": rng.choice(listed.post, votes),
        "vote": rng.choice([1, 1, -1, -1, 0], votes),
        "time": rng.permutation(votes),
    }
    return Dataset(listed.sample(frac=1, random_state=seed), pd.DataFrame(cast))


def thread(votes, **logs):
    """A root `a` with replies `b` and `c`. A vote is (voter, post, vote, time)."""
    posts = pd.DataFrame({"post": list("abc"), "parent": ["", "a", "a"]})
    return Dataset(posts, pd.DataFrame(votes, columns=VOTES), **logs)


def run(source, out, **options):
    """What the command does."""
    return ANALYSIS.run(source, out, ANALYSIS.options(**options), lambda step: None)
