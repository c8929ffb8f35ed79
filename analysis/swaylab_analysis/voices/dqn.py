"""The paper's regulator: double Q-learning on a dueling network, with replay (Section 3.4)."""

import numpy as np

from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.registry.voices import VoicesOptions
from swaylab_analysis.voices.jobs import Queue
from swaylab_analysis.voices.qnetwork import Adam, QNetwork, Singles, pick
from swaylab_analysis.voices.regulators import Learner


class Dqn(Learner):
    """Its state is the last epoch's sizes, urgencies and acceptances. It remembers every epoch."""

    def __init__(self, options: VoicesOptions, rules: int, rng: np.random.Generator) -> None:
        super().__init__(options, rules, rng)
        agents = options.agents
        shape = (rules, 3 * agents, options.hidden_units, agents)
        self._online = QNetwork(*shape)
        self._target = QNetwork(*shape)
        self._online.randomise(rng)
        self._adam = Adam(self._online.layers.flat, options.learning_rate)
        self._states = np.zeros((rules, options.epochs + 1, 3 * agents), dtype=np.uint8)
        self._actions = np.zeros((rules, options.epochs), dtype=np.int64)
        self._rewards = np.zeros((rules, options.epochs))
        largest = np.repeat([options.max_size, options.max_urgency, 1], agents)
        self._scale = (1 / largest).astype(np.float32)

    def values(self, epoch: int) -> Floats:
        return self._online.values(self._inputs(np.array([epoch])))[:, 0].astype(float)

    def learn(self, epoch: int, queue: Queue, policy: Integers, reward: Floats) -> None:
        options = self._options
        seen = epoch + 1
        state = self._states[:, seen].reshape(self._rules, 3, -1)
        state[:, 0] = queue.size
        state[:, 1] = queue.urgency
        state[:, 2] = queue.place < policy[:, None]
        self._actions[:, epoch] = policy - 1
        self._rewards[:, epoch] = reward
        learning_for = seen - learning_starts(options)
        if learning_for < 0:
            return
        if learning_for == 0:
            self._calibrate(self._rewards[:, :seen])
        if learning_for % options.target_every == 0:
            self._target.layers.flat[:] = self._online.layers.flat
        if learning_for % options.train_every == 0:
            self._train(self._rng.integers(seen, size=options.batch_size))

    def _calibrate(self, rewards: Floats) -> None:
        """Standardising leaves the best policy as it is, and suits the steps to any units."""
        self._usual_reward = rewards.mean(axis=1, keepdims=True)
        spread = rewards.std(axis=1, keepdims=True)
        self._reward_spread = np.where(spread > 1e-9, spread, 1)

    def _train(self, epochs: Integers) -> None:
        rewards = (self._rewards[:, epochs] - self._usual_reward) / self._reward_spread
        ahead = double_estimate(self._online, self._target, self._inputs(epochs + 1))
        targets = (rewards + self._options.discount * ahead).astype(np.float32)
        states = self._inputs(epochs)
        actions = self._actions[:, epochs]
        self._adam.step(self._online.gradient(states, actions, targets))

    def _inputs(self, epochs: Integers) -> Singles:
        inputs: Singles = self._states.take(epochs, axis=1) * self._scale - 0.5
        return inputs


def double_estimate(online: QNetwork, target: QNetwork, states: Singles) -> Singles:
    """The target network's value for the online one's best action (van Hasselt et al. 2015)."""
    return pick(target.values(states), online.values(states).argmax(axis=-1))


def learning_starts(options: VoicesOptions) -> int:
    """Epochs before the first training step. A short run would otherwise never learn."""
    return min(options.learning_starts, options.epochs // 4)
