"""Time `analyze diffusion` and its simulation, and measure the memory of a large simulation.

    python benchmarks/diffusion.py [--data FOLDER] [--ndlib PYTHON]

FOLDER holds follows.csv and cascades.csv. Without it, cascades are made up on a scale-free network
of about the size of PHEME's Charlie Hebdo graph, and on one of a tenth of that. NDlib is no
dependency, so give it an environment of its own and pass that interpreter:

    python -m venv ndlib-env && ndlib-env/bin/pip install ndlib six

Times are CPU seconds and leave out starting Python and building the graph.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from swaylab_analysis.diffusion import Cascades, DiffusionOptions, Mixture, Model, load, simulate
from swaylab_analysis.diffusion.network import Network, generate_network
from swaylab_analysis.diffusion.spread import World, spread
from swaylab_analysis.registry.diffusion import ANALYSIS

RUNS, STEPS, SEEDS = 100, 20, 10
# Everybody adopts at the first exposure. That is a threshold model, so NDlib must end the same.
CONTAGION = Mixture(Model("any_exposure"), np.ones(1), np.array([-60.0]), np.array([120.0]))
MADE_UP = Mixture(Model("bm"), np.array([0.7, 0.3]), np.array([-9.0, -8.0]), np.array([4.0, 5.0]))
NDLIB = """
import json, sys, time
import networkx as nx
from ndlib.models.ModelConfig import Configuration
from ndlib.models.epidemics import ThresholdModel

users, edges, seeds, runs, steps = json.load(sys.stdin)
graph = nx.DiGraph(map(tuple, edges))
graph.add_nodes_from(range(users))
model, settings = ThresholdModel(graph), Configuration()
settings.add_model_initial_configuration("Infected", seeds)
for user in graph:
    settings.add_node_configuration("threshold", user, 1e-9)
model.set_initial_status(settings)
start = time.process_time()
for _ in range(runs):
    model.reset(seeds)
    last = model.iteration_bunch(steps + 1, node_status=False)[-1]
print(json.dumps([time.process_time() - start, last["node_count"][1] - len(seeds)]))
"""


def world_of(network: Network, mixture: Mixture, seeds: np.ndarray) -> World:
    memberships = np.tile(mixture.shares, (len(network.users), 1))
    return World(network.followers, mixture, memberships, seeds, seeds[:0])


def write_cascades(folder: Path, users: int, count: int = 67) -> Path:
    """Who adopts comes from the model; the order in which they do is random."""
    network, rng = generate_network("scale-free", users, 2, 2, 0), np.random.default_rng(0)
    folder.mkdir()
    followee, follower = network.followers.nonzero()
    pd.DataFrame({"follower": follower, "followee": followee}).to_csv(
        folder / "follows.csv", index=False
    )
    rows = []
    for cascade, seed in enumerate(np.argsort(-network.follower_counts)[:count, None]):
        reached = spread(world_of(network, MADE_UP, seed), STEPS, 1, rng).final_chance
        order = [*seed, *rng.permutation(np.flatnonzero(reached))]
        rows += [(cascade, user, moment) for moment, user in enumerate(order)]
    table = pd.DataFrame(rows, columns=["cascade", "user", "time"])
    table.to_csv(folder / "cascades.csv", index=False)
    return folder


def time_report(folder: Path, out: Path) -> Mixture:
    """Returns the bm that was fitted."""
    marks, start = [time.process_time()], time.perf_counter()
    ANALYSIS.run(folder, out, ANALYSIS.options(), lambda step: marks.append(time.process_time()))
    marks.append(time.process_time())
    print(f"{folder.name}: {pd.read_csv(out / 'dataset.csv').iloc[0].to_dict()}")
    print(
        f"  report {marks[-1] - marks[0]:.1f} s ({time.perf_counter() - start:.1f} s elapsed), "
        f"longest silence {np.diff(marks).max():.2f} s"
    )
    classes = pd.read_csv(out / "classes.csv").query("model == 'bm'")
    return Mixture(Model("bm"), *classes[["share", "intercept", "slope"]].to_numpy().T)


def time_runs(folder: Path, fitted: Mixture, ndlib: str | None) -> None:
    data = load(folder)
    assert isinstance(data, Cascades)
    network, peer = data.network, None
    seeds = np.argsort(-network.follower_counts)[:SEEDS]
    if ndlib:
        edges = np.column_stack(network.followers.nonzero()).tolist()
        task = json.dumps([len(network.users), edges, seeds.tolist(), RUNS, STEPS])
        done = subprocess.run(
            [ndlib, "-c", NDLIB], input=task, stdout=subprocess.PIPE, text=True, check=True
        )
        peer, adopters = json.loads(done.stdout)
        print(f"  {RUNS} runs of NDlib's threshold model: {peer:.2f} s, {adopters:,} adopters")
    for name, mixture in ("the same process", CONTAGION), ("the fitted bm", fitted):
        start = time.process_time()
        runs = spread(world_of(network, mixture, seeds), STEPS, RUNS, np.random.default_rng(0))
        seconds, adopters = time.process_time() - start, runs.adopters[:, -1].mean()
        ratio = f", {peer / seconds:.0f} times faster" if peer else ""
        print(f"  {RUNS} runs of {name}: {seconds:.2f} s, {adopters:,.0f} adopters{ratio}")


def large_scenario(edges: int, adoption: str) -> str:
    """Run in a fresh process, whose peak includes checking the table of edges."""
    ends = np.random.default_rng(0).integers(edges // 5, size=(edges, 2))
    table = pd.DataFrame(ends, columns=["follower", "followee"])
    options = DiffusionOptions.model_validate({"adoption": adoption, "seed_count": edges // 500})
    start = time.process_time()
    scenario = simulate([MADE_UP], table, options)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{edges:,} edges, {adoption} adoption, {RUNS} runs with seeds and {RUNS} without: "
        f"{seconds:.1f} s, peak {peak:,.0f} MB, {scenario.users.bm.mean():.0%} adopt"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the diffusion analysis.")
    parser.add_argument("--data", type=Path, help="a folder with follows.csv and cascades.csv")
    parser.add_argument("--ndlib", help="a Python interpreter that has NDlib")
    arguments = parser.parse_args()
    for edges, adoption in (100_000, "lasting"), (1_000_000, "lasting"), (1_000_000, "repeated"):
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(pool.submit(large_scenario, edges, adoption).result())
    with tempfile.TemporaryDirectory() as name:
        made_up = (write_cascades(Path(name) / f"{n} users", n) for n in (1_900, 19_000))
        for folder in [arguments.data] if arguments.data else made_up:
            time_runs(folder, time_report(folder, Path(name) / "report"), arguments.ndlib)


if __name__ == "__main__":
    main()
