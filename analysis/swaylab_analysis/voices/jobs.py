"""An epoch's queue of jobs, and what each policy would make of it (Section 2.2)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.registry.voices import VoicesOptions

# Drawing many epochs at once spreads numpy's cost per call.
BLOCK = 100


@dataclass(frozen=True)
class Queue:
    """Arrays by agent, except `cost` and `expert_voice`, whose entry m − 1 is for policy m."""

    size: Integers
    urgency: Integers
    place: Integers
    """From 0, so policy m accepts the places below m."""
    time_saved: Floats
    """Qmax − q: how much sooner than the whole queue's mean the job would be done."""
    cost: Floats
    expert_voice: Floats


def queues(options: VoicesOptions, rng: np.random.Generator) -> Iterator[Queue]:
    """One epoch's jobs after another, without end."""
    shape = (BLOCK, options.agents)
    while True:
        size = rng.integers(1, options.max_size + 1, shape)
        urgency = rng.integers(1, options.max_urgency + 1, shape)
        yield from schedule(size, urgency, options, rng)


def schedule(
    size: Integers, urgency: Integers, options: VoicesOptions, rng: np.random.Generator
) -> Iterator[Queue]:
    """The queue for each row of two (epochs, agents) arrays. The expert voice is Eq. 2."""
    # Equal jobs are ordered by lot, or the network's oldest agents would always go first.
    order = np.lexsort((rng.random(size.shape), size, -urgency))
    place = order.argsort()
    policy = np.arange(1, size.shape[1] + 1)
    delay = np.take_along_axis(size, order, axis=1).cumsum(axis=1)
    mean_delay = delay.cumsum(axis=1) / policy
    max_delay = mean_delay[:, -1:]
    cost = (options.fixed_cost + delay) / policy
    served = np.take_along_axis(urgency, order, axis=1).cumsum(axis=1)
    urgency_factor = 2 * served / served[:, -1:] - 1
    expert_voice = -((max_delay - mean_delay) / cost + options.urgency_weight * urgency_factor)
    time_saved = max_delay - np.take_along_axis(delay, place, axis=1)
    return map(Queue, size, urgency, place, time_saved, cost, expert_voice)
