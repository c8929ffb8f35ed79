"""The regulated agents: what they hear, express and learn to attend to (Sections 3.1 to 3.3).

One `Agents` holds a copy of the population for every attention rule and regulator. The copies share
the network, the jobs and every random draw, so a comparison between them is paired.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from swaylab_analysis.arrays import Floats, Integers, Mask
from swaylab_analysis.registry.voices import VoicesOptions
from swaylab_analysis.voices.jobs import BLOCK, Queue
from swaylab_analysis.voices.network import by_credence, grow_network

VOICES = ("own", "foreground", "background", "expert")
OWN, FOREGROUND, BACKGROUND, EXPERT = range(len(VOICES))
TARGETS = {
    "ind": "the agent's next own voice",
    "exp": "the expert voice",
    "col": "the mean expression",
}


@dataclass(frozen=True)
class _Chance:
    """An epoch's random draws, by agent. `sample` is (background size, agents)."""

    neighbour: Integers
    sample: Integers
    speaks_at_random: Mask
    random_voice: Integers


class Agents:
    """Arrays are (rules, regulators, agents), after a first axis of voices where there is one."""

    def __init__(
        self, options: VoicesOptions, rules: Sequence[str], copies: int, rng: np.random.Generator
    ) -> None:
        self._options = options
        self._rules = rules
        self._shape = (len(VOICES), len(rules), copies, options.agents)
        self._cells = np.arange(math.prod(self._shape[1:])).reshape(self._shape[1:])
        self._links = grow_network(options.agents, options.core_size, options.mixing, rng)
        self._neighbours = by_credence(self._links, rng)
        with_access = round(options.expert_access * options.agents)
        self._hears_expert = rng.permutation(options.agents) < with_access
        self._without_expert = np.flatnonzero(~self._hears_expert)
        # Less than one step, so it only settles ties, which would otherwise favour the own voice.
        self._leaning = rng.random((len(VOICES), 1, 1, options.agents))
        self._leaning[EXPERT, ..., self._without_expert] = -np.inf
        self._chances = self._draw_chances(rng)
        self.start_episode()

    def start_episode(self) -> None:
        """Everybody is silent, and attends to all voices equally."""
        self.voices: Floats = np.zeros(self._shape)
        self._steps = np.zeros(self._shape)

    @property
    def attention(self) -> Floats:
        """Attention gained since the episode began. Whole steps are counted, so ties are exact."""
        return self._steps * self._options.attention_step

    @property
    def most_attended(self) -> Integers:
        """Indices into `VOICES`."""
        most: Integers = (self._steps + self._leaning).argmax(axis=0)
        return most

    def respond(self, queue: Queue, policy: Integers) -> Floats:
        """Live through an epoch under a (rules, regulators) policy, and return the expressions."""
        chance = next(self._chances)
        earlier = self.voices
        self.voices = self._hear(queue, policy, chance)
        chosen = np.where(chance.speaks_at_random, chance.random_voice, self.most_attended)
        expressions: Floats = self.voices.take(chosen * chosen.size + self._cells)
        self._attend(self._distances(earlier, expressions))
        return expressions

    def _hear(self, queue: Queue, policy: Integers, chance: _Chance) -> Floats:
        """Eqs. 1 to 4."""
        voices = np.empty(self._shape)
        last = policy[..., None] - 1
        own = np.where(queue.place <= last, -queue.time_saved / queue.cost[last], self.voices[OWN])
        voices[OWN] = own
        voices[FOREGROUND] = own.take(chance.neighbour, axis=-1)
        # With agents first, a sample gathers whole rows, which is several times faster.
        by_agent = np.ascontiguousarray(own.T)
        voices[BACKGROUND] = by_agent.take(chance.sample, axis=0).sum(axis=0).T / len(chance.sample)
        voices[EXPERT] = queue.expert_voice[last]
        return voices

    def _distances(self, earlier: Floats, expressions: Floats) -> Floats:
        distances = np.empty(self._shape)
        for index, rule in enumerate(self._rules):
            voices = self.voices[:, index]
            if rule == "ind":
                distances[:, index] = earlier[:, index] - voices[OWN]
            elif rule == "exp":
                distances[:, index] = voices - voices[EXPERT]
            else:
                distances[:, index] = voices - expressions[index].mean(axis=-1, keepdims=True)
        return np.abs(distances, out=distances)

    def _attend(self, distances: Floats) -> None:
        """Voices that tie for closest or farthest all move. An unheard voice does neither."""
        distances[EXPERT, ..., self._without_expert] = np.nan
        self._steps += distances == np.fmin.reduce(distances)
        self._steps -= distances == np.fmax.reduce(distances)

    def _draw_chances(self, rng: np.random.Generator) -> Iterator[_Chance]:
        options = self._options
        agents = self._options.agents
        shape = (BLOCK, agents)
        degree = self._links.sum(axis=1)
        while True:
            rank = rng.integers(degree, size=shape) * (rng.random(shape) < options.random_neighbour)
            yield from map(
                _Chance,
                self._neighbours[np.arange(agents), rank],
                rng.integers(agents, size=(BLOCK, options.background_size, agents)),
                rng.random(shape) < options.random_voice,
                rng.integers(EXPERT + self._hears_expert, size=shape),
            )
