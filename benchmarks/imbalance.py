"""Time `analyze imbalance` on made-up votes, and check the primary test's calibration.

python benchmarks/imbalance.py polis|tree|export|test
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from stopwatch import timed

from swaylab.tables.writing import write_csv
from swaylab_analysis.imbalance import ImbalanceOptions, analyze, compare_rates, load
from swaylab_analysis.imbalance.command import run

SIZES = {"polis": [(200, 50_000), (632, 500_000)], "tree": [(1000, 10**5), (10_000, 10**6)]}
SIZES["export"] = SIZES["tree"]
VOTES_PER_VOTER = 100
STUDIES = 10_000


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


def calibrate() -> None:
    """Three re-votes each, correlated at a third within a person, and no effect."""
    rng = np.random.default_rng(0)
    for arms, each, rate in (2, 10, 0.3), (2, 50, 0.1), (6, 10, 0.1), (6, 50, 0.05), (6, 200, 0.1):
        arm, asked = np.repeat(range(arms), each), np.full(arms * each, 3)
        studies = rng.binomial(asked, rng.beta(2 * rate, 2 * (1 - rate), (STUDIES, len(arm))))
        start = time.process_time()
        rejected = np.mean([compare_rates(study, asked, arm).p_value < 0.05 for study in studies])
        spent = (time.process_time() - start) / STUDIES * 1e6
        print(f"{arms} arms of {each}, rate {rate}: {rejected:.1%} rejected, {spent:.0f} µs each")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the imbalance analysis.")
    parser.add_argument("kind", choices=[*SIZES, "test"])
    if (kind := parser.parse_args().kind) == "test":
        calibrate()
    for posts, votes in SIZES.get(kind, []):
        print(f"{posts:,} posts, {votes:,} votes")
        with tempfile.TemporaryDirectory() as name:
            write_forum(Path(name), kind, posts, votes)
            time_forum(Path(name))


if __name__ == "__main__":
    main()
