"""Whether one measure's past helps to predict another beyond that one's own past (Fig. 3).

A series has the shape (rooms, rounds, seats), with NaN where it is unknown.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import fdtrc

from swaylab.analyses import Progress
from swaylab_analysis.arrays import Floats, Mask, divide
from swaylab_analysis.clustered import Effect, clustered_effects
from swaylab_analysis.influence import measures
from swaylab_analysis.influence.hypotheses.discoveries import benjamini_hochberg
from swaylab_analysis.influence.teams import Teams, by_stratum
from swaylab_analysis.resampling import LEVEL

PATHS = (
    ("expertise", "persuasiveness"),
    ("confidence", "persuasiveness"),
    ("expertise", "confidence"),
    ("persuasiveness", "confidence"),
)
LAGS = (1, 2)
# Rooms are shuffled until about this many pairs of strangers have been tested.
STRANGERS = 2000
MAX_SHUFFLES = 10
_NEGLIGIBLE = 1e-9

Pair = tuple[Floats, Floats]
"""A cause and an effect, in teams of one size, condition and version."""


def granger_tests(
    batches: Sequence[Teams], seed: int, progress: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The pooled tests, and the shares of members whose own test is significant.

    A path must show both across members and within them. Alone, the first would take members who
    are steadily high on two measures for a path, and the second a path for its reverse as well.
    """
    alike = [teams for stratum in by_stratum(batches).values() for teams in stratum]
    series = [_series(teams) for teams in alike or batches]
    pooled = []
    by_member = []
    for cause, effect in PATHS:
        pairs = [(measured[cause], measured[effect]) for measured in series]
        for lags in LAGS:
            progress(f"Granger test of {cause} on {effect}, lag {lags}")
            labels = {"cause": cause, "effect": effect, "lags": lags}
            within = pooled_granger(pairs, lags, within_members=True)
            confirmation = {"estimate_within": within.estimate, "p_within": within.p}
            pooled.append(labels | asdict(pooled_granger(pairs, lags)) | confirmation)
            by_member.append(labels | _rates(pairs, lags, np.random.default_rng(seed)))
    table = pd.DataFrame(pooled)
    weaker = table[["p", "p_within"]].max(axis="columns", skipna=False)
    opposed = weaker.notna() & (table.estimate * table.estimate_within < 0)
    table["p_adjusted"] = benjamini_hochberg(weaker.mask(opposed, 1.0))
    return table, pd.DataFrame(by_member)


def pooled_granger(pairs: Sequence[Pair], lags: int, within_members: bool = False) -> Effect:
    """The sum of the cause's lagged coefficients in one regression for all, clustered by room.

    Each round's mean is taken out first, since a trend that all teams share is no evidence.
    `within_members` also takes out each member's own mean.
    """
    parts = []
    rooms = []
    numbered = 0
    for cause, effect in pairs:
        rows = _lagged(cause, effect, lags)
        known = np.asarray(np.isfinite(rows).all(axis=-1, keepdims=True))
        rows = _centred(rows, known, axis=(0, 2))
        if within_members:
            rows = _centred(rows, known, axis=(1,))
        parts.append(rows[known[..., 0]])
        rooms.append(numbered + np.nonzero(known)[0])
        numbered += len(rows)
    outcome, own, nearest, further = np.split(np.concatenate(parts), [1, 1 + lags, 2 + lags], 1)
    design = np.hstack([nearest, further - nearest, own])
    return clustered_effects(design, outcome[:, 0], np.concatenate(rooms))[0]


def member_granger(cause: Floats, effect: Floats, lags: int) -> Floats:
    """The p-value of each member's own F test, as (rooms, seats).

    NaN with too few rounds, or where a series is so flat that there is nothing to test.
    """
    rows = np.swapaxes(_lagged(cause, effect, lags), 1, 2)
    known = np.isfinite(rows).all(axis=-1, keepdims=True)
    freedom = known.sum(axis=(-2, -1)) - 2 * lags - 1
    p_values = np.full(freedom.shape, np.nan)
    enough = freedom > 0
    if not enough.any():
        return p_values
    # With the outcome last, the last column of R splits its sum of squares among the terms.
    ordered = np.concatenate([known, rows[..., 1:], rows[..., :1]], axis=-1)
    triangle = np.asarray(np.linalg.qr(np.where(known, ordered, 0.0)[enough], mode="r"))
    squares = np.square(triangle[..., -1])
    statistic = divide(squares[:, -1 - lags : -1].mean(axis=-1) * freedom[enough], squares[:, -1])
    testable = np.abs(np.diagonal(triangle, axis1=-2, axis2=-1)).min(axis=-1) > _NEGLIGIBLE
    p_values[enough] = np.where(testable, fdtrc(lags, freedom[enough], statistic), np.nan)
    return p_values


def _centred(rows: Floats, known: Mask, axis: tuple[int, ...]) -> Floats:
    totals = np.where(known, rows, 0.0).sum(axis=axis, keepdims=True)
    return rows - divide(totals, known.sum(axis=axis, keepdims=True))


def _series(teams: Teams) -> dict[str, Floats]:
    return {
        "expertise": np.where(teams.played[..., None], teams.expertise, np.nan),
        "confidence": measures.confidence(teams.matrices),
        "persuasiveness": measures.local_persuasiveness(teams.matrices),
    }


def _lagged(cause: Floats, effect: Floats, lags: int) -> Floats:
    """A last axis of the effect now, its own past, and the cause's past, the nearest first."""
    before_the_start = ((0, 0), (lags, 0), (0, 0))
    causes, effects = (
        sliding_window_view(np.pad(x, before_the_start, constant_values=np.nan), lags + 1, axis=1)
        for x in (cause, effect)
    )
    return np.concatenate([effects[..., ::-1], causes[..., -2::-1]], axis=-1)


def _rates(pairs: Sequence[Pair], lags: int, rng: np.random.Generator) -> dict[str, float]:
    real = np.concatenate([member_granger(*pair, lags).ravel() for pair in pairs])
    tested = int(np.isfinite(real).sum())
    each = sum(cause.shape[0] * cause.shape[2] ** 2 for cause, _ in pairs)
    shuffles = min(MAX_SHUFFLES, math.ceil(STRANGERS / each)) if tested else 0
    shuffled = np.concatenate([np.empty(0), *_with_strangers([*pairs] * shuffles, lags, rng)])
    rates: dict[str, float] = {"members": tested}
    return rates | _significant("significant", real) | _significant("shuffled", shuffled)


def _with_strangers(pairs: Sequence[Pair], lags: int, rng: np.random.Generator) -> Iterator[Floats]:
    """The tests with the cause taken from another room: from each of its seats in turn."""
    for cause, effect in pairs:
        if len(cause) > 1:
            ring = rng.permutation(len(cause))
            for turn in range(cause.shape[-1]):
                strangers = np.roll(cause[np.roll(ring, 1)], turn, axis=-1)
                yield member_granger(strangers, effect[ring], lags).ravel()


def _significant(name: str, p_values: Floats) -> dict[str, float]:
    made = p_values[np.isfinite(p_values)]
    return {
        name: float(divide((made < LEVEL).sum(), len(made))),
        f"{name}_adjusted": float(divide((benjamini_hochberg(made) < LEVEL).sum(), len(made))),
    }
