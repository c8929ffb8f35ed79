import numpy as np
import pytest

from swaylab_analysis.influence import equilibrium, trajectory
from tests.analysis.studies import analyzed, as_dataset, team


def test_a_trajectory_ends_at_the_equilibrium_from_any_start():
    start = np.random.default_rng(0).dirichlet(np.ones(4), 4)
    for expertise in ([0.3, 0.5, 0.5, 0.8], [0.5] * 4):
        path = trajectory(expertise, start, steps=300)
        np.testing.assert_allclose(path[-1], equilibrium(expertise), atol=1e-9)
    np.testing.assert_allclose(path[-1], 0.25)


def test_a_teams_trajectory_starts_from_its_first_complete_reports():
    matrices = {1: [[np.nan] * 2, [50, 50]], 2: [[100, 0], [0, 100]], 3: [[50, 50], [50, 50]]}
    table = analyzed(as_dataset(*team(matrices, {1: [1, 1]}))).trajectories
    # With equal perceived expertise, each step closes 40% of the distance to an even split.
    assert list(table.query("seat == 's1'").confidence[:3]) == pytest.approx([1, 0.8, 0.68])
