"""Made-up networks and cascades with a known truth, simulated the plain way."""

import numpy as np
import pandas as pd
from scipy.special import expit

from swaylab_analysis.diffusion import DiffusionOptions, Mixture, Model
from swaylab_analysis.diffusion.network import build_network

QUICK = DiffusionOptions(max_classes=2, sigma=0.5, starts=2, folds=2, runs=10, network_size=50)
BM = Model("bm")


def quiet(step):
    pass


def mixture(*classes, model=BM):
    """Each class is a share, an intercept and a slope."""
    return Mixture(model, *np.array(classes, float).T)


def follows(*pairs):
    """The pair "ab" means that a follows b."""
    return pd.DataFrame(map(tuple, pairs), columns=["follower", "followee"], dtype=str)


def cascades(*rows):
    return pd.DataFrame(rows, columns=["cascade", "user", "time"])


def random_follows(users, edges, seed=0):
    ends = np.random.default_rng(seed).integers(users, size=(edges, 2))
    return follows(*ends.astype(str))


def coin_flips(network, truth, classes, seeds, steps, rng, chance=expit, lasting=True):
    """(steps + 1, runs, users): who is an adopter, from a coin for each user in each step."""
    states = [np.broadcast_to(seeds, classes.shape)]
    followers, previous = network.followers.toarray().astype(float), 0
    for _ in range(steps):
        exposures = (states[-1] @ followers).astype(int)
        logits = truth.intercepts[classes] + truth.slopes[classes] * truth.model.pressure(
            exposures, previous
        )
        kept = states[-1] if lasting else states[0]
        states.append(kept | (rng.random(classes.shape) < chance(logits)))
        previous = exposures
    return np.array(states)


def make_cascades(truth, users=150, count=8, steps=8, seed=0):
    """A user keeps their class in every cascade. Times are steps."""
    rng, edges = np.random.default_rng(seed), random_follows(users, 5 * users, seed)
    network = build_network(edges)
    size = len(network.users)
    classes = np.tile(rng.choice(len(truth.shares), size, p=truth.shares), (count, 1))
    seeds = rng.permuted(np.tile(np.arange(size) < size // 20, (count, 1)), axis=1)
    states = coin_flips(network, truth, classes, seeds, steps, rng)
    cascade, user = np.nonzero(states[-1])
    times = states.argmax(axis=0)[cascade, user]
    return edges, pd.DataFrame({"cascade": cascade, "user": network.users[user], "time": times})


def write_tables(folder, edges, adoptions):
    folder.mkdir(parents=True, exist_ok=True)
    edges.to_csv(folder / "follows.csv", index=False)
    adoptions.to_csv(folder / "cascades.csv", index=False)
    return folder
