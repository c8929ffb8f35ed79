"""What an influence matrix and a team's answers say about each member.

Matrices have the shape (..., raters, targets) and rows that sum to 1; a missing report is a row of
NaN. Equation numbers are those of Askarisichani et al.
"""

import numpy as np

from swaylab_analysis.arrays import Floats, Mask, divide

# 100 chips don't divide by three: 34, 33, 33 is as even as a report can be.
EVEN_WITHIN = 0.0099
SAME_WITHIN = 1e-9


def report_shares(chips: Floats) -> Floats:
    """Divide each report by its own sum. With a blank, or a sum of 0, the whole row is NaN."""
    return divide(chips, chips.sum(axis=-1, keepdims=True))


def is_reported(matrices: Floats) -> Mask:
    """Whether each rater's report is there, shape (..., raters)."""
    return np.asarray(np.isfinite(matrices).all(axis=-1))


def is_complete(matrices: Floats) -> Mask:
    """Whether every member's report is there, shape (...)."""
    return np.asarray(is_reported(matrices).all(axis=-1))


def expertise(correct: Floats, answered: Floats) -> Floats:
    """Correct ÷ answered so far, from counts of shape (..., rounds, seats). NaN before any."""
    return divide(correct.cumsum(axis=-2), answered.cumsum(axis=-2))


def normalized_expertise(expertise: Floats) -> Floats:
    """Each member's share of the team's expertise (Eq. 1); uniform when nobody has any."""
    return divide(expertise, expertise.sum(axis=-1, keepdims=True), 1 / expertise.shape[-1])


def perceived_expertise(matrices: Floats, expertise: Floats) -> Floats:
    """Expertise weighted by confidence (Eq. 2); Eq. 1 where the weights sum to zero."""
    weighted = confidence(matrices) * expertise
    return divide(weighted, weighted.sum(axis=-1, keepdims=True), normalized_expertise(expertise))


def confidence(matrices: Floats) -> Floats:
    """The share that members keep for themselves (Eq. 12)."""
    return np.diagonal(matrices, axis1=-2, axis2=-1)


def without_self_weights(matrices: Floats) -> Floats:
    """The matrices with zeros on the diagonal."""
    return np.where(np.eye(matrices.shape[-1], dtype=bool), 0.0, matrices)


def local_persuasiveness(matrices: Floats) -> Floats:
    """The mean share that a member gets from teammates (Eq. 13); NaN unless all have reported."""
    return divide(without_self_weights(matrices).sum(axis=-2), matrices.shape[-1] - 1)


def influence_received(matrices: Floats) -> Floats:
    """Eq. 13 over the teammates who did report, so that one dropout does not blank a team."""
    raters = np.isfinite(matrices) & ~np.eye(matrices.shape[-1], dtype=bool)
    return divide(np.where(raters, matrices, 0.0).sum(axis=-2), raters.sum(axis=-2))


def global_persuasiveness(matrices: Floats) -> Floats:
    """The stationary distribution of the influence that members give to others (Eq. 19).

    NaN for an incomplete matrix, and where the distribution is not unique: a team that has split
    into groups that give each other nothing.
    """
    size = matrices.shape[-1]
    relative = _relative_influence(matrices)
    unique = is_complete(matrices) & _has_one_closed_group(relative)
    # The balance equations are one short of full rank, so the last gives way to "sums to 1".
    system = np.swapaxes(relative[unique], -1, -2) - np.eye(size)
    system[:, -1, :] = 1.0
    stationary = np.full(matrices.shape[:-1], np.nan)
    stationary[unique] = np.linalg.solve(system, np.eye(size)[-1]).clip(min=0.0)
    return stationary


def distance_from_uniform(matrices: Floats) -> Floats:
    """A report's squared distance from an even split (Eq. 14, the paper's "mean reversion")."""
    return np.asarray(np.square(matrices - 1 / matrices.shape[-1]).sum(axis=-1))


def is_even(matrices: Floats) -> Floats:
    """1 for a report that gives everybody the same, else 0; NaN where it is missing."""
    return _all_within(matrices - 1 / matrices.shape[-1], EVEN_WITHIN)


def is_unchanged(before: Floats, after: Floats) -> Floats:
    """1 for a report that is the same in both, else 0; NaN where either is missing."""
    return _all_within(after - before, SAME_WITHIN)


def _all_within(differences: Floats, tolerance: float) -> Floats:
    largest = np.abs(differences).max(axis=-1)
    return np.where(np.isnan(largest), np.nan, largest <= tolerance)


def _relative_influence(matrices: Floats) -> Floats:
    """Rows rescaled without the diagonal. Who keeps every chip counts as even-handed."""
    size = matrices.shape[-1]
    given = without_self_weights(matrices)
    return divide(given, given.sum(axis=-1, keepdims=True), (1 - np.eye(size)) / (size - 1))


def _has_one_closed_group(relative: Floats) -> Mask:
    """Whether some member can be reached from all, which needs no tolerance as a rank test does."""
    size = relative.shape[-1]
    paths = np.linalg.matrix_power((relative > 0) + np.eye(size), size - 1)
    return np.asarray((paths > 0).all(axis=-2).any(axis=-1))
