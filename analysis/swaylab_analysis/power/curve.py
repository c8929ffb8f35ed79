"""From tests on simulated studies to a power curve, with its Monte Carlo error."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.imbalance.inference import jeffreys
from swaylab_analysis.power.studies import Study

LEVEL = 0.05
_POINTS = 14


def sizes_up_to(largest: int, step: int) -> list[int]:
    """Multiples of `step`, closer together where a power curve is steep."""
    steps = np.linspace(0, 1, _POINTS + 1)[1:] ** 1.5 * (largest // step)
    return sorted({step * math.ceil(count) for count in steps})


def tally(study: Study, sizes: Sequence[int], rng: np.random.Generator) -> pd.DataFrame:
    """For each size: the shares of draws that were significant and that allowed a test."""
    rows = []
    for size in sizes:
        p = study.p_values(size, rng)
        rows.append((size, np.mean(p < LEVEL), np.isfinite(p).mean(), study.parts(size), len(p)))
    return pd.DataFrame(rows, columns=["participants", "power", "testable", "parts", "draws"])


def power_curve(tallies: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Draws from one study overlap, so the error comes from how whole studies differ.

    The interval is Jeffreys', on the number of independent trials that would have that variance,
    shrunk for estimating the variance from few studies (Korn and Graubard). The number is never
    below that of the draws that share nobody, which Hoeffding's bound for U-statistics allows.
    """
    by_size = pd.concat(tallies).groupby("participants")
    power, studies = by_size.power.mean().to_numpy(), len(tallies)
    variance = by_size.power.var().to_numpy() / studies
    fewest, most = by_size.parts.sum().to_numpy(), by_size.draws.sum().to_numpy()
    shrinkage = (ndtri(0.975) / stdtrit(studies - 1, 0.975)) ** 2
    trials = np.clip(divide(power * (1 - power), variance, 0) * shrinkage, fewest, most)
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
    if (last := short[-1]) == len(sizes) - 1:
        return math.nan
    return float(np.interp(wanted, power[last : last + 2], sizes[last : last + 2]))
