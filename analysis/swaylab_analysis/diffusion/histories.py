"""What each person was exposed to and did, step by step, in the form that the models read.

Everybody is at risk in every cascade, but nearly all share a few paths, such as "never exposed and
never adopted". So each distinct path is stored, and later scored, once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from swaylab.analyses import Progress
from swaylab.errors import UserError
from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.diffusion.models import Mixture, Situation, log_chances
from swaylab_analysis.diffusion.network import Network
from swaylab_analysis.diffusion.timelines import Timeline
from swaylab_analysis.poi.dataset import Games

Counts: TypeAlias = "csr_array[np.int64, tuple[int, int]]"

NOT_AT_RISK = -1
MAX_USERS_TIMES_CASCADES = 50_000_000


@dataclass(frozen=True, eq=False)
class Histories:
    exposures: Integers
    """(paths, steps): peers who had adopted before the step."""
    outcomes: Integers
    """(paths, steps): 1 for an adoption, 0 for none, or NOT_AT_RISK."""
    paths: NDArray[np.int32]
    """(cascades, people): the path that each took. A game counts as one cascade."""
    following: Integers
    """Each path's `Situation.following`."""
    strata: Integers
    """Each path's `Situation.stratum`."""

    @cached_property
    def cells(self) -> tuple[Situation, Integers]:
        """The distinct situations, and (paths, steps) which of them each path is in."""
        at_risk = self.outcomes != NOT_AT_RISK
        everywhere = np.broadcast_arrays(
            np.arange(self.exposures.shape[1]) + 1,
            self.exposures,
            np.pad(self.exposures, ((0, 0), (1, 0)))[:, :-1] * at_risk,
            self.exposures[:, :1] * at_risk,
            self.following[:, None],
            self.strata[:, None],
        )
        rows = np.column_stack([values.ravel() for values in everywhere])
        first, cell = distinct_rows(rows)
        return Situation(*rows[first].T), cell.reshape(self.exposures.shape)

    @cached_property
    def counts(self) -> Counts:
        """(paths, 2 × cells): the steps without an adoption in each cell, then those with one."""
        cells, cell = self.cells
        path, step = np.nonzero(self.outcomes != NOT_AT_RISK)
        column = cell[path, step] + len(cells.step) * self.outcomes[path, step]
        return tally(path, column, (len(self.outcomes), 2 * len(cells.step)))

    def log_likelihoods(self, mixture: Mixture) -> Floats:
        """(paths, classes): Eq. 12."""
        return np.asarray(self.counts @ log_chances(mixture.logits(self.cells[0])))


def tally(rows: Integers, columns: Integers, shape: tuple[int, int]) -> Counts:
    """How often each pair of a row and a column occurs."""
    return csr_array((np.ones(len(rows), np.int64), (rows, columns)), shape=shape)


def distinct_rows(matrix: "Integers | Counts") -> tuple[Integers, Integers]:
    """One place of each distinct row, and which of those each row equals.

    Rows are told apart by a 64-bit sum with fixed random weights, which wraps around. That takes
    linear time on sparse rows too, and a clash is far less likely than a fault of the hardware.
    """
    which, sums = pd.factorize(np.asarray(matrix @ _random_weights(matrix.shape[1])))
    place = np.empty(len(sums), np.int64)
    place[which] = np.arange(len(which))
    return place, which


@lru_cache(maxsize=16)
def _random_weights(size: int) -> Integers:
    return np.random.default_rng(0).integers(-(2**63), 2**63 - 1, size=(size,))


def game_histories(games: Games) -> Histories:
    """The steps with peers. Adoption does not last, and a timeout is a step not at risk."""
    rows = games.choices[games.choices.social & games.choices.influence_choice.notna()]
    person, people = pd.factorize(rows.participant)
    table = np.zeros((2, len(people), rows.time.to_numpy().max(initial=1)), np.int64)
    table[1] = NOT_AT_RISK
    table[:, person, rows.time - 1] = [rows.signals, rows.adopted.fillna(NOT_AT_RISK)]
    context = np.zeros((len(people), 2), np.int64)
    context[person, 1] = rows.stratum
    return _compress(np.hstack([*table, context]), np.arange(len(people), dtype=np.int32)[None])


def cascade_histories(
    network: Network,
    lines: Sequence[Timeline],
    progress: Progress,
    *,
    sharers_until: float | None = None,
) -> Histories:
    """Everybody but the seeds is at risk until they adopt.

    With `sharers_until`, only a cascade's eventual sharers are, for that share of its steps.
    """
    if len(network.users) * len(lines) > MAX_USERS_TIMES_CASCADES:
        raise UserError(
            f"{len(network.users):,} users in {len(lines):,} cascades are too many: their product "
            f"may be {MAX_USERS_TIMES_CASCADES:,} at most. Analyse a sample of the cascades."
        )
    width = max((line.length for line in lines), default=1)
    paths = np.empty((len(lines), len(network.users)), np.int32)
    parts = [np.empty((0, 2 * width + 2), np.int64)]
    stored = 0
    following = _following(network, lines)
    for number, line in enumerate(lines):
        if number % 20 == 0:
            progress(f"Counting exposures, cascade {number + 1:,} of {len(lines):,}")
        users, rows = _walk(network, line, width, sharers_until)
        first, which = distinct_rows(rows)
        paths[number] = stored + which[-1]
        paths[number, users] = stored + which[:-1]
        parts.append(np.hstack([rows[first], np.tile([following[number], 0], (len(first), 1))]))
        stored += len(first)
    return _compress(np.vstack(parts), paths)


def _following(network: Network, lines: Sequence[Timeline]) -> Integers:
    """Rounded to half doublings, so that cascades go on sharing paths."""
    counts = network.follower_counts
    doublings = np.log2([1 + counts[line.users[line.steps == 0]].sum() for line in lines])
    median = np.median(doublings) if lines else 0
    return np.asarray(np.round(2 * (doublings - median)), np.int64)


def _walk(
    network: Network, line: Timeline, width: int, sharers_until: float | None
) -> tuple[Integers, Integers]:
    """Those who adopted or were exposed, their exposures and outcomes, and a row for the rest."""
    audience = network.followers[line.users].tocoo()
    place, users = pd.factorize(np.concatenate([line.users, audience.col]))
    arrivals = np.zeros((len(users) + 1, width + 1), np.int64)
    np.add.at(arrivals, (place[len(line.users) :], line.steps[audience.row]), 1)
    adopted_at = np.full((len(users) + 1, 1), width + 1)
    adopted_at[: len(line.users), 0] = line.steps
    step = np.arange(1, width + 1)
    at_risk = (step <= adopted_at) & (step <= line.length)
    if sharers_until is not None:
        at_risk &= (adopted_at <= width) & (step <= line.known(sharers_until))
    exposures = arrivals.cumsum(axis=1)[:, :-1] * at_risk
    return users, np.hstack([exposures, np.where(at_risk, step == adopted_at, NOT_AT_RISK)])


def _compress(rows: Integers, paths: NDArray[np.int32]) -> Histories:
    """A row holds a path's exposures, its outcomes, its following and its stratum."""
    first, which = distinct_rows(rows)
    exposures, outcomes = np.hsplit(rows[first, :-2], 2)
    following, strata = rows[first, -2:].T
    return Histories(exposures, outcomes, which.astype(np.int32)[paths], following, strata)
