"""A rehearsal's places: how many are taken in each condition, and who gets the next."""

from collections import Counter
from collections.abc import Sequence
from heapq import heappop, heappush

import orjson

from swaylab.exports.records import AssignmentRow, timestamp
from swaylab.studies.conditions import Cell, next_cell


class Places:
    """Ask in order of time. A room is played at once, so it says ahead when it frees a place."""

    def __init__(self, cells: Sequence[Cell], seed: str) -> None:
        self.cells, self.seed = cells, seed
        self.assignments: list[AssignmentRow] = []
        self._filled: Counter[str] = Counter()
        self._freed: list[tuple[float, str]] = []

    @property
    def next_freed(self) -> float | None:
        return self._freed[0][0] if self._freed else None

    def is_full(self, now: float) -> bool:
        while self._freed and self._freed[0][0] <= now:
            self._filled[heappop(self._freed)[1]] -= 1
        return all(0 < cell.target <= self._filled[cell.name] for cell in self.cells)

    def draw(self, now: float) -> Cell | None:
        """The condition that is next, or None if all are full. Nothing is taken yet."""
        if self.is_full(now):
            return None
        return next_cell(self.cells, self._filled, self.seed, len(self.assignments) + 1)

    def take(self, cell: Cell, people: int, room: int, seat: int | None, now: float) -> None:
        self.assignments.append(
            AssignmentRow(
                draw=len(self.assignments) + 1,
                pilot=False,
                condition=cell.name,
                room=room,
                seat=seat,
                filled=orjson.dumps(dict(self._filled)).decode(),
                assigned_at=timestamp(now),
            )
        )
        self._filled[cell.name] += people

    def free(self, cell: Cell, when: float) -> None:
        heappush(self._freed, (when, cell.name))
