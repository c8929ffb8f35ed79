"""A study's places: how many are taken in each condition, and who gets the next."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Count, Max, Q

from swaylab.participants import briefing
from swaylab.participants.models import (
    BEFORE_A_ROOM,
    HOLDING_A_PLACE,
    Assignment,
    Participant,
    Status,
)
from swaylab.rooms.models import Room
from swaylab.studies.conditions import Cell, next_cell
from swaylab.studies.models import Phase, Version

READING_SECONDS = 300
"""Someone who has not reached the lobby this long after consent is no longer counted on."""
HOLDS_A_PLACE = Q(status__in=HOLDING_A_PLACE) & ~Q(room__lineup="replaced")


class Places:
    """Use it under the study's lock. Pilots are counted apart, and have no limit."""

    def __init__(self, version: Version, phase: str) -> None:
        self.version, self.design, self.phase = version, version.design, phase
        self._mine = {"study_id": version.study_id, "phase": phase}
        people = Participant.objects.filter(HOLDS_A_PLACE, **self._mine)
        self.filled = Counter(dict(people.values_list("condition").annotate(Count("pk"))))
        draws = Assignment.objects.filter(**self._mine)
        self._draws: int = draws.aggregate(last=Max("draw"))["last"] or 0

    def draw(self, cells: Sequence[Cell], expected: Counter[str] | None = None) -> Cell | None:
        if self.phase != Phase.LIVE:
            cells = [cell._replace(target=0) for cell in cells]
        seed = f"{self.design.slug}:{self.design.seed}:{self.phase}"
        taken = self.filled + expected if expected else self.filled
        return next_cell(
            cells, taken, seed, self._draws + 1 + (expected.total() if expected else 0)
        )

    def record(self, cell: Cell, room: Room, seat: int | None, people: int, now: float) -> None:
        self._draws += 1
        Assignment.objects.create(
            draw=self._draws,
            condition=cell.name,
            room=room,
            seat=seat,
            filled=dict(self.filled),
            time=now,
            **self._mine,
        )
        self.filled[cell.name] += people if room.lineup != "replaced" else 0

    def track_for_newcomer(self, now: float) -> str:
        """A team that has begun to gather is completed before another track is drawn."""
        tracks = briefing.tracks(self.version)
        coming = self.version.participants.filter(
            phase=self.phase, status__in=BEFORE_A_ROOM
        ).filter(Q(status=Status.WAITING) | Q(consented_at__gt=now - READING_SECONDS))
        expected: Counter[str] = Counter()
        for track, count in coming.values_list("track").annotate(Count("pk")).order_by("track"):
            if count % self.design.team_size(tracks[track][0]) and self.draw(tracks[track]):
                return str(track)
            expected.update(
                dict.fromkeys((c.name for c in tracks[track]), count // len(tracks[track]))
            )
        cells = self.design.cells
        cell = self.draw(cells, expected) or self.draw(cells) or cells[0]
        return next(name for name, track in tracks.items() if cell.name in (c.name for c in track))
