"""Patterns of load, and what is measured under them."""

import asyncio
import itertools
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

import psutil

from load.browser import PATIENCE
from load.teams import Player

Action = Callable[[], Awaitable[object]]
CROWD = 200
ACT_EVERY = 2.0
WARM_UP = 1.0


class Delays(NamedTuple):
    """In milliseconds."""

    count: int
    median: float
    p95: float
    worst: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> "Delays":
        ranked = sorted(seconds)
        shares = (0.5, 0.95, 1)
        return cls(len(ranked), *(1000 * ranked[round(s * (len(ranked) - 1))] for s in shares))

    def __str__(self) -> str:
        return f"median {self.median:,.0f} ms, p95 {self.p95:,.0f} ms, worst {self.worst:,.0f} ms"


class Meter:
    """What server processes use, without the database and the client."""

    def __init__(self, *pids: int) -> None:
        self.processes = [psutil.Process(pid) for pid in pids]

    def cpu(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    def megabytes(self) -> float:
        return sum(process.memory_info().rss for process in self.processes) / 1e6


class Rate(NamedTuple):
    per_second: float
    cpu_microseconds: float
    """The server's, for each action."""

    def __str__(self) -> str:
        return f"{self.per_second:,.0f}/s ({self.cpu_microseconds:,.0f} µs of CPU each)"


async def flat_out(actions: Sequence[Action], seconds: float, meter: Meter) -> Rate:
    """A closed loop: each action is repeated as soon as it counts."""
    count, is_over = 0, False

    async def repeat(action: Action) -> None:
        nonlocal count
        while not is_over:
            await action()
            count += 1

    async with asyncio.timeout(seconds + PATIENCE), asyncio.TaskGroup() as tasks:
        for action in actions:
            tasks.create_task(repeat(action))
        await asyncio.sleep(WARM_UP)
        count, start, cpu = 0, time.monotonic(), meter.cpu()
        await asyncio.sleep(seconds)
        is_over = True
        return Rate(count / (time.monotonic() - start), 1e6 * (meter.cpu() - cpu) / count)


async def paced(actions: Sequence[Action], every: float, during: Awaitable[object]) -> Delays:
    """Each action once per `every` seconds, at random offsets, for as long as `during` takes.

    A delay runs from when the action was due, so a server that holds the client up is charged.
    """
    delays, start, end = [], time.monotonic() + 0.2, float("inf")

    async def repeat(action: Action, due: float) -> None:
        while due < end:
            await asyncio.sleep(due - time.monotonic())
            await action()
            delays.append(time.monotonic() - due)
            due += every

    rng = random.Random(0)
    async with asyncio.timeout(None) as limit, asyncio.TaskGroup() as tasks:
        for action in actions:
            tasks.create_task(repeat(action, start + rng.uniform(0, every)))
        await during
        end = time.monotonic()
        limit.reschedule(asyncio.get_running_loop().time() + PATIENCE)
    return Delays.of(delays)


def mixed(players: Sequence[Player]) -> list[Action]:
    """Picks and chat lines by turns. Half of the players begin with each."""

    def by_turns(*actions: Action) -> Action:
        turns = itertools.cycle(actions)
        return lambda: next(turns)()

    return [by_turns(p.pick, p.say) if p.seat % 2 else by_turns(p.say, p.pick) for p in players]
