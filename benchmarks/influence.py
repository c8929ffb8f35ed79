"""Time `analyze influence` on made-up studies shaped like the paper's.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/influence.py [TEAMS ...]

Each team has four members, nine rounds of five questions, and 261 messages with text. Times are
CPU seconds in one process, so they leave out starting Python and its imports.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cvxpy as cp
import numpy as np

from swaylab.tables.writing import write_csv
from swaylab_analysis.influence import InfluenceOptions, expertise_effect, load
from swaylab_analysis.influence.chat.features import with_chat
from swaylab_analysis.influence.command import run
from swaylab_analysis.influence.forecasting.convex import solve_linear
from swaylab_analysis.influence.forecasting.features import Encoder, available_features
from swaylab_analysis.influence.forecasting.training import Training, collect, entries
from swaylab_analysis.influence.teams import batch_teams

SEATS, ROUNDS, QUESTIONS, MESSAGES_PER_ROUND = 4, 9, 5, 29
WORDS = [
    "I",
    "think",
    "it",
    "is",
    "B",
    "C",
    "not",
    "sure",
    "good",
    "wrong",
    "maybe",
    "yes",
    "agree",
]
PENALTY = 1e-4


def write_study(folder: Path, teams: int) -> None:
    """Reports drift at random, which takes many shares to 0 and makes Eq. 6's bounds bind."""
    rng = np.random.default_rng(0)
    shape = (teams, ROUNDS)
    chips = np.full((*shape, SEATS, SEATS), 100 // SEATS)
    for round_ in range(1, ROUNDS):
        chips[:, round_] = 10 * rng.multinomial(10, chips[:, round_ - 1] / 100)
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
        ["room", "round", "seat", "seconds", "text"],
        (
            (
                room + 1,
                round_ + 1,
                int(seat),
                600 * round_ + 4 * turn,
                " ".join(rng.choice(WORDS, 4)),
            )
            for (room, round_, turn), seat in np.ndenumerate(speakers)
        ),
    )


def timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def time_report(folder: Path) -> None:
    marks = [time.process_time()]
    run(folder, folder / "report", InfluenceOptions(), lambda _: marks.append(time.process_time()))
    marks.append(time.process_time())
    silence = np.diff(marks).max()
    print(f"  Report: {marks[-1] - marks[0]:.1f} s, at most {silence:.1f} s between progress lines")


def time_eq_6(folder: Path) -> None:
    """Against cvxpy given every entry's residual and bound, vectorised."""
    dataset, options = load(folder), InfluenceOptions()
    batches, _ = with_chat(batch_teams(dataset)[0], dataset.messages, options, lambda _: None)
    training = Training(collect(batches), available_features(batches[0]), options, lambda _: None)
    designs = training.designs(Encoder.fit(training))
    inputs, reported, even = entries(designs)
    weights = cp.Variable(inputs.shape[1])
    fitted = even + inputs @ weights
    loss = cp.sum_squares(fitted - reported) / len(reported) + PENALTY * cp.norm1(weights[1:])
    problem = cp.Problem(cp.Minimize(loss), [fitted >= 0])
    plain = timed(lambda: problem.solve(cp.CLARABEL))
    optimum = problem.value
    ours = timed(lambda: weights.project_and_assign(solve_linear(designs, PENALTY)))
    print(
        f"  Eq. 6: {ours:.3f} s, objective {loss.value:.9f}, least share {fitted.value.min():.0e}"
    )
    print(f"  Plain: {plain:.3f} s, objective {optimum:.9f}, {plain / ours:.0f} times as long")


def time_primary_test(teams: int) -> None:
    rooms = np.repeat(np.arange(teams), SEATS)
    studies = np.random.default_rng(0).random((1000, 2, len(rooms)))
    seconds = timed(lambda: [expertise_effect(*study, rooms) for study in studies])
    print(f"  expertise_effect: {1000 * seconds / len(studies):.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the influence analysis.")
    parser.add_argument("teams", type=int, nargs="*", default=[31, 310])
    for teams in parser.parse_args().teams:
        print(f"{teams:,} teams")
        with tempfile.TemporaryDirectory() as name:
            write_study(Path(name), teams)
            time_report(Path(name))
            time_eq_6(Path(name))
        time_primary_test(teams)


if __name__ == "__main__":
    main()
