"""Made-up cyber-defense studies with a known truth."""

import numpy as np
import pandas as pd
from scipy.special import expit

PATTERNS = {
    "NM": [0, 0, 0, 0, 0, 0],
    "UM": [1, 1, 1, 1, 1, 1],
    "LC": [1, 2, 3, 4, 5, 6],
    "DC": [1, 1, 1, 4, 5, 6],
    "EC": [4, 5, 6, 6, 6, 6],
}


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
