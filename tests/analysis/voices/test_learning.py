import autograd
import autograd.numpy as anp
import numpy as np
import pytest
from autograd.misc.optimizers import adam

from swaylab_analysis.voices import VoicesOptions
from swaylab_analysis.voices.dqn import Dqn, double_estimate
from swaylab_analysis.voices.jobs import queues
from swaylab_analysis.voices.qnetwork import Adam, QNetwork
from swaylab_analysis.voices.regulators import Bandit, exploration


def network(seed):
    made = QNetwork(1, 5, 6, 3)
    made.layers.flat[:] = np.random.default_rng(seed).normal(size=made.layers.flat.shape) / 2
    return made


def test_the_gradient_equals_autograds():
    rng, online = np.random.default_rng(0), network(1)
    states, actions = rng.normal(size=(8, 5)).astype("f4"), rng.integers(3, size=8)
    targets = rng.normal(size=8).astype("f4") * 2

    def huber(flat):
        signal, start = states, 0
        for inputs, outputs in (5, 6), (6, 6), (6, 4):
            block = flat[start : start + (inputs + 1) * outputs].reshape(inputs + 1, outputs)
            output = anp.dot(signal, block[:-1]) + block[-1]
            signal, start = anp.maximum(output, 0), start + block.size
        values = output[:, :1] + output[:, 1:] - anp.mean(output[:, 1:], axis=1, keepdims=True)
        error = anp.abs(values[np.arange(8), actions] - targets)
        return anp.mean(anp.where(error < 1, error**2 / 2, error - 0.5))

    expected = autograd.grad(huber)(online.layers.flat[0].astype(float))
    found = online.gradient(states[None], actions[None], targets[None])[0]
    assert found == pytest.approx(expected, abs=1e-5)


def test_adam_follows_autograds():
    start = np.array([1.0, -2.0, 0.5])
    parameters = start.astype("f4")
    optimiser = Adam(parameters, 0.05)
    for _ in range(30):
        optimiser.step(parameters**3)
    expected = adam(lambda x, step: x**3, start, num_iters=30, step_size=0.05)
    assert parameters == pytest.approx(expected, abs=1e-4)


def test_the_online_network_chooses_and_the_target_network_values():
    online, target = network(1), network(2)
    states = np.random.default_rng(0).normal(size=(1, 40, 5)).astype("f4")
    values = target.values(states)[0]
    found = double_estimate(online, target, states)[0]
    assert list(found) == list(values[range(40), online.values(states)[0].argmax(axis=1)])
    assert (found < values.max(axis=1)).any()


def test_exploration_falls_from_one_and_then_stays():
    chances = [exploration(epoch, VoicesOptions()) for epoch in (0, 2500, 5000, 9999)]
    assert chances == pytest.approx([1, 0.55, 0.1, 0.1])


@pytest.mark.parametrize("kind", [Dqn, Bandit])
def test_a_learner_finds_each_rules_own_best_policy(kind):
    options = VoicesOptions(agents=8, core_size=2, epochs=1500, final_exploration=0)
    rng, best = np.random.default_rng(0), np.array([2, 7])
    learner, jobs, policies = kind(options, 2, rng), queues(options, rng), []
    for epoch in range(options.epochs):
        policies.append(np.broadcast_to(learner.choose(epoch), 2))
        learner.learn(epoch, next(jobs), policies[-1], -abs(policies[-1] - best).astype(float))
    assert ((np.array(policies[-200:]) == best).mean(axis=0) > 0.9).all()
