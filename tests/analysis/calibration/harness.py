"""Count how often a report claims an effect that is absent, and how often its intervals cover.

Each analysis has a module beside this one, under its own name, with:

CLAIMS     {effect: headlines that claim it}. In a headline, … stands for any text.
OTHERS     Every other headline: descriptions, and sentences that decline to claim.
SCENARIOS  Simulated studies in which some of those effects are absent.
"""

import math
import re
import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import numpy as np
from scipy.stats import binom

from swaylab_analysis.report import Finding
from swaylab_analysis.resampling import LEVEL

FOLDER = Path(__file__).parent
ANALYSES = sorted(
    path.stem
    for path in FOLDER.glob("*.py")
    if re.search(r"^SCENARIOS =", path.read_text(encoding="utf-8"), re.MULTILINE)
)
FALSE_ALARMS = "false alarms"
COVERAGE = "coverage"


@dataclass(frozen=True)
class Study:
    """What the real findings code said of one simulated study.

    `intervals` has (low, high, the true value) by name. One with NaN bounds is not counted.
    """

    findings: Sequence[Finding] = ()
    intervals: Mapping[str, tuple[float, float, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Scenario:
    """`absent` are keys of CLAIMS. The tests simulate `quick` studies, and the benchmark `full`."""

    name: str
    simulate: Callable[[np.random.Generator], Study]
    absent: Sequence[str] = ()
    quick: int = 0
    full: int = 400


@dataclass(frozen=True)
class Row:
    """`errors` counts false alarms, or intervals that missed."""

    scenario: str
    subject: str
    measure: str
    errors: int
    studies: int

    @property
    def rate(self):
        share = self.errors / self.studies
        return share if self.measure == FALSE_ALARMS else 1 - share

    @property
    def standard_error(self):
        return math.sqrt(self.rate * (1 - self.rate) / self.studies)

    @property
    def is_too_high(self):
        """Whether a method that errs at `LEVEL` would err this often under one time in 1,000."""
        return binom.sf(self.errors - 1, self.studies, LEVEL) < 0.001


def module_of(analysis):
    return import_module(f"tests.analysis.calibration.{analysis}")


def claimed(analysis, headline):
    """The effects that a headline claims. Fails if the analysis does not list the headline."""
    module = module_of(analysis)
    effects = {effect for effect, listed in module.CLAIMS.items() if _is_among(headline, listed)}
    assert effects or _is_among(headline, module.OTHERS), (
        f"List this headline in tests/analysis/calibration/{analysis}.py: {headline}"
    )
    return effects


def measure(analysis, scenario, studies):
    """A row for each absent effect and each interval. Every study has a seed of its own."""
    alarms = Counter()
    misses = Counter()
    intervals = Counter()
    for number in range(studies):
        rng = np.random.default_rng([zlib.crc32(scenario.name.encode()), number])
        study = scenario.simulate(rng)
        alarms.update({e for found in study.findings for e in claimed(analysis, found.headline)})
        for name, (low, high, truth) in study.intervals.items():
            if not (math.isnan(low) or math.isnan(high)):
                intervals[name] += 1
                misses[name] += not low <= truth <= high
    return [
        *(
            Row(scenario.name, name, FALSE_ALARMS, alarms[name], studies)
            for name in scenario.absent
        ),
        *(Row(scenario.name, name, COVERAGE, misses[name], n) for name, n in intervals.items()),
    ]


def _is_among(headline, listed):
    patterns = (".*".join(map(re.escape, text.split("…"))) for text in listed)
    return any(re.fullmatch(pattern, headline, re.DOTALL) for pattern in patterns)
