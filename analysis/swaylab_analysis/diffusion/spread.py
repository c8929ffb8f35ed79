"""Simulate adoption on a network, many runs at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, log_ndtr, ndtr

from swaylab.analyses import Progress
from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.diffusion.models import Mixture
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

    def exposures(self, adopters: Integers) -> Integers:
        return np.bincount(self.followers[adopters].indices, minlength=len(self.memberships))

    def hazard(self, logits: Floats) -> Floats:
        """Minus the log of the chance of not adopting."""
        return -np.asarray(log_ndtr(-logits) if self.probit else log_expit(-logits))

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
    counts, totals = [], np.zeros(users)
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
        self.world, self.steps, self.runs, self.rng = world, steps, runs, rng
        self.users = len(world.memberships)
        self.initial = world.exposures(world.adopters)
        self.gained = np.zeros(runs * self.users, np.int32)
        self.classes = np.full(runs * self.users, -1, np.int16)
        self.due = np.full(runs * self.users, steps + 1, np.int16)

    def run(self) -> tuple[Integers, Integers]:
        self._start()
        counts = np.zeros((self.runs, self.steps + 1), np.int64)
        totals = np.zeros(self.users, np.int64)
        for step in range(1, self.steps + 1):
            run, user = np.divmod(np.flatnonzero(self.due == step), self.users)
            counts[:, step] = np.bincount(run, minlength=self.runs)
            np.add.at(totals, user, 1)
            if len(run) and step < self.steps:
                self._expose(user, counts[:, step], step)
        return counts.cumsum(axis=1), totals

    def _start(self) -> None:
        """Only slots that would adopt in the keenest class need a class and a step at all."""
        world, previous = self.world, self.world.exposures(self.world.earlier)
        first, later = (
            world.hazard(world.mixture.logits(world.mixture.model.pressure(self.initial, before)))
            for before in (previous, self.initial)
        )
        highest = ((first + later * (self.steps - 1)) * (world.memberships > 0)).max(axis=1)
        draws = self.rng.random((self.runs, self.users))
        slots = np.flatnonzero(draws < -np.expm1(-highest))
        user, patience = slots % self.users, -np.log1p(-draws.ravel()[slots])
        self._schedule(slots, self.initial[user], previous[user], patience, 0)
        self.due.reshape(self.runs, self.users)[:, world.adopters] = 0

    def _expose(self, adopters: Integers, by_run: Integers, step: int) -> None:
        offsets = np.concatenate([[0], by_run.cumsum()]).astype(np.int32)
        new = (np.ones(len(adopters), np.int32), adopters.astype(np.int32), offsets)
        reached = csr_array(new, shape=(self.runs, self.users)) @ self.world.followers
        slots = np.repeat(np.arange(self.runs) * self.users, np.diff(reached.indptr))
        slots += reached.indices
        waiting = self.due[slots] > step
        slots, jump = slots[waiting], reached.data[waiting]
        self.gained[slots] += jump
        exposures = self.initial[reached.indices[waiting]] + self.gained[slots]
        patience = self.rng.standard_exponential(len(slots))
        self._schedule(slots, exposures, exposures - jump, patience, step)

    def _schedule(
        self, slots: Integers, exposures: Integers, previous: Integers, patience: Floats, now: int
    ) -> None:
        """A user adopts in the step in which their summed hazard passes their patience."""
        world, mixture = self.world, self.world.mixture
        unknown = slots[self.classes[slots] < 0]
        self.classes[unknown] = world.draw_classes(unknown % self.users, self.rng)
        classes = self.classes[slots]
        intercept, slope = mixture.intercepts[classes], mixture.slopes[classes]
        first, later = (
            world.hazard(intercept + slope * mixture.model.pressure(exposures, before))
            for before in (previous, exposures)
        )
        wait = np.where(patience < first, 0, 1 + (patience - first) / np.maximum(later, 1e-200))
        self.due[slots] = now + 1 + np.minimum(wait, self.steps - now).astype(np.int16)


def _repeated(
    world: World, steps: int, runs: int, rng: np.random.Generator, tick: Callable[[], None]
) -> tuple[Integers, Integers]:
    mixture, users = world.mixture, len(world.memberships)
    classes = world.draw_classes(np.broadcast_to(np.arange(users)[:, None], (users, runs)), rng)
    intercept, slope = mixture.intercepts[classes], mixture.slopes[classes]
    previous = world.exposures(world.earlier)[:, None]
    adopting = np.zeros((users, runs), np.int32)
    counts = np.zeros((runs, steps + 1), np.int64)
    for step in range(1, steps + 1):
        if step % 20 == 0:
            tick()
        adopting[world.adopters] = 1
        exposures = np.asarray(world.followers.T @ adopting)
        logits = intercept + slope * mixture.model.pressure(exposures, previous)
        chance = ndtr(logits) if world.probit else expit(logits)
        adopting, previous = (rng.random(logits.shape) < chance).astype(np.int32), exposures
        adopting[world.adopters] = 0
        counts[:, step] = adopting.sum(axis=0)
    return counts, adopting.sum(axis=1)
