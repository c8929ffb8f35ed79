"""Biased matrix factorisation by stochastic gradient descent (Koren, Bell and Volinsky 2009)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from swaylab.errors import UserError
from swaylab_analysis.arrays import Floats, Integers, Mask
from swaylab_analysis.registry.roles import RolesOptions
from swaylab_analysis.roles.dataset import HIGHEST, LOWEST
from swaylab_analysis.roles.study import has_values

INITIAL_SD = 0.1
# A vector ends in two more entries: (bias, 1) for a rater and (1, bias) for an item. One dot
# product then gives the whole prediction.
_RATER_ONE = -1
_ITEM_ONE = -2


@dataclass(frozen=True, eq=False)
class Factorisation:
    """A fit for each seed. The arrays are (raters or items, seeds, factors + 2)."""

    mean: float
    raters: NDArray[np.float32]
    items: NDArray[np.float32]

    @property
    def seeds(self) -> range:
        return range(self.raters.shape[1])

    def latent(self, seed: int) -> Floats:
        """(raters, factors)"""
        return self.raters[:, seed, :-2].astype(float)

    def predictions(self, seed: int) -> Floats:
        """(raters, items), within the scale."""
        products = (self.raters[:, seed] @ self.items[:, seed].T).astype(float)
        return np.asarray(np.clip(self.mean + products, LOWEST, HIGHEST))

    def mean_predictions(self) -> Floats:
        """Over the seeds."""
        return np.asarray(sum(map(self.predictions, self.seeds)) / len(self.seeds))


def factorise(ratings: Floats, options: RolesOptions, tick: Callable[[int], None]) -> Factorisation:
    """Fit a (raters, items) matrix that has NaN for a gap. `tick` is told of each epoch."""
    rng = np.random.default_rng(options.seed)
    rater, item = rng.permutation(np.argwhere(np.isfinite(ratings))).T
    mean = float(np.mean(ratings[rater, item])) if len(rater) else (LOWEST + HIGHEST) / 2
    raters = _initial(has_values(ratings), _RATER_ONE, options, rng)
    items = _initial(has_values(ratings.T), _ITEM_ONE, options, rng)
    centred = (ratings[rater, item] - mean).astype(np.float32)[:, None]
    steps = [(rater[rows], item[rows], centred[rows]) for rows in independent_batches(rater, item)]
    rate = options.learning_rate
    keep = 1 - options.learning_rate * options.regularisation
    with np.errstate(over="ignore", invalid="ignore"):
        for epoch in range(options.epochs):
            tick(epoch)
            for who, what, target in steps:
                own = raters[who]
                other = items[what]
                error = (rate * (target - np.vecdot(own, other)))[..., None]
                own, other = keep * own + error * other, keep * other + error * own
                own[..., _RATER_ONE] = other[..., _ITEM_ONE] = 1
                raters[who] = own
                items[what] = other
    if not (np.abs(raters) < 1e6).all():
        raise UserError("The factorisation diverged. Lower the learning rate.")
    return Factorisation(mean, raters, items)


def independent_batches(rater: Integers, item: Integers) -> list[Integers]:
    """Batches in which no rater or item comes twice, and each keeps the order of its ratings.

    Updating a batch at once is therefore the same as taking the ratings one by one.
    """
    free_for_rater: dict[int, int] = {}
    free_for_item: dict[int, int] = {}
    batches: list[list[int]] = []
    for row, (who, what) in enumerate(zip(rater.tolist(), item.tolist(), strict=True)):
        batch = max(free_for_rater.get(who, 0), free_for_item.get(what, 0))
        free_for_rater[who] = free_for_item[what] = batch + 1
        if batch == len(batches):
            batches.append([])
        batches[batch].append(row)
    return [np.array(rows) for rows in batches]


def _initial(
    rated: Mask, one: int, options: RolesOptions, rng: np.random.Generator
) -> NDArray[np.float32]:
    """Without ratings a vector stays zero, so that it predicts from the biases and not noise."""
    shape = (len(rated), options.seeds, options.factors + 2)
    vectors = INITIAL_SD * rng.standard_normal(shape, dtype=np.float32)
    vectors[~rated] = vectors[..., -2:] = 0
    vectors[..., one] = 1
    return vectors
