"""Simulate adoption on a network, many runs at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit, ndtr

from swaylab.analyses import Progress
from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.diffusion.histories import distinct_rows
from swaylab_analysis.diffusion.models import Mixture, Situation
from swaylab_analysis.diffusion.network import Adjacency

# Runs in a batch, times users and edges. This bounds the memory whatever the number of runs.
_BATCH = 6_000_000


@dataclass(frozen=True, eq=False)
class World:
    """Everything that a simulation starts from."""

    followers: Adjacency
    mixture: Mixture
    memberships: Floats
    """(users, classes): the chances from which each run draws each user's class."""
    adopters: Integers
    earlier: Integers
    """Those of the adopters who had already adopted a step before the rest."""
    probit: bool = False
    """The paper's rule, p > 0.5 after standard normal noise, which adopts with chance Φ(logit)."""
    elapsed: int = 0
    """The steps that have already passed."""
    seeds: Integers | None = None
    """Those of the adopters who began the cascade, if not all did."""
    following: int = 0
    """As in `Situation`."""

    def exposures(self, adopters: Integers) -> Integers:
        return np.bincount(self.followers[adopters].indices, minlength=len(self.memberships))

    @cached_property
    def sources(self) -> Integers:
        return self.exposures(self.adopters if self.seeds is None else self.seeds)

    def chances(
        self, steps: Integers, exposures: Integers, previous: Integers, sources: Integers
    ) -> Floats:
        """Of adopting in these steps of the simulation, with a last axis for the classes."""
        at = Situation(self.elapsed + steps, exposures, previous, sources, self.following)
        logits = self.mixture.logits(at)
        return np.asarray(ndtr(logits) if self.probit else expit(logits))

    def draw_classes(self, users: Integers, rng: np.random.Generator) -> Integers:
        classes = np.zeros(users.shape, np.int64)
        if len(self.mixture.shares) > 1:
            left = rng.random(users.shape)
            for chances in self.memberships.T[:-1]:
                left -= chances[users]
                classes += left >= 0
        return classes


@dataclass(frozen=True, eq=False)
class Spread:
    """Neither array counts those who had adopted at the start."""

    adopters: Integers
    """(runs, steps + 1): how many are adopters at the start and after each step."""
    final_chance: Floats
    """For each user, the share of runs at whose end they are an adopter."""


def spread(
    world: World,
    steps: int,
    runs: int,
    rng: np.random.Generator,
    *,
    lasting: bool = True,
    progress: Progress = lambda step: None,
    task: str = "Simulating",
) -> Spread:
    """In each step everybody decides at once, on the exposures that the step before left.

    Unless adoption is `lasting`, all but the first adopters choose anew in each step.
    """
    users = len(world.memberships)
    size = max(1, _BATCH // (users + world.followers.nnz))
    counts = []
    totals = np.zeros(users)
    for done in range(0, runs, size):
        batch = min(size, runs - done)
        tick = partial(progress, f"{task}, run {done + 1:,} of {runs:,}" if done else task)
        tick()
        if lasting:
            adopters, final = _Lasting(world, steps, batch, rng).run()
        else:
            adopters, final = _repeated(world, steps, batch, rng, tick)
        counts.append(adopters)
        totals += final
    return Spread(np.vstack(counts), totals / runs)


def band(runs: Floats | Integers) -> pd.DataFrame:
    """By step, the mean of a (runs, steps) array and the bounds of its middle 95%."""
    low, high = np.quantile(runs, [0.025, 0.975], axis=0)
    return pd.DataFrame({"mean": runs.mean(axis=0), "low": low, "high": high}).rename_axis("step")


class _Lasting:
    """Draws the step at which each user is due to adopt, and again when their exposure changes.

    That is the same in distribution as a coin in every step, but the work follows the adoptions.
    A slot is one user in one run.
    """

    def __init__(self, world: World, steps: int, runs: int, rng: np.random.Generator) -> None:
        self.world = world
        self.steps = steps
        self.runs = runs
        self.rng = rng
        self.users = len(world.memberships)
        self.initial = world.exposures(world.adopters)
        self.gained = np.zeros(runs * self.users, np.int32)
        self.classes = np.full(runs * self.users, -1, np.int16)
        self.due = np.full(runs * self.users, steps + 1, np.int16)
        # Every slot that is due within the steps, among others that were once.
        self.pending = np.zeros(0, np.int64)

    def run(self) -> tuple[Integers, Integers]:
        self._start()
        counts = np.zeros((self.runs, self.steps + 1), np.int64)
        totals = np.zeros(self.users, np.int64)
        for step in range(1, self.steps + 1):
            due = self.due[self.pending]
            run, user = np.divmod(_distinct(self.pending[due == step]), self.users)
            self.pending = self.pending[due > step]
            counts[:, step] = np.bincount(run, minlength=self.runs)
            np.add.at(totals, user, 1)
            if len(run) and step < self.steps:
                self._expose(user, counts[:, step], step)
        return counts.cumsum(axis=1), totals

    def _start(self) -> None:
        """Only slots that would adopt in the keenest class need a class and a step at all."""
        world = self.world
        kind, table = self._table(self.initial, world.exposures(world.earlier), world.sources, 0)
        highest = (table[kind, :, -1] * (world.memberships > 0)).max(axis=1)
        highest[highest > 0.5] = 1
        slots = self._draw_slots(highest)
        user = slots % self.users
        self._schedule(slots, kind[user], table, highest[user] * self.rng.random(len(slots)), 0)
        self.due.reshape(self.runs, self.users)[:, world.adopters] = 0

    def _draw_slots(self, chances: Floats) -> Integers:
        """Each slot with its user's chance. Scattering Poisson points saves a draw for each."""
        certain = np.flatnonzero(chances == 1)
        points = self.rng.poisson(-self.runs * np.log1p(-chances * (chances < 1)))
        user = np.repeat(np.arange(self.users), points)
        hit = self.rng.integers(self.runs, size=len(user)) * self.users + user
        return np.append(_distinct(hit), np.arange(self.runs)[:, None] * self.users + certain)

    def _expose(self, adopters: Integers, by_run: Integers, step: int) -> None:
        offsets = np.concatenate([[0], by_run.cumsum()]).astype(np.int32)
        new = (np.ones(len(adopters), np.int32), adopters.astype(np.int32), offsets)
        reached = csr_array(new, shape=(self.runs, self.users)) @ self.world.followers
        slots = np.repeat(np.arange(self.runs) * self.users, np.diff(reached.indptr))
        slots += reached.indices
        waiting = self.due[slots] > step
        slots = slots[waiting]
        jump = reached.data[waiting]
        self.gained[slots] += jump
        users = reached.indices[waiting]
        exposures = self.initial[users] + self.gained[slots]
        kind, table = self._table(exposures, exposures - jump, self.world.sources[users], step)
        self._schedule(slots, kind, table, self.rng.random(len(slots)), step)

    def _table(
        self, exposures: Integers, previous: Integers, sources: Integers, now: int
    ) -> tuple[Integers, Floats]:
        """Each user's kind, and (kinds, classes, steps left) the chance of having adopted by then.

        It holds for as long as nobody else whom they follow adopts.
        """
        first, kind = distinct_rows(np.column_stack([exposures, previous, sources]))
        steps = np.arange(now + 1, self.steps + 1)
        seen = exposures[first, None]
        before = np.where(steps == now + 1, previous[first, None], seen)
        chances = self.world.chances(steps, seen, before, sources[first, None])
        return kind, 1 - np.cumprod(1 - chances, axis=1).transpose(0, 2, 1)

    def _schedule(
        self, slots: Integers, kind: Integers, table: Floats, draws: Floats, now: int
    ) -> None:
        """A user adopts in the step in which their row of the table passes their uniform draw."""
        unknown = slots[self.classes[slots] < 0]
        self.classes[unknown] = self.world.draw_classes(unknown % self.users, self.rng)
        row = kind * table.shape[1] + self.classes[slots]
        rows = table.reshape(-1, table.shape[2])
        # Adding its number to each row sorts the whole table, so that one search serves all.
        ladder = (rows + np.arange(len(rows))[:, None]).ravel()
        wait = np.searchsorted(ladder, row + draws, side="right") - row * rows.shape[1]
        self.due[slots] = now + 1 + np.minimum(wait, rows.shape[1])
        self.pending = np.append(self.pending, slots[wait < rows.shape[1]])


def _distinct(values: Integers) -> Integers:
    """In order. np.unique hashes first, which is several times slower here."""
    ordered = np.sort(values)
    return ordered[np.diff(ordered, prepend=-1) > 0]


def _repeated(
    world: World, steps: int, runs: int, rng: np.random.Generator, tick: Callable[[], None]
) -> tuple[Integers, Integers]:
    users = len(world.memberships)
    classes = world.draw_classes(np.broadcast_to(np.arange(users)[:, None], (users, runs)), rng)
    sources = np.repeat(world.sources, runs)
    previous = np.repeat(world.exposures(world.earlier), runs)
    adopting = np.zeros((users, runs), np.int32)
    counts = np.zeros((runs, steps + 1), np.int64)
    for step in range(1, steps + 1):
        if step % 20 == 0:
            tick()
        adopting[world.adopters] = 1
        exposures = np.asarray(world.followers.T @ adopting).ravel()
        first, kind = distinct_rows(np.column_stack([exposures, previous, sources]))
        table = world.chances(np.array(step), exposures[first], previous[first], sources[first])
        chance = table[kind.reshape(users, runs), classes]
        adopting = (rng.random(chance.shape) < chance).astype(np.int32)
        previous = exposures
        adopting[world.adopters] = 0
        counts[:, step] = adopting.sum(axis=0)
    return counts, adopting.sum(axis=1)
