"""Who is connected to their room, how well, and who has been gone for too long."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import groupby
from operator import attrgetter

from django.db.models import F, Q
from django.db.models.functions import Greatest

from swaylab.engine import room as engine
from swaylab.engine.commands import Command
from swaylab.engine.interventions import Join, Leave, can_go_on
from swaylab.engine.presence import Disconnect, Reconnect
from swaylab.participants import leaving
from swaylab.participants.models import Participant, Roster, Status, new_token
from swaylab.rooms import log
from swaylab.rooms.live import LiveRoom
from swaylab.rooms.models import Status as RoomStatus
from swaylab.rooms.runtime import Runtime
from swaylab.rooms.socket import Quality, Socket
from swaylab.studies.models import Version

ROUND_SECONDS = 1.5
ROSTER_LIFE = 4 * ROUND_SECONDS
DISCONNECTED_AFTER = 2.5
"""A reload, or a move to another server, takes less than this and leaves no trace."""
QUALITIES_PER_ROUND = 10
"""Open connections are stored in turn, and each one when it closes."""


async def take_seat(runtime: Runtime, participant: Participant) -> tuple[LiveRoom, int]:
    """The participant's room and seat, which in a drop-in room they take now if they have not."""
    assert participant.room_id and participant.seat
    room, design = runtime.room(participant.room_id), participant.design
    if design.rules.drop_in:
        settings = design.personal(design.cell(participant.condition))
        await room.intervene(Join(seat=participant.seat, settings=settings))
    return room, participant.seat


async def dismiss(runtime: Runtime, people: Sequence[Participant], outcome: str) -> None:
    """Take people out of their one room together. It then does what the study says."""
    (room, seat), *others = [await take_seat(runtime, person) for person in people]
    leave = {
        "seat": seat,
        "companions": [other for _, other in others],
        "outcome": outcome,
        "remedy": people[0].design.dropouts.remedy,
    }
    await room.intervene(Leave.model_validate(leave))


async def _dismiss_leavers(
    runtime: Runtime, people: Sequence[Participant], restored_at: float
) -> None:
    """Time in an outage or a pause counts against nobody."""
    rules = people[0].design.dropouts
    by_seat = {person.seat or 0: person for person in people}

    def leavers(room: engine.Room) -> set[int]:
        state = room.state
        if state.paused_at is not None:
            return set()
        away_since = {
            seat: max(person.away_since, restored_at, state.resumed_at)
            for seat, person in by_seat.items()
            if person.away_since is not None
        }
        return leaving.leavers(
            away_since,
            [seat for seat in by_seat if state.missed[seat] >= rules.idle_stages],
            time.time(),
            rules.away_seconds,
            lambda seats: room.game.drop_in or can_go_on(room.game, state, seats, rules.remedy),
        )

    if seats := await runtime.room(people[0].room_id or 0).look(leavers):
        await dismiss(runtime, [by_seat[seat] for seat in sorted(seats)], "dropped")


class Attendance:
    """Each server keeps one row of who is connected to it, which one write replaces."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._server = runtime, new_token()
        self._sockets: dict[Socket, int] = {}
        self._probed: set[Socket] = set()
        self._arrivals: set[int] = set()
        """Who has connected since the last round, even if they have gone again."""
        self._closed: list[tuple[int, Quality]] = []

    def start(self) -> None:
        self._runtime.repeat(self._round, ROUND_SECONDS)

    def arrive(self, socket: Socket, participant: Participant) -> None:
        self._sockets[socket] = participant.pk
        self._arrivals.add(participant.pk)
        if not participant.design.rules.drop_in:
            self._probed.add(socket)

    def leave(self, socket: Socket) -> None:
        self._probed.discard(socket)
        if participant_id := self._sockets.pop(socket, None):
            socket.quality.disconnections = int(not socket.is_through)
            self._closed.append((participant_id, socket.quality))

    async def _round(self) -> None:
        database = self._runtime.database
        here = self._take_connected()
        qualities = self._take_qualities()
        for start in range(0, len(qualities), QUALITIES_PER_ROUND):  # Short turns, between play's.
            await database.commit(partial(_store, qualities[start : start + QUALITIES_PER_ROUND]))
        went, came = await database.read(partial(self._changes, here))
        await database.commit(partial(self._store_roster, here, went, came))
        for room_id, command in await database.read(_unlogged_changes):
            self._runtime.spawn(self._tell(room_id, command))
        outages = self._runtime.pulse.outages
        restored_at = outages[-1][1] if outages else 0
        for people in await database.read(_rooms_with_leavers):
            await _dismiss_leavers(self._runtime, people, restored_at)

    def _take_connected(self) -> set[int]:
        silent = {socket for socket in self._probed if not socket.probe()}
        connected = {pk for socket, pk in self._sockets.items() if socket not in silent}
        connected |= self._arrivals
        self._arrivals = set()
        return connected

    async def _tell(self, room_id: int, command: Command) -> None:
        await self._runtime.room(room_id).intervene(command)

    def _take_qualities(self) -> list[tuple[int, Quality]]:
        qualities, self._closed = self._closed, []
        for socket in list(self._sockets)[:QUALITIES_PER_ROUND]:
            self._sockets[socket] = participant_id = self._sockets.pop(socket)
            if socket.quality != Quality():
                qualities.append((participant_id, socket.quality))
                socket.quality = Quality()
        return qualities

    def _changes(self, here: set[int]) -> tuple[list[int], list[int]]:
        rosters = Roster.objects.filter(time__gt=time.time() - ROSTER_LIFE).exclude(pk=self._server)
        connected = here.union(*rosters.values_list("participants", flat=True))
        playing = Participant.objects.filter(status=Status.PLAYING).values_list("pk", "away_since")
        went = [pk for pk, since in playing if since is None and pk not in connected]
        return went, [pk for pk, since in playing if since is not None and pk in connected]

    def _store_roster(self, here: set[int], went: list[int], came: list[int]) -> None:
        now = time.time()
        roster = {"time": now, "participants": list(here)}
        if not Roster.objects.filter(pk=self._server).update(**roster):
            Roster.objects.filter(time__lt=now - 3600).delete()
            Roster.objects.create(pk=self._server, **roster)
        Participant.objects.filter(pk__in=went).update(away_since=now)
        Participant.objects.filter(pk__in=came).update(away_since=None)


def _store(qualities: list[tuple[int, Quality]]) -> None:
    for participant_id, quality in sorted(qualities, key=lambda pair: pair[0]):
        sums = {name: F(name) + value for name, value in asdict(quality).items()}
        longest = Greatest("longest_delay", quality.longest_delay)
        people = Participant.objects.filter(pk=participant_id).exclude(status=Status.WITHDREW)
        people.update(**sums | {"longest_delay": longest})


def _unlogged_changes() -> list[tuple[int, Command]]:
    """Commands for the rooms whose logs are behind on who is connected."""
    gone = Q(away_since__lt=time.time() - DISCONNECTED_AFTER)
    back = Q(away_since=None) & ~Q(room__disconnected=[])
    people = Participant.objects.filter(gone | back, status=Status.PLAYING, room__key="")
    changes: list[tuple[int, Command]] = []
    for room_id, seat, since, logged in people.values_list(
        "room", "seat", "away_since", "room__disconnected"
    ):
        if since is None and seat in logged:
            changes.append((room_id, Reconnect(seat=seat)))
        elif since is not None and seat not in logged:
            changes.append((room_id, Disconnect(seat=seat, since=since)))
    return changes


def _rooms_with_leavers() -> list[list[Participant]]:
    """The players of each room in which someone may have been away or idle for too long."""
    now, room_ids = time.time(), set[int]()
    playing = Participant.objects.filter(status=Status.PLAYING)
    for version in Version.objects.filter(pk__in=log.unfinished().values("version")):
        rules = version.design.dropouts
        if rules.on_leaving == "wait":
            continue
        rooms = version.rooms.filter(status=RoomStatus.RUNNING)
        away = playing.filter(room__in=rooms, away_since__lte=now - rules.away_seconds)
        room_ids.update(away.values_list("room", flat=True))
        for room_id, missed in rooms.exclude(missed={}).values_list("pk", "missed"):
            if max(missed.values()) >= rules.idle_stages:
                room_ids.add(room_id)
    people = playing.filter(room__in=room_ids).select_related("version").order_by("room")
    return [list(team) for _, team in groupby(people, attrgetter("room_id"))]
