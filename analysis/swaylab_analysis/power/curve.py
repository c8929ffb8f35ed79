"""From tests on simulated studies to a power curve, with its Monte Carlo error."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats
from swaylab_analysis.imbalance.inference import jeffreys
from swaylab_analysis.power.studies import Study
from swaylab_analysis.resampling import LEVEL

_POINTS = 12


def sizes_up_to(largest: int, step: int) -> list[int]:
    """Multiples of `step`, closer together where a power curve is steep."""
    steps = np.linspace(0, 1, _POINTS + 1)[1:] ** 1.5 * (largest // step)
    return sorted({step * math.ceil(count) for count in steps})


def tally(study: Study, sizes: Sequence[int], rng: np.random.Generator) -> pd.DataFrame:
    """For each size: the shares of draws that were significant and that allowed a test."""
    rows = []
    for size in sizes:
        p = study.p_values(size, rng)
        rows.append((size, np.mean(p < LEVEL), np.isfinite(p).mean(), study.trials(size)))
    return pd.DataFrame(rows, columns=["participants", "power", "testable", "trials"])


def power_curve(tallies: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The mean over independent studies, with Jeffreys' interval on the trials they are worth."""
    by_size = pd.concat(tallies).groupby("participants")
    power = by_size.power.mean().to_numpy()
    trials = by_size.trials.sum().to_numpy()
    interval = jeffreys(power * trials, trials)
    columns = {
        "power": power,
        "low": interval.low,
        "high": interval.high,
        "testable": by_size.testable.mean(),
        "effective_trials": trials,
    }
    return pd.DataFrame(columns).reset_index()


def size_needed(sizes: Floats, power: Floats, wanted: float) -> float:
    """Where the line through the points last rises to `wanted`. NaN if it ends below."""
    short = np.flatnonzero(power < wanted)
    if not short.size:
        return float(sizes[0])
    last = short[-1]
    if last == len(sizes) - 1:
        return math.nan
    return float(np.interp(wanted, power[last : last + 2], sizes[last : last + 2]))
