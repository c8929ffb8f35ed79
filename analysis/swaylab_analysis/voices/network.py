"""The agents' social network (Klemm and Eguíluz 2002)."""

import numpy as np

from swaylab_analysis.arrays import Floats, Integers, Mask


def grow_network(agents: int, core_size: int, mixing: float, rng: np.random.Generator) -> Mask:
    """A symmetric (agents, agents) matrix of links.

    A newcomer links to each agent of the core or, with probability `mixing`, to another one chosen
    by degree. It then joins the core, which one agent leaves, chosen by inverse degree.
    """
    links = np.zeros((agents, agents), dtype=bool)
    links[:core_size, :core_size] = ~np.eye(core_size, dtype=bool)
    core = np.arange(core_size)
    for newcomer in range(core_size, agents):
        kept = core[rng.random(core_size) >= mixing]
        degree = links.sum(axis=1).astype(float)
        degree[kept] = 0
        chosen = np.append(kept, _draw(degree, core_size - len(kept), rng))
        links[newcomer, chosen] = links[chosen, newcomer] = True
        core = np.append(core, newcomer)
        core = np.delete(core, _draw(1 / links[core].sum(axis=1), 1, rng))
    return links


def by_credence(links: Mask, rng: np.random.Generator) -> Integers:
    """Row i starts with agent i's neighbours, from the most credited to the least.

    The source's credence update is lost, so credence is drawn once and kept.
    """
    return np.argsort(np.where(links, rng.random(links.shape), np.inf), axis=1, kind="stable")


def _draw(weights: Floats, amount: int, rng: np.random.Generator) -> Integers:
    if not amount:
        return np.empty(0, dtype=np.int64)
    return rng.choice(len(weights), amount, replace=False, p=weights / weights.sum())
