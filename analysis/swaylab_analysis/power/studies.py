"""Playing one whole study, and cutting it into smaller ones."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from swaylab.analyses import Progress
from swaylab.engine.settings import PrimaryOutcome
from swaylab.exports.rows import RoomRows
from swaylab.rehearsals.playing import Rehearsal
from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.forecast.pay import PAYMENTS
from swaylab_analysis.power.sample import Sample

DRAWS = 30
"""Smaller studies to draw from each whole one, for each size."""
_EMPTY = Sample(np.array([], dtype=np.int64), lambda rows: math.nan, {})


@dataclass(frozen=True, eq=False)
class Study:
    """Units are rooms, or in a drop-in game people in their order of arrival."""

    units: Integers
    people: Integers
    """For each unit, how many it seated."""
    conditions: Integers
    cents: int
    sample: Sample
    is_ordered: bool
    """Whether a unit's play depends on those before it, so that they cannot be shuffled."""
    work: int
    """Log entries and rows. It stands in for time, which a seed could not reproduce."""

    def parts(self, size: int) -> int:
        """How many studies of that many people it holds that share nobody."""
        return 1 if self.is_ordered else max(1, int(self.people.sum()) // size)

    def p_values(self, size: int, rng: np.random.Generator) -> Floats:
        """Drawing without replacement makes each draw a study as if simulated afresh.

        With replacement, a chance effect in this study would pass for a true one in every draw.
        """
        masks = (np.isin(self.sample.units, units) for units in self._draws(size, rng))
        return np.array([self.sample.p_value(rows) if rows.any() else np.nan for rows in masks])

    def _draws(self, size: int, rng: np.random.Generator) -> Iterator[Integers]:
        if self.is_ordered or size >= self.people.sum():
            yield self.units[self.people.cumsum() <= size]
            return
        for _ in range(math.ceil(DRAWS / self.parts(size))):
            order = self._shuffled(rng)
            part = (self.people[order].cumsum() - 1) // size
            yield from (self.units[order][part == number] for number in range(self.parts(size)))

    def _shuffled(self, rng: np.random.Generator) -> Integers:
        """Each condition is spread evenly over the order, as block randomisation spreads it."""
        places = np.empty(len(self.units))
        for condition in np.unique(self.conditions):
            count = int((mine := self.conditions == condition).sum())
            places[mine] = (rng.permutation(count) + rng.random()) / count
        return np.argsort(places)


def play_study(rehearsal: Rehearsal, outcome: PrimaryOutcome, progress: Progress) -> Study:
    """A room in which a program stood in is paid for but not analysed, as in a real study."""
    game, work, people = rehearsal.design.rules, 0, []
    rows: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    for room, log in rehearsal.rooms():
        progress(f"room {log.number:,}")
        people += [vars(person.row) for person in log.people]
        work += room.seq
        for table, row in RoomRows(game, log).rows():
            work += 1
            if table in outcome.tables and not room.state.simulated:
                rows[table].append(row)
    tables = {name: pd.DataFrame(table) for name, table in rows.items()}
    sample = resolve_name(outcome.function)(tables) if len(rows) == len(outcome.tables) else _EMPTY
    seated = pd.DataFrame(people)
    units = seated.groupby("participant" if game.drop_in else "room").condition
    return Study(
        units=units.size().index.to_numpy(np.int64),
        people=units.size().to_numpy(np.int64),
        conditions=pd.factorize(units.first())[0],
        cents=int(seated[list(PAYMENTS)].to_numpy().sum()),
        sample=sample,
        is_ordered=game.drop_in,
        work=work,
    )
