"""Who follows whom: read from a table, taken from networkx, or generated."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from swaylab.errors import UserError
from swaylab.tables.missing import is_marker
from swaylab.tables.reading import read_table
from swaylab.tables.table import plain_id
from swaylab_analysis import columns
from swaylab_analysis.arrays import Integers

Adjacency: TypeAlias = "csr_array[np.int32, tuple[int, int]]"
NetworkSource: TypeAlias = "Path | pd.DataFrame | nx.Graph[Any]"

ENDS = ["follower", "followee"]
MAX_GENERATED_EDGES = 600_000
REWIRED = 0.1
BETWEEN_BLOCKS = 0.1


@dataclass(frozen=True, eq=False)
class Network:
    """Users are in order of their ids, so that the order of rows changes no result."""

    users: "pd.Index[str]"
    followers: Adjacency
    """A 1 in row v and column u means that u follows v, and so is exposed by v."""
    self_loops: int = 0
    repeated_edges: int = 0
    half_edges: int = 0

    @property
    def follower_counts(self) -> Integers:
        return np.diff(self.followers.indptr).astype(np.int64)

    @property
    def followee_counts(self) -> Integers:
        return np.bincount(self.followers.indices, minlength=len(self.users))


def read_edges(source: NetworkSource) -> tuple[pd.DataFrame, list[str]]:
    """The edges as text, with "" for a missing end, and any users who may have none.

    In a directed graph the edge (u, v) means that u follows v. An undirected edge is both ways.
    """
    lone: list[str] = []
    if isinstance(source, nx.Graph):
        lone = [plain_id(str(node).strip()) for node in source]
        pairs = [(str(u), str(v)) for u, v in source.edges()]
        if not source.is_directed():
            pairs += [(v, u) for u, v in pairs if u != v]
        source = pd.DataFrame(pairs, columns=ENDS)
    table = (
        columns.from_frame(source, "follows", ENDS)
        if isinstance(source, pd.DataFrame)
        else read_table(source, ENDS)
    )
    edges = pd.DataFrame({end: table.ids(end) for end in ENDS}, dtype=str)
    # Among names, NA is an unused nomination unless somebody of that name follows others too.
    gaps = set(filter(is_marker, edges.followee.unique())) - set(edges.follower.unique())
    return edges.assign(followee=edges.followee.mask(edges.followee.isin(gaps), "")), lone


def build_network(edges: pd.DataFrame, others: Iterable[str] = ()) -> Network:
    """Drop and count half edges, self-loops and repeats. `others` are users too, edges or not."""
    named = pd.concat([edges.follower, edges.followee, pd.Series(list(others), dtype=str)])
    codes, users = pd.factorize(named.mask(named == ""), sort=True)
    ends = codes[: 2 * len(edges)].reshape(2, -1)
    whole = (ends >= 0).all(axis=0)
    return replace(_from_codes(users, *ends[:, whole]), half_edges=int((~whole).sum()))


def generate_network(kind: str, size: int, degree: int, blocks: int, seed: int) -> Network:
    """Mutual ties among users numbered from 1, with about `degree` peers each."""
    if degree >= size or (kind == "blocks" and degree >= size // blocks):
        raise UserError(
            f"degree: {degree} peers each need a larger network, or larger blocks, than this one."
        )
    if size * degree > MAX_GENERATED_EDGES:
        raise UserError(
            f"A generated network has at most {MAX_GENERATED_EDGES:,} edges (its size times its "
            "degree). Give a larger one as a table."
        )
    if kind == "small-world":
        ties = np.array(nx.watts_strogatz_graph(size, degree, REWIRED, seed).edges)
    elif kind == "scale-free":
        ties = np.array(nx.barabasi_albert_graph(size, degree // 2, seed).edges)
    else:
        ties = _block_ties(size, degree, blocks, np.random.default_rng(seed))
    users = pd.Index([str(user + 1) for user in range(size)])
    network = _from_codes(users, ties.ravel(), ties[:, ::-1].ravel())
    return Network(users, network.followers)


def degree_table(network: Network) -> pd.DataFrame:
    """Fig. 11: how many users follow, or are followed by, each number of others."""
    counts = {"follows": network.followee_counts, "followers": network.follower_counts}
    rows = [
        (direction, degree, users)
        for direction, degrees in counts.items()
        for degree, users in zip(*np.unique(degrees, return_counts=True), strict=True)
    ]
    return pd.DataFrame(rows, columns=["direction", "degree", "users"])


def _block_ties(size: int, degree: int, blocks: int, rng: np.random.Generator) -> Integers:
    """Draws ties, where networkx's block model visits every pair of users."""
    ties = size * degree // 2
    home = rng.integers(blocks, size=ties)
    away = home + (rng.random(ties) < BETWEEN_BLOCKS) * rng.integers(1, blocks, ties)
    bounds = np.arange(blocks + 1) * size // blocks
    block = np.column_stack([home, away % blocks])
    return np.asarray(rng.integers(bounds[block], bounds[block + 1]))


def _from_codes(users: "pd.Index[str]", follower: Integers, followee: Integers) -> Network:
    proper = follower != followee
    edges = int(proper.sum())
    places = followee[proper].astype(np.int32), follower[proper].astype(np.int32)
    matrix = csr_array((np.ones(edges, np.int32), places), shape=(len(users), len(users)))
    matrix.data[:] = 1
    return Network(users, matrix, len(proper) - edges, edges - matrix.nnz)
