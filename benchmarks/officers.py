"""Fit the simulated cyber-defense player to the figures that Sarkar et al. published.

    python benchmarks/officers.py

The fit is by the method of moments, on a vectorised copy of the player's rule, with each figure
weighted by its standard error. It prints the parameters, and what real rehearsals then give.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from scipy.special import expit

from swaylab.cli import run
from swaylab_experiments.cyberdefense.settings import PATTERNS

PEOPLE, PROVIDERS, ALONE, STEPS = 10_000, 6, 12, 18
OPTIMAL, INFLUENCE = 0, 1
SIZES = {"NM": 55, "UM": 71, "LC": 79, "DC": 81, "EC": 71}
# Table 2, as mean and SD.
ATTACKS = {
    "NM": (104.77, 10.99),
    "UM": (106.44, 9.46),
    "LC": (103.87, 9.91),
    "DC": (104.87, 8.39),
    "EC": (103.50, 8.38),
}
# Section 5.2: optimal choices in the six steps with peers, as mean and SD.
LATE_OPTIMAL = {"UM": (3.8, 2.53), "LC": (3.0, 2.4)}
# Table 3's M0, as intercept and slope. Its standard errors put about 0.018 on a mean share.
ADOPTION = {"LC": (-1.79, 0.08), "DC": (-3.08, 0.32), "EC": (-0.67, -0.12)}
ADOPTION_ERROR = 0.018


def published() -> pd.DataFrame:
    rows = {}
    for figure, table in ("attacks", ATTACKS), ("late optimal", LATE_OPTIMAL):
        for name, (mean, sd) in table.items():
            rows[figure, name] = (mean, sd / np.sqrt(SIZES[name]))
            rows[f"SD of {figure}", name] = (sd, sd / np.sqrt(2 * SIZES[name]))
    for name, (intercept, slope) in ADOPTION.items():
        rows["adoption", name] = (expit(intercept + slope * np.arange(1, 7)).mean(), ADOPTION_ERROR)
    return pd.DataFrame(rows, index=["published", "error"]).T.sort_index()


def moments(games: dict[str, np.ndarray]) -> pd.Series:
    """From each condition's (people, steps) choices."""
    found = {}
    for name, choices in games.items():
        best = choices == OPTIMAL
        totals = {"attacks": 5 * STEPS + 2 * best.sum(1), "late optimal": best[:, ALONE:].sum(1)}
        for figure, values in totals.items():
            found[figure, name] = values.mean()
            found[f"SD of {figure}", name] = values.std()
        found["adoption", name] = (choices[:, ALONE:] == INFLUENCE).mean()
    return pd.Series(found)


def play(parameters: np.ndarray, pattern: str) -> np.ndarray:
    settling, curiosity, conformity = parameters
    rng, everybody = np.random.default_rng(0), np.arange(PEOPLE)
    signals = [0] * ALONE + [int(count) for count in pattern.split()]
    tried, choices = np.zeros((PEOPLE, PROVIDERS), bool), np.zeros((PEOPLE, STEPS), int)
    settled = np.zeros(PEOPLE, bool)
    for step in range(STEPS):
        settles, follows, explores = rng.random((3, PEOPLE))
        order = rng.random((PEOPLE, PROVIDERS))
        choice = (order + (explores < curiosity)[:, None] * ~tried).argmax(axis=1)
        if step >= ALONE and pattern:
            peers = rng.integers(PROVIDERS - 1, size=(PEOPLE, 6))
            peers += peers >= INFLUENCE
            peers[:, : signals[step]] = INFLUENCE
            counts = (peers[..., None] == np.arange(PROVIDERS)).sum(axis=1)
            favourite = (counts + rng.random(counts.shape) / 2).argmax(axis=1)
            choice = np.where(follows < conformity * counts.max(axis=1) / 6, favourite, choice)
        knows_best = tried[:, OPTIMAL] & (tried.sum(axis=1) > 1)
        settled |= knows_best & (settles < settling)
        choices[:, step] = np.where(settled, OPTIMAL, choice)
        tried[everybody, choices[:, step]] = True
    return choices


def rehearsed() -> dict[str, np.ndarray]:
    with tempfile.TemporaryDirectory() as name:
        run(["rehearse", "cyberdefense", "--participants=3570", f"--out={name}/export"])
        rows = pd.read_csv(Path(name) / "export/choices.csv")
    roles = [rows.choice == rows.optimal, rows.choice == rows.influence_choice]
    rows["role"] = np.select(roles, [OPTIMAL, INFLUENCE], 2)
    table = rows.pivot(index=["condition", "participant"], columns="step", values="role")
    return {name: table.loc[name].to_numpy() for name in PATTERNS}


def main() -> None:
    table = published()

    def misfit(parameters: np.ndarray) -> pd.Series:
        games = {name: play(parameters, pattern) for name, pattern in PATTERNS.items()}
        return (moments(games)[table.index] - table.published) / table.error

    best = least_squares(misfit, [0.1, 0.5, 0.5], bounds=(0, 1), diff_step=0.05, max_nfev=15)
    print("settling, curiosity and conformity:", best.x.round(3))
    print(f"chi-squared {2 * best.cost:.1f} on {len(table) - len(best.x)} degrees of freedom")
    table["fitted"] = table.published + best.fun * table.error
    print(table.assign(rehearsed=moments(rehearsed())).round(3).to_string())


if __name__ == "__main__":
    main()
