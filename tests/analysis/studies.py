"""Made-up team studies for tests: as DataFrames, as a Dataset, or as files."""

import json

import numpy as np
import pandas as pd

from swaylab.tables.writing import write_csv
from swaylab_analysis.influence import Dataset, InfluenceOptions, analyze
from swaylab_analysis.influence.omissions import Omission
from swaylab_analysis.provenance import Provenance
from swaylab_analysis.registry.influence import ANALYSIS

INFLUENCE = ["room", "round", "rater", "target", "chips"]
ANSWERS = ["room", "round", "question", "seat", "correct"]
MESSAGES = ["room", "round", "seat", "seconds", "text"]
REMARKS = ["Great idea!", "that is wrong", "B", "no clue, sorry", "I am sure it is Mars"]


def make_study(sizes=(4,), rounds=3, seed=0, missing=0.0, favour=0.0):
    """Influence and answers. `favour` is the weight that raters put on a member's true skill."""
    rng = np.random.default_rng(seed)
    influence, answers = [], []
    for number, size in enumerate(sizes, 1):
        room, seats = f"r{number}", [f"s{seat}" for seat in range(1, size + 1)]
        skills = rng.permutation(np.linspace(0.1, 0.9, size))
        for round_ in range(1, rounds + 1):
            for seat, skill in zip(seats, skills, strict=True):
                chips = np.maximum(0, rng.integers(0, 8, size) * 5 + np.round(favour * skills))
                chips[rng.integers(size)] += 5
                if rng.random() < missing:
                    chips[:] = np.nan
                influence += [(room, round_, seat, *to) for to in zip(seats, chips, strict=True)]
                answers += [(room, round_, q, seat, float(rng.random() < skill)) for q in "abcd"]
    return pd.DataFrame(influence, columns=INFLUENCE), pd.DataFrame(answers, columns=ANSWERS)


def team(matrices, correct=None, room="r1"):
    """One room from {round: chips by rater and target} and {round: one result for each seat}."""
    influence = [
        (room, round_, f"s{rater}", f"s{target}", chips)
        for round_, matrix in matrices.items()
        for rater, report in enumerate(matrix, 1)
        for target, chips in enumerate(report, 1)
    ]
    answers = [
        (room, round_, "a", f"s{seat}", result)
        for round_, results in (correct or {}).items()
        for seat, result in enumerate(results, 1)
    ]
    return (
        pd.DataFrame(influence, columns=INFLUENCE).astype({"chips": float}),
        pd.DataFrame(answers, columns=ANSWERS).astype({"round": int, "correct": float}),
    )


def make_chat(influence, seed=0, per_round=8):
    """Messages from random members, a few seconds apart."""
    rng = np.random.default_rng(seed)
    messages = [
        (room, round_, rng.choice(seats.unique()), 100.0 * round_ + 3 * turn, rng.choice(REMARKS))
        for (room, round_), seats in influence.groupby(["room", "round"]).target
        for turn in range(per_round)
    ]
    return pd.DataFrame(messages, columns=MESSAGES)


def write_lexicon(path):
    """Invented ratings under ANEW's headings."""
    path.write_text(
        "Description,Word No.,Valence Mean,Valence SD,Arousal Mean,Dominance Mean\n"
        "great,1,8,1,6,7\nwrong,2,2,1,5,3\nidea,3,6,1,4,5\n"
    )
    return path


def as_dataset(influence, answers, messages=None):
    nothing = Omission.BLANK_ANSWER.of_rooms([])
    return Dataset(influence, answers, messages, Provenance("test"), nothing)


def write_study(folder, influence, answers, messages=None, *, rooms=None, manifest=None):
    """`rooms` are (room, simulated_seats, status), and make the folder an export."""
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(folder / "influence.csv", INFLUENCE, influence.itertuples(index=False))
    write_csv(folder / "answers.csv", ANSWERS, answers.itertuples(index=False))
    if messages is not None:
        write_csv(folder / "messages.csv", list(messages), messages.itertuples(index=False))
    if rooms is not None:
        write_csv(folder / "rooms.csv", ["room", "simulated_seats", "status"], rooms)
        about = {"study": "pilot", "title": "A pilot", "rehearsal": False, **(manifest or {})}
        (folder / "manifest.json").write_text(json.dumps(about))
    return folder


def run(source, out, progress=lambda step: None, **options):
    """What the command does, with the options of `quickly`."""
    return ANALYSIS.run(source, out, quickly(**options), progress)


def analyzed(dataset, **options):
    return analyze(dataset, quickly(**options))


def quickly(**options):
    """No fitted models unless they are asked for, and then a short fit of the neural one."""
    return InfluenceOptions(**{"models": "fixed", "neural_steps": 3, **options})
