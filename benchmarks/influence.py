"""Time `analyze influence` on made-up studies shaped like the paper's.

    python benchmarks/influence.py [TEAMS ...]

Each team has four members, nine rounds of five questions, and 261 messages. Times are the median
of three runs in one process, so they leave out starting Python and its imports.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from swaylab.tables.writing import write_csv
from swaylab_analysis.catalog.influence import ANALYSIS

SEATS, ROUNDS, QUESTIONS, MESSAGES_PER_ROUND = 4, 9, 5, 29
REPEATS = 3


def write_study(folder: Path, teams: int) -> None:
    rng = np.random.default_rng(0)
    shape = (teams, ROUNDS)
    chips = 5 * rng.multinomial(20, [1 / SEATS] * SEATS, size=(*shape, SEATS))
    correct = rng.integers(2, size=(*shape, QUESTIONS, SEATS))
    speakers = rng.integers(1, SEATS + 1, size=(*shape, MESSAGES_PER_ROUND))
    write_csv(
        folder / "influence.csv",
        ["room", "round", "rater", "target", "chips"],
        ((*(i + 1 for i in place), int(value)) for place, value in np.ndenumerate(chips)),
    )
    write_csv(
        folder / "answers.csv",
        ["room", "round", "question", "seat", "correct"],
        ((*(i + 1 for i in place), int(value)) for place, value in np.ndenumerate(correct)),
    )
    write_csv(
        folder / "messages.csv",
        ["room", "round", "seat", "seconds"],
        (
            (room + 1, round_ + 1, int(seat), 600 * round_ + 20 * turn)
            for (room, round_, turn), seat in np.ndenumerate(speakers)
        ),
    )


def time_steps(folder: Path) -> dict[str, float]:
    marks: dict[str, float] = {}
    ANALYSIS.run(
        folder,
        folder / "report",
        ANALYSIS.options(),
        lambda step: marks.update({step: time.perf_counter()}),
    )
    moments = [*marks.values(), time.perf_counter()]
    seconds = [end - start for start, end in itertools.pairwise(moments)]
    return dict(zip(marks, seconds, strict=True)) | {"Total": sum(seconds)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the influence analysis.")
    parser.add_argument("teams", type=int, nargs="*", default=[31, 310, 3100])
    for teams in parser.parse_args().teams:
        with tempfile.TemporaryDirectory() as name:
            write_study(Path(name), teams)
            runs = [time_steps(Path(name)) for _ in range(REPEATS)]
        print(f"{teams:,} teams")
        for step in runs[0]:
            print(f"  {step:<22}{statistics.median(times[step] for times in runs):6.2f} s")


if __name__ == "__main__":
    main()
