"""Whether two halves of the voters agree on the scores."""

import itertools

import numpy as np
import pandas as pd

from swaylab.analyses import Progress
from swaylab_analysis.arrays import Floats, Integers, Mask
from swaylab_analysis.imbalance.counting import PANELS, Pairs
from swaylab_experiments.forum import camps

SPLITS = 10
TOP = 10
# With fewer, two top lists would overlap by half by chance alone.
MIN_PAIRS = 2 * TOP
COLUMNS = ["score", "top_overlap", "chance_overlap", "correlation", "pairs", "splits"]


def split_half(pairs: Pairs, pseudo_votes: float, seed: int, progress: Progress) -> pd.DataFrame:
    """Means over random splits, among the pairs that have both camps in both halves."""
    # The first panel stays on one side, or each split would come twice.
    halves = [(0, *rest) for rest in itertools.combinations(range(1, PANELS), PANELS // 2 - 1)]
    rng = np.random.default_rng(seed)
    rows = []
    for number, half in enumerate(rng.permutation(halves)[:SPLITS], 1):
        progress(f"Splitting the voters: {number} of {SPLITS}")
        one = pairs.by_panel[half].sum(axis=0, dtype=np.int64)
        sides = one, pairs.counts - one
        scored = _has_both_camps(sides[0]) & _has_both_camps(sides[1])
        amount = int(scored.sum())
        if amount < MIN_PAIRS:
            continue
        for name, shrinkage in ("imbalance", 0.0), ("shrunken", pseudo_votes):
            first, second = (camps.imbalance(side[scored], shrinkage) for side in sides)
            overlap = len(np.intersect1d(_top(first, rng), _top(second, rng)))
            rows.append((name, overlap, TOP**2 / amount, _correlation(first, second), amount))
    scores = pd.DataFrame(rows, columns=COLUMNS[:-1]).groupby("score")
    return scores.mean().assign(splits=scores.size()).reset_index()


def _has_both_camps(counts: Integers) -> Mask:
    return (counts[:, 0] + counts[:, 1] > 0) & (counts[:, 2] + counts[:, 3] > 0)


def _top(scores: Floats, rng: np.random.Generator) -> Integers:
    """Ties go by lot, or both halves would settle them alike and seem to agree."""
    return np.argpartition(-abs(scores) + 1e-12 * rng.random(len(scores)), TOP)[:TOP]


def _correlation(first: Floats, second: Floats) -> float:
    if min(first.std(), second.std()) < 1e-12:
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])
