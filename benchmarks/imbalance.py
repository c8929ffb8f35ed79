"""Time `analyze imbalance` on made-up votes.

python benchmarks/imbalance.py polis|tree|export
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from stopwatch import timed

from swaylab.tables.writing import write_csv
from swaylab_analysis.imbalance import ImbalanceOptions, analyze, load
from swaylab_analysis.imbalance.command import run

SIZES = {"polis": [(200, 50_000), (632, 500_000)], "tree": [(1000, 10**5), (10_000, 10**6)]}
SIZES["export"] = SIZES["tree"]
VOTES_PER_VOTER = 100


def write_forum(folder: Path, kind: str, posts: int, votes: int) -> None:
    """Each post replies to any earlier one, and each voter keeps to a range of 200 posts.

    An export has the same votes with the ten other columns that a study records.
    """
    rng = np.random.default_rng(0)
    voter = np.arange(votes) // VOTES_PER_VOTER
    start = rng.integers(posts, size=voter[-1] + 1)
    post = np.concatenate([(at + rng.permutation(200)[:VOTES_PER_VOTER]) % posts for at in start])
    side = np.where((voter + post) % 2, 0.7, 0.3)
    rows = zip(
        voter, post, np.where(rng.random(votes) < side, 1, -1), rng.permutation(votes), strict=True
    )
    names = ["voter", "post", "vote", "time"]
    if kind == "export":
        same = {"room": 1, "condition": "imbalance", "phase": "free", "lineup": "complete"}
        same |= {"version": 1, "pilot": 0, "simulated": 0}
        names += ["participant", "seat", "seconds", *same]
        rows = ((*row, row[0], row[0], row[3], *same.values()) for row in rows)
    write_csv(folder / "votes.csv", names, rows)
    listed = ((n, rng.integers(n) if n else None, f"Post {n}") for n in range(posts))
    name = "comments.csv" if kind == "polis" else "posts.csv"
    write_csv(folder / name, ["post", "parent", "text"], listed)


def time_forum(folder: Path) -> None:
    timed(
        "Whole command", lambda progress: run(folder, folder / "out", ImbalanceOptions(), progress)
    )
    dataset = timed("Read", lambda progress: load(folder, progress))
    result = timed("Analyse", lambda progress: analyze(dataset, progress=progress))
    print(f"  {len(result.pairs):,} pairs")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the imbalance analysis.")
    parser.add_argument("kind", choices=SIZES)
    kind = parser.parse_args().kind
    for posts, votes in SIZES[kind]:
        print(f"{posts:,} posts, {votes:,} votes")
        with tempfile.TemporaryDirectory() as name:
            write_forum(Path(name), kind, posts, votes)
            time_forum(Path(name))


if __name__ == "__main__":
    main()
