"""Each unit's condition and version, which an analysis must never pool without a word."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from swaylab.tables.reading import Table
from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.ordering import in_natural_order

Treatment = Literal["adjusted", "separated"]

_TREATMENTS = {
    "adjusted": "Tests compare like with like, within each {}; other figures pool them.",
    "separated": "Each {} is analysed apart.",
}


@dataclass(frozen=True)
class Strata:
    """The condition and the version of each room or participant, by its label.

    Units that are not listed share one stratum, so data without a design needs no special case.
    """

    conditions: Mapping[str, str] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)

    def codes(self, units: Iterable[str]) -> Integers:
        """For each of the units, which may repeat, a number from 0 that its stratum shares."""
        return np.asarray(pd.factorize(pd.Series(self._pairs(units), dtype=object))[0], np.int64)

    def labels(self, units: Iterable[str]) -> list[str]:
        """For each of the units, its stratum's name, such as "loss" or "loss, version 2"."""
        pairs = self._pairs(units)
        if len({version for _, version in pairs}) == 1:
            return [condition or "all" for condition, _ in pairs]
        return [
            f"{condition}, version {version}" if condition else f"version {version}"
            for condition, version in pairs
        ]

    def sentences(self, units: Iterable[str], treatment: Treatment = "adjusted") -> list[str]:
        """What a report says of the design of these units. Nothing if they share one stratum."""
        pairs = set(self._pairs(units))
        counts = {
            "condition": len({condition for condition, _ in pairs}),
            "version": len({version for _, version in pairs}),
        }
        varied = {name: amount for name, amount in counts.items() if amount > 1}
        if not varied:
            return []
        held = " and ".join(f"{amount} {name}s" for name, amount in varied.items())
        how = _TREATMENTS[treatment].format(" and ".join(varied))
        return [f"The data come from {held} of the study. {how}"]

    def _pairs(self, units: Iterable[str]) -> list[tuple[str, str]]:
        return [(self.conditions.get(unit, ""), self.versions.get(unit, "")) for unit in units]


def read_strata(table: Table, unit: str) -> Strata:
    """From a table's optional `condition` and `version`, for the labels in its column `unit`.

    A unit whose rows differ, such as a room that mixes conditions, has them all: "gain + loss".
    """

    def by_unit(column: str) -> dict[str, str]:
        if column not in table.columns:
            return {}
        found: dict[str, list[str]] = {}
        for label, value in set(zip(table.ids(unit), table.ids(column), strict=True)):
            if value:
                found.setdefault(label, []).append(value)
        return {label: " + ".join(in_natural_order(values)) for label, values in found.items()}

    return Strata(by_unit("condition"), by_unit("version"))


def indicators(codes: ArrayLike) -> Floats:
    """A column of 0 and 1 for each stratum that occurs, to stand in for a model's intercept."""
    names, stratum = np.unique(codes, return_inverse=True)
    return np.eye(len(names))[stratum]
