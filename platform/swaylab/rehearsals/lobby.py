"""A rehearsal's way from consent to a room: the live lobby's matchmaker, on a virtual clock."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush

import orjson

from swaylab.engine.settings import Material
from swaylab.exports.records import AssignmentRow, timestamp
from swaylab.lobby import matchmaker
from swaylab.lobby.instructions import instruction_groups
from swaylab.lobby.matchmaker import Queue, Team, Waiter
from swaylab.lobby.quotas import Quotas
from swaylab.studies.conditions import Condition
from swaylab.studies.design import Design


@dataclass
class SimulatedParticipant:
    number: int
    consented: float
    ready: float
    """When they reach the lobby."""
    leaves: bool
    """Whether they will walk away during their game."""
    group: str = ""
    team_code: int = 0
    condition: Condition | None = None
    seat: int = 0


@dataclass
class PlannedRoom:
    number: int
    condition: Condition
    opened: float
    seats: int
    simulated: Sequence[int]
    places: int = 0
    """What it counts for in its condition's quota."""
    people: list[SimulatedParticipant] = field(default_factory=list)


class Lobby:
    """Gives each room as soon as nobody else can join it. Play it before asking for the next.

    Call it in order of time. A room is played at once, so it says ahead when it frees a place.
    """

    def __init__(self, design: Design, selected: Mapping[str, Material], quotas: Quotas) -> None:
        self.design = design
        self.quotas = quotas
        self.groups = _groups(design)
        self.released: list[tuple[SimulatedParticipant, float]] = []
        self.assignments: list[AssignmentRow] = []
        self.codes_to_give = 0
        """How many more share the latest team code."""
        self._room_keys = {
            condition.name: design.room_key(condition, selected[condition.name])
            for condition in design.conditions
            if design.game.drop_in
        }
        self._now = -math.inf
        self._rooms = 0
        self._latest: SimulatedParticipant | None = None
        self._coming: Counter[str] = Counter()
        self._queues: dict[tuple[str, int], list[SimulatedParticipant]] = defaultdict(list)
        self._drop_in: dict[str, PlannedRoom] = {}
        self._freed: list[tuple[float, str]] = []

    @property
    def next_freed(self) -> float | None:
        return self._freed[0][0] if self._freed else None

    def free(self, condition: Condition, when: float) -> None:
        heappush(self._freed, (when, condition.name))

    def is_full(self, now: float) -> bool:
        self._set_time(now)
        has_limit = self.design.conditions[0].target > 0
        return has_limit and self.quotas.next_condition(self.design.conditions) is None

    def consent(self, person: SimulatedParticipant) -> None:
        self._set_time(person.consented)
        if self.codes_to_give and self._latest:
            person.group = self._latest.group
            person.team_code = self._latest.team_code
            self.codes_to_give -= 1
        else:
            person.group = matchmaker.group_for_newcomer(self.groups, +self._coming, self.quotas)
            if self.design.team_codes:
                person.team_code = person.number
                self.codes_to_give = self.design.team_size(self.groups[person.group][0]) - 1
        self._coming[person.group] += 1
        self._latest = person

    def admit(self, person: SimulatedParticipant) -> Iterator[PlannedRoom]:
        self._queues[person.group, person.team_code].append(person)
        yield from self._tend(person.ready)

    def pass_time(self, until: float) -> Iterator[PlannedRoom]:
        """Infinity says that nobody else is coming. Then even those who could wait on give up."""
        is_over = until == math.inf
        if self.design.dropouts.on_lobby_timeout == "wait" and not is_over:
            return
        while self._queues:
            due = min(self._deadline(queue[0]) for queue in self._queues.values())
            if due >= until:
                return
            yield from self._tend(max(due, self._now), gives_up=is_over)
        while is_over and self._drop_in:
            yield self._drop_in.pop(next(iter(self._drop_in)))

    def _set_time(self, now: float) -> None:
        self._now = max(self._now, now)
        while self._freed and self._freed[0][0] <= now:
            self.quotas.filled[heappop(self._freed)[1]] -= 1

    def _deadline(self, person: SimulatedParticipant) -> float:
        return person.ready + self.design.dropouts.lobby_seconds

    def _waiter(self, person: SimulatedParticipant, now: float, gives_up: bool) -> Waiter:
        deadline = self._deadline(person)
        if gives_up and self.design.dropouts.on_lobby_timeout == "wait" and deadline <= now:
            return Waiter(person.number, deadline, connected_at=-math.inf, seen_at=None)
        return Waiter(person.number, deadline, connected_at=person.ready, seen_at=now)

    def _tend(self, now: float, gives_up: bool = False) -> Iterator[PlannedRoom]:
        self._set_time(now)
        for (group, code), people in list(self._queues.items()):
            waiters = [self._waiter(person, now, gives_up) for person in people]
            queue = Queue(self.design, self.groups[group], waiters)
            matching = matchmaker.match(queue, self.quotas, now)
            waiting = {person.number: person for person in people}
            self.released += [(waiting.pop(number), now) for number in matching.released]
            for team in matching.teams:
                yield from self._seat(team, [waiting.pop(number) for number in team.seats], now)
            self._coming[group] -= len(people) - len(waiting)
            self._queues[group, code] = list(waiting.values())
            if not waiting:
                del self._queues[group, code]

    def _seat(
        self, team: Team, people: list[SimulatedParticipant], now: float
    ) -> Iterator[PlannedRoom]:
        for person in people:
            person.condition = team.condition
            person.seat = team.seats[person.number]
        if self.design.game.drop_in:
            yield from self._drop_into_room(team, people[0], now)
            return
        self._rooms += 1
        seats = len(people) + len(team.simulated)
        self._record(team, self._rooms, None, now)
        yield PlannedRoom(
            self._rooms, team.condition, now, seats, team.simulated, team.places, people
        )

    def _drop_into_room(
        self, team: Team, person: SimulatedParticipant, now: float
    ) -> Iterator[PlannedRoom]:
        design, condition = self.design, team.condition
        key, longest = self._room_keys[condition.name], design.game.longest(condition.settings)
        room = self._drop_in.get(key)
        if room and not matchmaker.can_drop_in(
            design, condition, room.opened + longest, len(room.simulated) + len(room.people), now
        ):
            yield self._drop_in.pop(key)
        if key not in self._drop_in:
            self._rooms += 1
            simulated = range(1, design.simulated_seats + 1)
            self._drop_in[key] = PlannedRoom(
                self._rooms, condition, now, condition.settings.seats, simulated
            )
        room = self._drop_in[key]
        room.people.append(person)
        person.seat = len(room.simulated) + len(room.people)
        self._record(team, room.number, person.seat, now)
        if person.leaves:  # The room is played later, so count as if they left on arrival.
            self.free(condition, min(now + patience(design), room.opened + longest))

    def _record(self, team: Team, room: int, seat: int | None, now: float) -> None:
        row = AssignmentRow(
            draw=team.assignment.draw,
            pilot=False,
            condition=team.condition.name,
            room=room,
            seat=seat,
            filled=orjson.dumps(team.assignment.filled).decode(),
            assigned_at=timestamp(now),
        )
        self.assignments.append(row)


def _groups(design: Design) -> dict[str, Sequence[Condition]]:
    """Telling instructions apart takes Django half a second to load, which one condition spares."""
    if len(design.conditions) == 1:
        return {design.conditions[0].name: design.conditions}
    return {name: group.conditions for name, group in instruction_groups(design).items()}


def patience(design: Design) -> float:
    """Seconds for which the seat of someone who walked away is kept."""
    return math.inf if design.dropouts.on_leaving == "wait" else design.dropouts.away_seconds
