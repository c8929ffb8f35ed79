"""One seed's run of the whole system (Algorithm 1), and its sweep of fixed policies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.registry.voices import VoicesOptions
from swaylab_analysis.voices.agents import TARGETS, VOICES, Agents
from swaylab_analysis.voices.dqn import Dqn
from swaylab_analysis.voices.jobs import Queue, queues
from swaylab_analysis.voices.regulators import Bandit, Fixed, Random, Regulator

REGULATORS: dict[str, type[Regulator]] = {
    "dqn": Dqn,
    "bandit": Bandit,
    "fixed": Fixed,
    "random": Random,
}
SWEPT_POLICIES = 100
SWEEP_EPOCHS = 500

Tick = Callable[[int], None]


@dataclass(frozen=True)
class Run:
    """Each array ends in (rules, regulators)."""

    trace: Floats
    """(3, epochs, …): the policy, and the mean and SD of the agents' expressions."""
    attention: Floats
    """(2, voices, …) at the end: the share of agents who attend most to it, and mean attention."""


def rules_of(options: VoicesOptions) -> list[str]:
    """The attention rules to simulate."""
    return list(TARGETS) if options.update == "all" else [options.update]


def run_seed(options: VoicesOptions, seed: int, tick: Tick) -> Run:
    """Every regulator under every rule. `tick` is told of each epoch."""
    rules = len(rules_of(options))
    agents, jobs, rng = _world(options, seed, len(REGULATORS))
    streams = zip(REGULATORS.values(), rng.spawn(len(REGULATORS)), strict=True)
    regulators = [kind(options, rules, stream) for kind, stream in streams]
    policy = np.empty((rules, len(regulators)), dtype=np.int64)
    trace = np.empty((3, options.epochs, *policy.shape))
    for epoch in range(options.epochs):
        tick(epoch)
        if epoch % options.episode_length == 0:
            agents.start_episode()
        for column, regulator in enumerate(regulators):
            policy[:, column] = regulator.choose(epoch)
        queue = next(jobs)
        collective, spread = _mean_and_sd(agents.respond(queue, policy))
        for column, regulator in enumerate(regulators):
            regulator.learn(epoch, queue, policy[:, column], -collective[:, column])
        trace[:, epoch] = policy, collective, spread
    shares = np.equal.outer(range(len(VOICES)), agents.most_attended)
    return Run(trace, np.array([shares, agents.attention]).mean(axis=-1))


def swept_policies(options: VoicesOptions) -> Integers:
    """Evenly spaced, up to accepting every job."""
    amount = min(options.agents, SWEPT_POLICIES)
    return np.arange(1, amount + 1) * options.agents // amount


def sweep_epochs(options: VoicesOptions) -> int:
    """How long each policy is held. The first half, in which attention settles, is not counted."""
    return min(options.epochs, SWEEP_EPOCHS)


def sweep_seed(options: VoicesOptions, seed: int, tick: Tick) -> Floats:
    """(2, rules, policies): the mean and SD of expressions when a policy never changes."""
    policy = np.tile(swept_policies(options), (len(rules_of(options)), 1))
    agents, jobs, _ = _world(options, seed, policy.shape[1])
    trace = []
    for epoch in range(sweep_epochs(options)):
        tick(epoch)
        trace.append(_mean_and_sd(agents.respond(next(jobs), policy)))
    settled: Floats = np.mean(trace[len(trace) // 2 :], axis=0)
    return settled


def _world(
    options: VoicesOptions, seed: int, copies: int
) -> tuple[Agents, Iterator[Queue], np.random.Generator]:
    for_agents, for_jobs, spare = np.random.default_rng(seed).spawn(3)
    return Agents(options, rules_of(options), copies, for_agents), queues(options, for_jobs), spare


def _mean_and_sd(expressions: Floats) -> tuple[Floats, Floats]:
    """The mean is the collective expression: Eq. 5 divided by the number of agents."""
    mean = expressions.mean(axis=-1, keepdims=True)
    return mean[..., 0], expressions.std(axis=-1, mean=mean)
