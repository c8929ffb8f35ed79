"""The long version of tests/faults: python benchmarks/faults.py [--trials N] [--teams N]."""

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import django

sys.path.append(str(Path(__file__).parents[1]))  # For the tests' harness.

from tests.faults import audit
from tests.faults.faults import FAULTS, stop_reading
from tests.faults.trial import trial

LONG_STALL_SECONDS = 60
"""Long enough for the server to give the client up."""


class Tally:
    def __init__(self) -> None:
        self.recoveries: dict[str, list[float]] = defaultdict(list)
        self.counts: Counter[str] = Counter()
        self.problems: list[str] = []

    def add(self, evidence: audit.Evidence) -> None:
        self.problems += audit.problems(evidence)
        for seat in evidence.seats:
            answers = seat.refusals.values()
            self.counts.update(f"commands {'refused' if a else 'acknowledged'}" for a in answers)
        for log in evidence.logs.values():
            closings = (closing for stage in audit.stages(log) for closing in stage.closings)
            self.counts["deadlines fired"] += sum(cause == "deadline" for *_, cause in closings)
        self.counts.update(f"jobs {status}" for status, *_ in evidence.jobs)

    def show(self) -> None:
        print(f"\n{'Fault':<20}{'Times':>6}   Seconds until every page was right: median, longest")
        for name, times in sorted(self.recoveries.items()):
            print(f"{name:<20}{len(times):>6}{statistics.median(times):>8.1f}{max(times):>8.1f}")
        for name, count in sorted(self.counts.items()):
            print(f"{name:<24}{count:>10,}")
        print(f"{'problems':<24}{len(self.problems):>10,}", *self.problems[:20], sep="\n")


async def run(folder: Path, seed: int, options: Any, tally: Tally) -> None:
    async with trial(folder, seed, options.teams, options.pause) as running:
        plan = [(fault, running.rng.uniform(0.5, 8)) for fault in FAULTS * 2]
        plan[-1] = stop_reading, LONG_STALL_SECONDS
        running.rng.shuffle(plan)
        for fault, seconds in plan:
            recovery = await running.strike(fault, seconds)
            tally.recoveries[fault.__name__].append(recovery)
            print(
                f"seed {seed}: {fault.__name__} for {seconds:.1f} s, {recovery:.1f} s", flush=True
            )
        tally.add(await running.evidence())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=3, help="each has every fault twice")
    parser.add_argument("--teams", type=int, default=25, help="of four")
    parser.add_argument("--pause", type=float, default=0.5, help="seconds between a player's moves")
    parser.add_argument("--seed", type=int, default=1, help="of the first trial")
    options, tally = parser.parse_args(), Tally()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(DJANGO_SETTINGS_MODULE="swaylab.settings", SWAYLAB_DATA_DIR=scratch)
        django.setup()
        for seed in range(options.seed, options.seed + options.trials):
            (folder := Path(scratch, str(seed))).mkdir()
            asyncio.run(run(folder, seed, options, tally))
    tally.show()
    sys.exit(bool(tally.problems))


if __name__ == "__main__":
    main()
