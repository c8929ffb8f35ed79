"""Made-up cyber-defense studies with a known truth."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

PATTERNS = {
    "NM": [0, 0, 0, 0, 0, 0],
    "UM": [1, 1, 1, 1, 1, 1],
    "LC": [1, 2, 3, 4, 5, 6],
    "DC": [1, 1, 1, 4, 5, 6],
    "EC": [4, 5, 6, 6, 6, 6],
}
BY_COUNT = [0.10, 0.09, 0.15, 0.20, 0.25, 0.29, 0.33]
"""Chances of adopting with 0 to 6 peers, whose log-odds don't rise evenly."""


def make_choices(size=20, patterns=PATTERNS, alone=2, intercept=-2, slope=0.3, sd=1, seed=0):
    """Log-odds of adopting are the intercept, a participant's own level and slope × signals."""
    rng = np.random.default_rng(seed)
    parts = []
    for number, (condition, pattern) in enumerate(patterns.items()):
        signals = np.array([0] * alone + list(pattern))
        level = intercept + sd * rng.standard_normal((size, 1))
        adopted = rng.random((size, len(signals))) < expit(level + slope * signals)
        optimal = rng.integers(4, size=(size, 1))
        offset = np.where(adopted, 1, rng.choice([0, 0, 2, 3], adopted.shape))
        part = {
            "participant": np.repeat(np.arange(size) + number * size + 1, len(signals)),
            "condition": condition,
            "step": np.tile(np.arange(len(signals)) + 1, size),
            "choice": ((optimal + offset) % 4 + 1).ravel(),
            "optimal": np.repeat(optimal + 1, len(signals)),
            "influence_choice": np.repeat((optimal + 1) % 4 + 1, len(signals)),
            "signals": np.tile(signals, size),
        }
        parts.append(pd.DataFrame(part))
    return pd.concat(parts, ignore_index=True)


def uneven_choices(
    rng, size, patterns, providers=6, version=1, by_count=None, trend=0.6, habit=0.3, sd=1
):
    """Games of three steps alone and six with peers, with leavers and timeouts.

    People differ by `sd` in their log-odds of adopting, which `trend` lifts in mid-game. They
    repeat their last choice with chance `habit`. Peers matter only through `by_count`.
    """
    signals = np.repeat([[0, 0, 0, *pattern] for pattern in patterns.values()], size, axis=0)
    people, steps = signals.shape
    usual = logit(np.take(by_count or [0.7 / providers] * 7, signals))
    level = sd * rng.standard_normal((people, 1)) + trend * np.array([0, 0, 0, 0, 1, 2, 1, 0, -1])
    finds_best = rng.random(signals.shape) < rng.beta(0.6, 0.6, (people, 1))
    offset = np.where(finds_best, 0, rng.integers(2, providers, size=signals.shape))
    offset[rng.random(signals.shape) < expit(usual + level)] = 1
    for step in range(1, steps):
        offset[:, step] = np.where(rng.random(people) < habit, offset[:, step - 1], offset[:, step])
    optimal = rng.integers(providers, size=(people, 1))
    condition = np.repeat(list(patterns), size)
    columns = {
        "participant": np.array([f"{version} {c} {n}" for n, c in enumerate(condition)])[:, None],
        "condition": condition[:, None],
        "version": version,
        "step": np.arange(steps) + 1,
        "social": np.arange(steps) >= 3,
        "choice": np.where(
            rng.random(signals.shape) < 0.03, np.nan, (optimal + offset) % providers
        ),
        "optimal": optimal,
        "influence_choice": (optimal + 1) % providers,
        "signals": signals,
    }
    rows = pd.DataFrame({k: np.broadcast_to(v, signals.shape).ravel() for k, v in columns.items()})
    last = np.where(rng.random(people) < 0.1, rng.integers(1, steps, people), steps)
    return rows[rows.step <= last.repeat(steps)]


def typed_games(games, signals, condition="A"):
    """A game is a letter for each step: i(nfluence), o(ptimal), x (another) or - (a timeout)."""
    rows = [
        (
            f"{condition}{person}",
            condition,
            step,
            None if letter == "-" else letter,
            "o",
            "i",
            shown,
        )
        for person, game in enumerate(games, 1)
        for step, (letter, shown) in enumerate(zip(game, signals, strict=False), 1)
    ]
    names = ["participant", "condition", "step", "choice", "optimal", "influence_choice", "signals"]
    return pd.DataFrame(rows, columns=names)


def write_choices(folder, choices, **how):
    folder.mkdir(parents=True, exist_ok=True)
    choices.to_csv(folder / "choices.csv", index=False, **how)
    return folder
