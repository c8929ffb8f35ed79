"""How far each condition is from its target, and the seeded draws that deal conditions out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from swaylab.studies.conditions import Condition, next_condition
from swaylab.studies.design import Design


class Assignment(NamedTuple):
    draw: int
    filled: dict[str, int]
    """What the draw rested on."""


@dataclass
class Quotas:
    """The design is the study's latest, and counts are in its `target_unit`.

    Its targets also hold for people who consented to an earlier version.
    """

    design: Design
    run: str
    """Tells apart the series of draws of a pilot, the live study and rehearsals."""
    filled: Counter[str] = field(default_factory=Counter)
    draws: int = 0
    scale: int = 1
    """What targets are multiplied by. At 0 there is no limit."""

    @property
    def _seed(self) -> str:
        return f"{self.design.slug}:{self.design.seed}:{self.run}"

    def next_condition(
        self, conditions: Sequence[Condition], expected: Mapping[str, int] | None = None
    ) -> Condition | None:
        """None if all are full. `expected` counts as filled. Nothing is taken yet."""
        ahead = Counter(expected or {})
        targets = {condition.name: condition.target for condition in self.design.conditions}
        scaled = [
            condition._replace(target=targets.get(condition.name, condition.target) * self.scale)
            for condition in conditions
        ]
        drawn = next_condition(
            scaled, self.filled + ahead, self._seed, self.draws + 1 + ahead.total()
        )
        return drawn and conditions[scaled.index(drawn)]

    def take(self, condition: Condition, amount: int) -> Assignment:
        self.draws += 1
        assignment = Assignment(self.draws, dict(sorted((+self.filled).items())))
        self.filled[condition.name] += amount
        return assignment

    def seat_order(self, seats: int) -> list[int]:
        """For the room of the latest draw."""
        return Random(f"{self._seed}:seats:{self.draws}").sample(range(1, seats + 1), seats)
