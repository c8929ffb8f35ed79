"""Dueling networks (Wang et al. 2016) and their optimiser, one for each attention rule.

The gradient is written out because a simulation takes tens of thousands of tiny steps, and tracing
each would cost more than computing it. The tests check it against autograd.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from swaylab_analysis.arrays import Integers

Singles = NDArray[np.float32]


class Layers:
    """Weights and biases as views of one (networks, parameters) array, which Adam updates whole."""

    def __init__(self, networks: int, widths: Sequence[int]) -> None:
        shapes = [(inputs + 1, outputs) for inputs, outputs in itertools.pairwise(widths)]
        ends = np.cumsum([math.prod(shape) for shape in shapes])
        self.flat = np.zeros((networks, ends[-1]), dtype=np.float32)
        parts = zip(np.split(self.flat, ends[:-1], axis=1), shapes, strict=True)
        blocks = [part.reshape(networks, *shape) for part, shape in parts]
        self.weights = [block[:, :-1] for block in blocks]
        self.biases = [block[:, -1:] for block in blocks]


class QNetwork:
    """Two ReLU layers, then a value V and advantages A: Q = V + A − mean(A).

    States are (networks, batch, inputs), and actions count from 0.
    """

    def __init__(self, networks: int, inputs: int, hidden: int, actions: int) -> None:
        widths = (inputs, hidden, hidden, 1 + actions)
        self.layers = Layers(networks, widths)
        self._slopes = Layers(networks, widths)

    def randomise(self, rng: np.random.Generator) -> None:
        """Uniform within ±1/√inputs, and the same for every network, to keep the rules paired."""
        for weights in self.layers.weights:
            weights[:] = rng.uniform(-1, 1, weights.shape[1:]) / math.sqrt(weights.shape[1])

    def values(self, states: Singles) -> Singles:
        """Q, as (networks, batch, actions)."""
        return _duel(self._activations(states)[-1])

    def gradient(self, states: Singles, actions: Integers, targets: Singles) -> Singles:
        """Of the batch's mean Huber loss between Q(state, action) and the target."""
        *inputs, output = self._activations(states)
        error = np.clip(pick(_duel(output), actions) - targets, -1, 1)[..., None] / states.shape[1]
        share = error / (output.shape[-1] - 1)
        slope = np.repeat(-share, output.shape[-1], axis=-1)
        slope[..., :1] = error
        np.put_along_axis(slope, 1 + actions[..., None], error - share, axis=-1)
        for layer in reversed(range(len(inputs))):
            np.matmul(inputs[layer].mT, slope, out=self._slopes.weights[layer])
            slope.sum(axis=1, keepdims=True, out=self._slopes.biases[layer])
            if layer:
                slope = (slope @ self.layers.weights[layer].mT) * (inputs[layer] > 0)
        return self._slopes.flat

    def _activations(self, states: Singles) -> list[Singles]:
        *hidden, (last_weights, last_biases) = zip(
            self.layers.weights, self.layers.biases, strict=True
        )
        activations = [states]
        for weights, biases in hidden:
            activations.append(np.maximum(activations[-1] @ weights + biases, 0))
        return [*activations, activations[-1] @ last_weights + last_biases]


class Adam:
    """Kingma and Ba's optimiser, with their decay rates. It changes `parameters` in place."""

    def __init__(self, parameters: Singles, rate: float) -> None:
        self._parameters = parameters
        self._rate = rate
        self._steps = 0
        self._mean = np.zeros_like(parameters)
        self._square = np.zeros_like(parameters)
        self._scratch = np.empty_like(parameters)

    def step(self, gradient: Singles) -> None:
        """Move against the gradient, which is overwritten."""
        self._steps += 1
        # An idle unit's moments would decay into subnormal numbers, which many CPUs crawl through.
        gradient += 1e-15
        self._blend(self._mean, gradient, 0.9)
        self._blend(self._square, np.square(gradient, out=gradient), 0.999)
        change = np.sqrt(self._square, out=self._scratch)
        change += 1e-8
        np.divide(self._mean, change, out=change)
        change *= self._rate * math.sqrt(1 - 0.999**self._steps) / (1 - 0.9**self._steps)
        self._parameters -= change

    def _blend(self, moment: Singles, latest: Singles, decay: float) -> None:
        moment *= decay
        moment += np.multiply(latest, 1 - decay, out=self._scratch)


def pick(values: Singles, actions: Integers) -> Singles:
    """Each row's value for its own action."""
    return np.take_along_axis(values, actions[..., None], axis=-1)[..., 0]


def _duel(output: Singles) -> Singles:
    value = output[..., :1]
    advantages = output[..., 1:]
    values: Singles = advantages + (value - advantages.mean(axis=-1, keepdims=True))
    return values
