"""One step of each dynamical model: a matrix and expertise in, the next round's matrix out.

Matrices have the shape (..., raters, targets) and expertise (..., seats). Rows that sum to 1 still
do afterwards. `tau` is the share of the old matrix that a round replaces.
"""

from collections.abc import Callable

import numpy as np

from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.influence.measures import (
    confidence,
    normalized_expertise,
    perceived_expertise,
    without_self_weights,
)

PUBLISHED_TAU = 0.4

Step = Callable[[Floats, Floats, float], Floats]


def differentiation(matrices: Floats, expertise: Floats, tau: float = PUBLISHED_TAU) -> Floats:
    """The D model (Eq. 3): every rater moves towards the members' shares of expertise."""
    return (1 - tau) * matrices + tau * normalized_expertise(expertise)[..., None, :]


def differentiation_reversion(
    matrices: Floats, expertise: Floats, tau: float = PUBLISHED_TAU
) -> Floats:
    """The DR model (Eq. 4): the less expert a rater, the more they move to an even split."""
    return (1 - tau) * matrices + tau * _appraisal(normalized_expertise(expertise))


def differentiation_reversion_perceived(
    matrices: Floats, expertise: Floats, tau: float = PUBLISHED_TAU
) -> Floats:
    """The DRP model (Eq. 5): as DR, but confident members seem more expert."""
    return (1 - tau) * matrices + tau * _appraisal(perceived_expertise(matrices, expertise))


COGNITIVE: dict[str, Step] = {
    "d": differentiation,
    "dr": differentiation_reversion,
    "drp": differentiation_reversion_perceived,
}


def reflected_appraisal(matrices: Floats, expertise: Floats) -> Floats:
    """Eq. 9: raters who outperform those they rely on shift weight to themselves."""
    shares = normalized_expertise(expertise)
    lead = shares - (matrices * shares[..., None, :]).sum(axis=-1)
    shift: Floats = (lead * confidence(matrices))[..., None]
    return matrices + shift * (np.eye(matrices.shape[-1]) - matrices)


def structural_balance(matrices: Floats) -> Floats:
    """Eq. 10–11, diagonal included: influence follows paths through a third member.

    Eq. 10's 1/(n − 2) cancels in Eq. 11 and is left out, so that pairs work too. A rater with no
    such path keeps the old row.
    """
    given = without_self_weights(matrices)
    paths = given @ given
    return divide(paths, paths.sum(axis=-1, keepdims=True), matrices)


def _appraisal(shares: Floats) -> Floats:
    """Raters see the true shares in proportion to their own, and an even split otherwise."""
    own = shares[..., :, None]
    return np.asarray(own * shares[..., None, :] + (1 - own) / shares.shape[-1])
