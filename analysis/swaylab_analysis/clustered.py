"""Least squares with errors clustered by room, corrected for having few rooms.

The variance is Bell and McCaffrey's bias-reduced one (CR2), and tests use the t distribution with
their Satterthwaite degrees of freedom. The usual sandwich rejects too often at 20 rooms.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.resampling import LEVEL, MIN_ROOMS, NEGLIGIBLE


@dataclass(frozen=True)
class Effect:
    """A coefficient with its 95% interval and its two-sided test against 0.

    All is NaN if the data can't identify it, and all but the estimate with under five rooms.
    """

    estimate: float = math.nan
    standard_error: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    degrees_of_freedom: float = math.nan
    observations: int = 0
    rooms: int = 0


def clustered_effects(design: Floats, outcome: Floats, rooms: ArrayLike) -> list[Effect]:
    """The effect of each column of `design`, which has no blanks and a row for each observation."""
    names, room = np.unique(rooms, return_inverse=True)
    counts = {"observations": len(outcome), "rooms": len(names)}
    if not is_identified(design):
        return [Effect(**counts)] * design.shape[1]
    basis, triangle = np.linalg.qr(design)
    contrasts = np.linalg.inv(triangle).T
    coordinates = outcome @ basis
    estimates = coordinates @ contrasts
    if len(names) < MIN_ROOMS:
        return [Effect(estimate, **counts) for estimate in estimates.tolist()]
    order = np.argsort(room, kind="stable")
    starts = np.searchsorted(room[order], np.arange(len(names)))
    basis, residuals = basis[order], (outcome - basis @ coordinates)[order]
    grams = np.add.reduceat(basis[:, :, None] * basis[:, None, :], starts)
    scores = np.add.reduceat(basis * residuals[:, None], starts)
    errors, freedom = _errors_and_freedom(grams, scores, contrasts)
    errors = np.where(errors > NEGLIGIBLE, errors, np.nan)
    reach = errors * stdtrit(freedom, 1 - LEVEL / 2)
    p = 2 * stdtr(freedom, -np.abs(estimates / errors))
    rows = np.column_stack([estimates, errors, estimates - reach, estimates + reach, p, freedom])
    return [Effect(*row, **counts) for row in rows.tolist()]


def is_identified(design: Floats) -> bool:
    """Whether there are more rows than columns, and no column is a blend of the others."""
    rows, columns = design.shape
    return bool(rows > columns and np.linalg.matrix_rank(design, tol=NEGLIGIBLE) == columns)


def _errors_and_freedom(grams: Floats, scores: Floats, contrasts: Floats) -> tuple[Floats, Floats]:
    """From each room's QᵀQ and Qᵀe, where Q is an orthonormal basis of the design.

    (I − QQᵀ)^−½ Q equals Q (I − QᵀQ)^−½, so no matrix grows with the size of a room.
    """
    leverages, axes = np.linalg.eigh(grams)
    slack = np.where(1 - leverages > NEGLIGIBLE, 1 - leverages, np.inf)
    adjusted = (axes / np.sqrt(slack)[:, None, :]) @ np.swapaxes(axes, 1, 2) @ contrasts
    errors = np.sqrt(np.square(np.einsum("rk,rkc->rc", scores, adjusted)).sum(axis=0))
    fitted = grams @ adjusted
    own = (adjusted * fitted).sum(axis=1)
    shared = np.square(fitted).sum(axis=1)
    across = np.square(np.einsum("rkc,rlc->ckl", fitted, fitted)).sum(axis=(1, 2))
    spread = (own * (own - 2 * shared)).sum(axis=0) + across
    return errors, divide(np.square((own - shared).sum(axis=0)), spread)
