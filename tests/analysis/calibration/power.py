"""The power report claims no effect. Its band must cover a z-test's power, which is known."""

import numpy as np
from scipy.special import ndtr

from swaylab_analysis.power import Sample
from swaylab_analysis.power.curve import power_curve, tally
from swaylab_analysis.power.studies import Study as Played
from tests.analysis.calibration.harness import Scenario, Study

CLAIMS = {}
OTHERS = [
    "For … power, set the target…",
    "Even … fell short of … power.",
    "With no effect, the test raised a false alarm in … of studies.",
    "The study's targets of … give … power.",
    "This assumes …",
    "With … of participants leaving, … still entered the test.",
    "The study has no base pay, so its costs here are only bonuses.",
]

MEAN, SIZES = 0.45, [10, 40, 60]


def normal_study(mean, people, rng):
    """A z-test of a mean."""
    values, units = rng.normal(mean, size=people), np.arange(people)

    def p_value(rows):
        return 2 * ndtr(-abs(values[rows].sum()) / rows.sum() ** 0.5)

    ones = np.ones(people, dtype=int)
    return Played(units, ones, ones, 0, Sample(units, p_value, {}), is_ordered=False, work=1)


def exact_power(mean, size):
    return ndtr(mean * size**0.5 - 1.96) + ndtr(-mean * size**0.5 - 1.96)


def simulate(rng):
    curve = power_curve([tally(normal_study(MEAN, 60, rng), SIZES, rng) for _ in range(10)])
    intervals = {
        f"power at {row.participants} of 60": (row.low, row.high, exact_power(MEAN, size))
        for size, row in zip(SIZES, curve.itertuples(), strict=True)
    }
    return Study(intervals=intervals)


SCENARIOS = [Scenario("10 studies", simulate)]
