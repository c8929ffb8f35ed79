"""The intervals that the analyses share, on rooms of unequal size."""

from functools import partial

import numpy as np

from swaylab_analysis.clustered import clustered_effects
from swaylab_analysis.resampling import ratio_of_sums
from tests.analysis.calibration.harness import Scenario, Study

CLAIMS = {}
OTHERS = []


def simulate(rooms, rng):
    sizes = np.ceil(20 * rng.lognormal(0, 0.5, rooms))
    totals = {
        "mean": (sizes * rng.normal(size=rooms) + np.sqrt(sizes) * rng.normal(size=rooms), 0),
        "share": (rng.binomial(sizes.astype(int), rng.beta(2, 6, rooms)), 0.25),
        "skewed mean": (rng.gamma(sizes, rng.gamma(4, 1 / 4, rooms)), 1),
    }
    intervals = {}
    for name, (total, truth) in totals.items():
        found = ratio_of_sums(total[:, None].astype(float), sizes[:, None])
        intervals[name] = (found.low[0], found.high[0], truth)
        if name == "skewed mean":
            logged = found.on_log_scale()
            intervals["skewed mean, on the log scale"] = (logged.low[0], logged.high[0], truth)
    room = np.repeat(np.arange(rooms), sizes.astype(int))
    cause = rng.normal(size=rooms)[room] + rng.normal(size=len(room))
    outcome = rng.normal(size=rooms)[room] + rng.normal(size=len(room))
    _, slope = clustered_effects(np.column_stack([np.ones(len(room)), cause]), outcome, room)
    return Study(intervals={**intervals, "slope": (slope.low, slope.high, 0)})


SCENARIOS = [
    Scenario(f"{rooms} rooms", partial(simulate, rooms), quick=150, full=4000)
    for rooms in (5, 10, 30)
]
