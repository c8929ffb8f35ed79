"""`neural`: the paper's Fig. 1, with the same weights applied to every rater and target.

Sharing them makes the forecasts independent of seat numbers and of the team's size.
"""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.extend import defvjp, primitive
from autograd.misc import flatten
from autograd.misc.optimizers import adam
from scipy.stats import truncnorm

from swaylab_analysis.arrays import Floats
from swaylab_analysis.influence.forecasting.features import TOWERS, Encoder
from swaylab_analysis.influence.forecasting.history import History
from swaylab_analysis.influence.forecasting.training import Fit, Training

WIDTH = 16
DROPOUT = 0.1
BATCH = 32
STEP_SIZE = 0.003
_STEPS_BETWEEN_NEWS = 50

# Each layer is a matrix whose last row is the bias.
Network = Mapping[str, list[Floats]]


def fit_neural(training: Training) -> Fit:
    """Adam on batches of matrices. A tower with no feature to read is left out.

    The weights are averaged over the second half of the steps, which evens out the batches' noise.
    """
    options = training.options
    rng = np.random.default_rng(options.seed)
    encoder = Encoder.fit(training)
    designs = training.designs(encoder)
    inputs = [_tower_inputs(encoder, design.inputs) for design in designs]
    counts = np.array([len(design.reported) for design in designs])
    loss = _cosine_loss if options.neural_loss == "cosine" else _squared_loss

    def batch_loss(network: Network) -> Any:
        size = rng.choice(len(designs), p=counts / counts.sum())
        batch = rng.integers(counts[size], size=BATCH)
        picked = {tower: values[batch] for tower, values in inputs[size].items()}
        return loss(designs[size].reported[batch], _shares(network, picked, rng))

    start, unflatten = flatten(_initial_network(inputs[0], rng))
    total = np.zeros_like(start)
    settled = options.neural_steps // 2

    def each_step(weights: Floats, step: int, _gradient: Floats) -> None:
        total[:] += weights * (step >= settled)
        if step and not step % _STEPS_BETWEEN_NEWS:
            training.progress(f"Fitting neural, step {step:,} of {options.neural_steps:,}")

    def gradient(weights: Floats, _step: int) -> Any:
        return flatten(grad(batch_loss)(unflatten(weights)))[0]

    total += adam(gradient, start, each_step, options.neural_steps, STEP_SIZE)
    network = unflatten(total / (options.neural_steps - settled + 1))
    return Fit(partial(_forecast, encoder, network), {}, training.features)


def _forecast(encoder: Encoder, network: Network, history: History) -> Floats:
    return np.asarray(_shares(network, _tower_inputs(encoder, encoder(history)), None))


def _tower_inputs(encoder: Encoder, inputs: Floats) -> dict[str, Floats]:
    """Each pair's own columns, and their mean over the target's raters."""
    towers = np.array([TOWERS.get(name, "history") for name in encoder.sources])
    received = np.broadcast_to(inputs.mean(axis=1, keepdims=True), inputs.shape)
    return {
        tower: np.concatenate([part[..., towers == tower] for part in (inputs, received)], axis=-1)
        for tower in sorted(set(towers.tolist()))
    }


def _initial_network(inputs: Mapping[str, Floats], rng: np.random.Generator) -> Network:
    """He's truncated normal. The last layer starts at 0, so the first forecast is an even split."""
    widths = {tower: [values.shape[-1], WIDTH, WIDTH, WIDTH] for tower, values in inputs.items()}
    widths["joint"] = [WIDTH * len(inputs), WIDTH, WIDTH, 1]

    def layer(fan_in: int, fan_out: int) -> Floats:
        draws = truncnorm.rvs(-2, 2, size=(fan_in, fan_out), random_state=rng)
        return np.vstack([np.sqrt(2 / fan_in) * draws, np.zeros(fan_out)])

    network = {name: [layer(*pair) for pair in pairwise(sizes)] for name, sizes in widths.items()}
    network["joint"][-1] *= 0
    return network


def _shares(network: Network, inputs: Mapping[str, Floats], rng: np.random.Generator | None) -> Any:
    """Dropout is on when there is an `rng`."""
    encoded = [_hidden(network[tower], values, rng) for tower, values in inputs.items()]
    *joint, last = network["joint"]
    scores = _dense(last, _hidden(joint, anp.concatenate(encoded, axis=-1), rng))[..., 0]
    odds = anp.exp(scores - anp.max(scores, axis=-1, keepdims=True))
    return odds / anp.sum(odds, axis=-1, keepdims=True)


def _hidden(layers: list[Floats], values: Any, rng: np.random.Generator | None) -> Any:
    for layer in layers:
        values = _elu(_dense(layer, values))
        if rng is not None:
            # One mask for a whole matrix: a mask for each pair would depend on seat numbers.
            values = values * ((rng.random((BATCH, 1, 1, WIDTH)) >= DROPOUT) / (1 - DROPOUT))
    return values


def _affine(layer: Floats, values: Floats) -> Floats:
    return np.reshape(_flat(values) @ layer[:-1] + layer[-1], (*values.shape[:-1], layer.shape[1]))


def _exponential_linear(values: Floats) -> Floats:
    return np.asarray(np.maximum(values, np.exp(np.minimum(values, 0.0)) - 1))


def _flat(values: Floats) -> Floats:
    return values.reshape(-1, values.shape[-1])


# Tracing these two as wholes, with their derivatives given, is much faster than step by step.
_dense = primitive(_affine)
_elu = primitive(_exponential_linear)
defvjp(_elu, lambda out, _: lambda g: g * (np.minimum(out, 0.0) + 1))
defvjp(
    _dense,
    lambda _, layer, x: lambda g: np.vstack([_flat(x).T @ _flat(g), _flat(g).sum(axis=0)]),
    lambda _, layer, x: lambda g: (_flat(g) @ layer[:-1].T).reshape(x.shape),
)


def _squared_loss(reported: Floats, forecast: Any) -> Any:
    return anp.mean((reported - forecast) ** 2)


def _cosine_loss(reported: Floats, forecast: Any) -> Any:
    def inner(one: Any, other: Any) -> Any:
        return anp.sum(one * other, axis=(1, 2))

    lengths = anp.sqrt(inner(reported, reported) * inner(forecast, forecast))
    return 1 - anp.mean(inner(reported, forecast) / lengths)
