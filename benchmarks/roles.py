"""Time `analyze roles` on made-up ratings shaped like ITM-Rec's.

    python benchmarks/roles.py [GROUPS ...]

Groups have three members. Of 70 items, each person rates 12 and each group 8.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from stopwatch import timed

from swaylab.tables.writing import write_csv
from swaylab_analysis.roles import RolesOptions
from swaylab_analysis.roles.command import run

SEATS, ITEMS = 3, 70


def write_study(folder: Path, groups: int) -> None:
    rng, people = np.random.default_rng(0), range(SEATS * groups)
    files = ("ratings", "participant", len(people), 12), ("group_ratings", "group", groups, 8)
    for name, kind, raters, each in files:
        rows = (
            (rater, item, rng.integers(1, 6))
            for rater in range(raters)
            for item in rng.choice(ITEMS, each, replace=False)
        )
        write_csv(folder / f"{name}.csv", [kind, "item", "rating"], rows)
    write_csv(folder / "members.csv", ["group", "participant"], ((p // SEATS, p) for p in people))
    traits = ((person, *rng.integers(1, 8, 5)) for person in people)
    write_csv(folder / "traits.csv", ["participant", *"ocean"], traits)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the roles analysis.")
    parser.add_argument("groups", type=int, nargs="*", default=[150, 1500])
    for groups in parser.parse_args().groups:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_study(folder, groups)
            timed(f"{groups:,} groups", partial(run, folder, folder / "out", RolesOptions()))


if __name__ == "__main__":
    main()
