"""Rows of shares."""

import numpy as np

from swaylab_analysis.arrays import Floats


def centred(rows: Floats) -> Floats:
    """Rows that sum to 0, so that adding them to shares keeps the total."""
    return np.asarray(rows - rows.mean(axis=-1, keepdims=True))


def project(rows: Floats) -> Floats:
    """The nearest rows that are non-negative and sum to 1."""
    largest_first = -np.sort(-rows, axis=-1)
    shifts = (largest_first.cumsum(axis=-1) - 1) / np.arange(1, rows.shape[-1] + 1)
    return np.asarray(np.maximum(rows - shifts.max(axis=-1, keepdims=True), 0.0))
