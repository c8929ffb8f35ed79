"""Whether the number of peers mattered, and whether their pattern did beyond that.

Both tests rest on a logistic regression with a level for each step of each stratum, so neither a
trend in time nor a version nor another setting can pass for an effect of peers. Variances come
from whole participants, so they hold however one person's choices depend on each other.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import chdtrc, expit, stdtr, stdtrit

from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.resampling import LEVEL, MIN_ROOMS
from swaylab_analysis.strata import indicators

BY_PATTERN = "pooled_by_pattern"
ESTIMATE = ["estimate", "std_error", "low", "high", "p_value"]
_CELL = ["stratum", "pattern", "time", "signals"]
# A normal prior this wide, in log-odds, only keeps a step at which nobody adopts finite.
_PRIOR_SD = 100.0
_MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class Cells:
    """Choices, counted for each stratum, pattern, time and number of signals."""

    table: pd.DataFrame
    """Those four, and condition, trials and adoptions."""
    cell: Integers
    person: Integers
    adopted: Floats

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Cells":
        """From `Games.with_peers`, without the patterns that too few people met."""
        met = rows.groupby(["stratum", "pattern"]).participant.transform("nunique")
        rows = rows[met >= MIN_ROOMS]
        grouped = rows.groupby(_CELL)
        table = grouped.agg(
            condition=("condition", "first"),
            trials=("adopted", "size"),
            adoptions=("adopted", "sum"),
        )
        person = pd.factorize(rows.participant)[0]
        return cls(
            table.reset_index(),
            np.asarray(grouped.ngroup(), np.int64),
            person,
            rows.adopted.to_numpy(),
        )

    def levels(self, *names: str) -> Floats:
        """A column for each value that these columns take in each stratum."""
        groups = [self.table.groupby(["stratum", name]).ngroup() for name in names]
        return np.hstack([indicators(group) for group in groups])

    def fit(self, design: Floats) -> tuple[Floats, Floats, Floats]:
        """The coefficients, each cell's chance, and the information."""
        trials = self.table.trials.to_numpy()
        adoptions = self.table.adoptions.to_numpy()
        coefficients = np.zeros(design.shape[1])
        prior = np.eye(len(coefficients)) / _PRIOR_SD**2
        for _ in range(_MOST_STEPS):
            chance = expit(design @ coefficients)
            information = design.T * (trials * chance * (1 - chance)) @ design + prior
            gradient = design.T @ (adoptions - trials * chance) - prior @ coefficients
            step = np.linalg.solve(information, gradient)
            if step @ gradient < 1e-12:
                break
            coefficients += step / max(1, np.abs(design @ step).max() / 2)
        return coefficients, chance, information

    def scores(self, chance: Floats, columns: Floats) -> Floats:
        """(people, columns): each person's residuals, weighted by these (cells, columns)."""
        residuals = csr_array((self.adopted - chance[self.cell], (self.person, self.cell)))
        return np.asarray(residuals @ columns)

    def estimates(self, levels: Floats, terms: Floats) -> Floats:
        """A row of `ESTIMATE` for each of the terms, beside the levels."""
        design = np.hstack([levels, terms])
        coefficients, chance, information = self.fit(design)
        own = slice(levels.shape[1], None)
        inverse = np.linalg.inv(information)
        influence = self.scores(chance, design @ inverse[:, own])
        people = len(influence)
        freedom = people - len(self.table.groupby(["stratum", "pattern"]))
        # With few adoptions the residuals can all be small by chance, and the model knows better.
        clustered = np.square(influence).sum(axis=0) * people / freedom
        estimate = coefficients[own]
        error = np.sqrt(np.maximum(clustered, np.diag(inverse)[own]))
        margin = stdtrit(freedom, 1 - LEVEL / 2) * error
        p_value = 2 * stdtr(freedom, -np.abs(estimate / error))
        return np.column_stack([estimate, error, estimate - margin, estimate + margin, p_value])

    def identified(self, levels: Floats, terms: Floats) -> list[int]:
        """The terms that are no blend of the levels and the terms before them."""
        kept: list[int] = []
        if self.table.adoptions.sum() >= MIN_ROOMS:
            left = terms - levels @ np.linalg.lstsq(levels, terms)[0]
            for term in range(terms.shape[1]):
                if np.linalg.matrix_rank(left[:, [*kept, term]], tol=1e-6) > len(kept):
                    kept.append(term)
        return kept


def signals_effect(cells: Cells) -> pd.DataFrame:
    """The log-odds that one more signal adds at the same step. No row if that never varies."""
    levels = cells.levels("time")
    signals = cells.table[["signals"]].to_numpy(float)
    rows = cells.estimates(levels, signals) if cells.identified(levels, signals) else None
    return pd.DataFrame(rows, columns=ESTIMATE)


def pattern_tables(cells: Cells) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each pattern's level beyond the step and the number of signals, and their score test.

    Each number of signals has a level of its own, so its effect may take any shape. A pattern
    without a row is the reference, or can't be told from the numbers that it shows.
    """
    levels = cells.levels("time", "signals")
    # From the most signals to the fewest, so that the weakest pattern is left as the reference.
    order = cells.table.groupby("pattern").signals.mean().sort_values(ascending=False).index
    patterns = (cells.table.pattern.to_numpy()[:, None] == order.to_numpy()).astype(float)
    kept = cells.identified(levels, patterns)
    names = cells.table.groupby("pattern").condition.first()[order[kept]]
    rows = cells.estimates(levels, patterns[:, kept]) if kept else None
    effects = pd.DataFrame(rows, columns=ESTIMATE).assign(status="ok")
    effects.insert(0, "term", [f"condition {name}" for name in names])
    effects.insert(0, "model", BY_PATTERN)
    effects.insert(0, "condition", "all")
    tests = [_score_test(cells, levels, patterns[:, kept])] if kept else []
    return effects, pd.DataFrame(tests, columns=["chi_squared", "df", "p_value"])


def _score_test(cells: Cells, levels: Floats, terms: Floats) -> tuple[float, int, float]:
    """Boos's generalised score test of adding the terms to the levels."""
    _, chance, information = cells.fit(levels)
    weight = cells.table.trials.to_numpy() * chance * (1 - chance)
    left = terms - levels @ np.linalg.solve(information, levels.T * weight @ terms)
    scores = cells.scores(chance, left)
    total = scores.sum(axis=0)
    variances = (scores.T @ scores, left.T * weight @ left)
    statistic = min(float(total @ np.linalg.pinv(variance) @ total) for variance in variances)
    return statistic, terms.shape[1], float(chdtrc(terms.shape[1], statistic))
