"""Scores of a reply among the two camps of a post: those who voted it up, and down.

The live forum ranks with these and the analysis reports them, so only numpy is imported.
`counts` has shape (..., 4): the people who voted (up on the post, up on the reply), (up, down),
(down, up) and (down, down). Whatever is given per camp has shape (..., 2), upvoters first.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

CELLS = {(1, 1): 0, (1, -1): 1, (-1, 1): 2, (-1, -1): 3}
"""The place in `counts` of a vote on the post and a vote on the reply."""
PSEUDO_VOTES = 20.0
# Among replies that lean neither way, this puts the better liked first.
_TIE_BREAK = 0.01


def tallies(counts: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each camp's upvotes on the reply, and all its votes on the reply."""
    cells = np.asarray(counts, dtype=np.float64)
    return cells[..., 0::2], cells[..., 0::2] + cells[..., 1::2]


def pooled_rate(counts: ArrayLike) -> NDArray[np.float64]:
    """p, the reply's upvote rate in both camps together; a half where nobody has voted."""
    ups, votes = tallies(counts)
    return _ratio(ups.sum(axis=-1), votes.sum(axis=-1), otherwise=0.5)


def rates(counts: ArrayLike, pseudo_votes: float = 0.0) -> NDArray[np.float64]:
    """p_u and p_d, after giving each camp `pseudo_votes` at the pooled rate.

    Without pseudo-votes, an empty camp's rate is NaN.
    """
    ups, votes = tallies(counts)
    prior = pseudo_votes * pooled_rate(counts)[..., None]
    return _ratio(ups + prior, votes + pseudo_votes, otherwise=np.nan)


def relative_entropy(rate: ArrayLike, reference: ArrayLike) -> NDArray[np.float64]:
    """KL(rate ‖ reference) between Bernoulli distributions, in bits, with 0 log 0 = 0."""
    p, q = np.asarray(rate, dtype=np.float64), np.asarray(reference, dtype=np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        up = np.where(p == 0, 0.0, p * np.log2(p / q))
        down = np.where(p == 1, 0.0, (1 - p) * np.log2((1 - p) / (1 - q)))
    return np.asarray(up + down)


def imbalance(counts: ArrayLike, pseudo_votes: float = 0.0) -> NDArray[np.float64]:
    """KL(p_u ‖ p) - KL(p_d ‖ p) in bits. Without pseudo-votes, NaN if a camp is empty."""
    surprise = relative_entropy(rates(counts, pseudo_votes), pooled_rate(counts)[..., None])
    return np.asarray(surprise[..., 0] - surprise[..., 1])


def imbalance_towards(
    counts: ArrayLike, camp: int, pseudo_votes: float = 0.0
) -> NDArray[np.float64]:
    """The source's ranking for `camp` (+1 or -1): a finite key to sort by, highest first.

    Upvoters get the most positive `imbalance` first, and downvoters the most negative. A reply
    without a score counts as zero. Rounding lets scores that are equal in theory tie.
    """
    return np.asarray(camp * np.nan_to_num(imbalance(counts, pseudo_votes)).round(12))


def appeal(counts: ArrayLike, camp: int, pseudo_votes: float = PSEUDO_VOTES) -> NDArray[np.float64]:
    """How likely the reply is to move `camp` (+1 or -1): a finite key to sort by, highest first.

    The sign of `imbalance` cannot serve: it points at the smaller camp, whether or not that camp
    likes the reply. A reply that can move a camp speaks for the other side and still wins this
    camp's votes, so the key is the camp's approval times the shrunken lead of the other camp's
    rate over its own. A rebuttal that the camp rejects scores near zero, and a reply that only
    confirms its view scores below zero.
    """
    own, other = {1: (0, 1), -1: (1, 0)}[camp]
    shrunken = rates(counts, pseudo_votes)
    lean = np.nan_to_num(shrunken[..., other] - shrunken[..., own])
    return np.asarray(_approval(counts)[..., own] * (lean + _TIE_BREAK))


def bridging(counts: ArrayLike) -> NDArray[np.float64]:
    """(p_u + p_d) / 2, smoothed so that it is finite: a camp that has not voted gives a half."""
    return np.asarray(_approval(counts).mean(axis=-1))


def _approval(counts: ArrayLike) -> NDArray[np.float64]:
    """Each camp's rate with one more vote each way.

    Shrinking to the pooled rate would let the larger camp's votes speak for the smaller.
    """
    ups, votes = tallies(counts)
    return (ups + 1) / (votes + 2)


def _ratio(part: ArrayLike, whole: ArrayLike, otherwise: float) -> NDArray[np.float64]:
    known = np.asarray(whole) > 0
    return np.asarray(np.divide(part, whole, out=np.full(known.shape, otherwise), where=known))
