"""Exact tests of two-by-two tables, whose four counts are in the order of `camps`."""

from functools import reduce

import numpy as np
from scipy.special import gammaln

from swaylab_analysis.arrays import Floats, Integers


def stratified_p(counts: Integers) -> Floats:
    """Birch's exact form of the Mantel-Haenszel test, for each row of (tests, strata, 4) counts.

    It is twice the smaller tail of the first cells' sum, given every stratum's margins. With one
    stratum it is Fisher's test.
    """
    a, b, c, d = np.moveaxis(counts, -1, 0)
    is_free = np.minimum(a, d) + np.minimum(b, c) > 0
    p_values = fisher_p((counts * is_free[..., None]).sum(axis=1))
    log_factorials = gammaln(np.arange(counts.sum(axis=-1).max(initial=0) + 1) + 1)
    for test in np.flatnonzero(is_free.sum(axis=1) > 1):
        p_values[test] = _convolved_p(counts[test, is_free[test]], log_factorials)
    return p_values


def _convolved_p(tables: Integers, log_factorials: Floats) -> float:
    chances = []
    observed = 0
    for a, b, c, d in tables.tolist():
        shifts = np.arange(-min(a, d), min(b, c) + 1)
        logs = -log_factorials[[a + shifts, b - shifts, c - shifts, d + shifts]].sum(axis=0)
        weights = np.exp(logs - logs.max())
        chances.append(weights / weights.sum())
        observed += min(a, d)
    total = reduce(np.convolve, chances)
    return float(min(1, 2 * total[: observed + 1].sum(), 2 * total[observed:].sum()))


def fisher_p(counts: Integers) -> Floats:
    """Fisher's exact test of each row of (pairs, 4) counts: twice the smaller tail, at most 1.

    scipy's hypergeometric distribution takes too long for a hundred thousand tables.
    """
    a, b, c, d = counts.T
    # Swap the columns where needed, so that the smaller tail is where the first cell falls.
    a, b, c, d = np.where(a * d > b * c, [b, a, d, c], [a, b, c, d]).astype(float)
    margins = gammaln(np.array([a + b, c + d, a + c, b + d]) + 1).sum(axis=0)
    term = np.exp(margins - gammaln(np.array([a, b, c, d, a + b + c + d]) + 1).sum(axis=0))
    tail = term.copy()
    rows = np.arange(len(term))
    while rows.size:
        term = term * a * d / ((b + 1) * (c + 1))
        tail[rows] += term
        going = term > 1e-12 * tail[rows]
        rows = rows[going]
        term = term[going]
        a = a[going] - 1
        b = b[going] + 1
        c = c[going] + 1
        d = d[going] - 1
    doubled: Floats = np.minimum(1, 2 * tail)
    return doubled
