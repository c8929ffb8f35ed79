"""What fitted models imply for another network and other first adopters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from swaylab.analyses import Progress
from swaylab.errors import UserError
from swaylab.tables.headers import quoted
from swaylab.tables.table import plain_id
from swaylab_analysis.arrays import Integers
from swaylab_analysis.diffusion.models import Mixture
from swaylab_analysis.diffusion.network import (
    Network,
    NetworkSource,
    build_network,
    generate_network,
    read_edges,
)
from swaylab_analysis.diffusion.spread import World, band, spread
from swaylab_analysis.registry.diffusion import DiffusionOptions

MAX_WORK = 25_000_000_000


@dataclass(frozen=True, eq=False)
class Setting:
    """Where a scenario plays. It is checked before any fitting, so that a mistake shows at once."""

    name: str
    network: Network
    seeds: Integers


@dataclass(frozen=True, eq=False)
class Scenario:
    setting: Setting
    lasting: bool
    trajectories: pd.DataFrame
    """model, seeded, step, mean, low, high: the share of adopters among those who are no seeds"""
    users: pd.DataFrame
    """user, follows, followers, seed, and each model's chance of ending as an adopter"""


def simulate(
    mixtures: Iterable[Mixture],
    network: "NetworkSource | None" = None,
    options: DiffusionOptions | None = None,
) -> Scenario:
    """Simulate on a networkx graph or a table of follows, or else on the options' network.

    Adoption lasts unless `options.adoption` is "repeated".
    """
    options = options or DiffusionOptions()
    setting = choose_setting(options, given=network)
    return play(mixtures, setting, options.adoption != "repeated", options, lambda step: None)


def choose_setting(
    options: DiffusionOptions, *, given: "NetworkSource | None" = None, own: Network | None = None
) -> Setting:
    """A network that was `given`, the options' table or generated one, or the data's `own`."""
    source = options.network if given is None else given
    if source is not None:
        if options.generate != "auto":
            raise UserError("Give either a network or a kind to generate, not both.")
        name = "the given network"
        network = build_network(*read_edges(source))
        if len(network.users) < 2:
            raise UserError("The scenario's network needs at least two users, and has fewer.")
    elif own and options.generate == "auto":
        name = "the cascades' own network"
        network = own
    else:
        kind = "small-world" if options.generate == "auto" else options.generate
        shape = options.network_size, options.degree, options.blocks
        name = (
            "a generated network of blocks" if kind == "blocks" else f"a generated {kind} network"
        )
        network = generate_network(kind, *shape, options.seed)
    if (len(network.users) + network.followers.nnz) * options.runs * options.steps > MAX_WORK:
        raise UserError(
            "This scenario is too large: its users and edges, times the runs, times the steps, "
            f"may be {MAX_WORK:,} at most. Ask for fewer runs or steps."
        )
    return Setting(name, network, _seeds(network, options))


def play(
    mixtures: Iterable[Mixture],
    setting: Setting,
    lasting: bool,
    options: DiffusionOptions,
    progress: Progress,
) -> Scenario:
    """Run each model with the seeds and without. Every run draws the users' classes anew."""
    network = setting.network
    rng = np.random.default_rng(options.seed)
    size = len(network.users)
    nobody = setting.seeds[:0]
    is_seed = np.isin(np.arange(size), setting.seeds)
    users = pd.DataFrame({"user": network.users, "follows": network.followee_counts})
    users = users.assign(followers=network.follower_counts, seed=is_seed)
    courses = []
    for mixture in mixtures:
        name = mixture.model.name
        memberships = np.tile(mixture.shares, (size, 1))
        task = f"Simulating {name} on {setting.name}"
        for seeded, seeds in (True, setting.seeds), (False, nobody):
            world = World(network.followers, mixture, memberships, seeds, nobody)
            runs = spread(
                world,
                options.steps,
                options.runs,
                rng,
                lasting=lasting,
                progress=progress,
                task=task,
            )
            course = band(runs.adopters / (size - len(seeds))).reset_index()
            courses.append(course.assign(model=name, seeded=seeded))
            if seeded:
                users[name] = runs.final_chance + is_seed
    trajectories = pd.concat(courses).set_index(["model", "seeded"]).reset_index()
    return Scenario(setting, lasting, trajectories, users)


def _seeds(network: Network, options: DiffusionOptions) -> Integers:
    named = [
        plain_id(text.strip()) for text in re.split(r"[,;\n]", options.seed_users) if text.strip()
    ]
    size = len(network.users)
    if named:
        places = network.users.get_indexer(pd.Index(named))
        if (places < 0).any():
            stranger = quoted(named[int(np.argmin(places))])
            raise UserError(f"seed_users: {stranger} is not a user of the scenario's network.")
        seeds = np.unique(places)
        if len(seeds) == size:
            raise UserError("seed_users: these are all the users, so nobody is left to adopt.")
        return seeds
    # Shuffled first, so that ties in followers are not settled by ids.
    order = np.random.default_rng(options.seed).permutation(size)
    if options.seeding == "most-followed":
        order = order[np.argsort(-network.follower_counts[order], kind="stable")]
    return np.sort(order[: min(options.seed_count, size // 2)])
