"""What a regulator does, and the three baselines. Each acts for every attention rule at once."""

from abc import ABC, abstractmethod

import numpy as np

from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.registry.voices import VoicesOptions
from swaylab_analysis.voices.jobs import Queue


class Regulator(ABC):
    """Chooses the policy m, from 1 to the number of agents, before the epoch's jobs exist."""

    def __init__(self, options: VoicesOptions, rules: int, rng: np.random.Generator) -> None:
        self._options = options
        self._rules = rules
        self._rng = rng

    @abstractmethod
    def choose(self, epoch: int) -> Integers | int:
        """A policy for each rule, or one for all. Epochs count from 0."""

    def learn(self, epoch: int, queue: Queue, policy: Integers, reward: Floats) -> None:  # noqa: B027
        """See how the epoch went under each rule."""

    def _any_policy(self) -> int:
        return int(self._rng.integers(self._options.agents)) + 1


class Random(Regulator):
    def choose(self, epoch: int) -> int:
        return self._any_policy()


class Fixed(Regulator):
    def choose(self, epoch: int) -> int:
        return fixed_policy(self._options)


class Learner(Regulator):
    """Takes the policy that it values most, unless it explores."""

    def choose(self, epoch: int) -> Integers | int:
        if self._rng.random() < exploration(epoch, self._options):
            return self._any_policy()
        best: Integers = self.values(epoch).argmax(axis=-1)
        return best + 1

    @abstractmethod
    def values(self, epoch: int) -> Floats:
        """(rules, policies)"""


class Bandit(Learner):
    """Values a policy at its mean reward so far, and ignores the state."""

    def __init__(self, options: VoicesOptions, rules: int, rng: np.random.Generator) -> None:
        super().__init__(options, rules, rng)
        self._total = np.zeros((rules, options.agents))
        self._tries = np.zeros((rules, options.agents))

    def values(self, epoch: int) -> Floats:
        untried = np.full_like(self._total, -np.inf)
        return np.divide(self._total, self._tries, out=untried, where=self._tries > 0)

    def learn(self, epoch: int, queue: Queue, policy: Integers, reward: Floats) -> None:
        tried = np.arange(self._rules), policy - 1
        self._total[tried] += reward
        self._tries[tried] += 1


def fixed_policy(options: VoicesOptions) -> int:
    """The fixed baseline's m."""
    return max(1, round(options.fixed_share * options.agents))


def exploration(epoch: int, options: VoicesOptions) -> float:
    """The chance of a random policy, which falls in a straight line from 1 and then stays."""
    done = min(1, epoch / (options.exploration_share * options.epochs))
    return 1 - done * (1 - options.final_exploration)
