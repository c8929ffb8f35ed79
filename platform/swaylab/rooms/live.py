"""A room being played: its cached state, and the sockets that watch it."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from random import SystemRandom
from typing import TYPE_CHECKING

from swaylab.engine.commands import Command, Refusal, parse
from swaylab.engine.room import Entry, Room
from swaylab.engine.state import State, View
from swaylab.rooms import log, models
from swaylab.rooms.bots import Bots
from swaylab.rooms.limits import SOCKETS_PER_SEAT, Allowance
from swaylab.rooms.rendering import freeze
from swaylab.rooms.socket import Socket

if TYPE_CHECKING:
    from swaylab.rooms.runtime import Runtime

RNG = SystemRandom()  # Events record what was drawn, so nothing needs a seed.


class LiveRoom:
    """The cache runs ahead of the log only while the lock is held, so nobody sees it do so."""

    def __init__(self, runtime: "Runtime", room_id: int) -> None:
        self.runtime = runtime
        self.id = room_id
        self.seq = 0
        """The latest entry known to be committed."""
        self.finished = False
        self.sockets: dict[Socket, int] = {}
        self.allowances: dict[int, Allowance] = {}
        self.views: dict[int, View] = {}
        self.lock = asyncio.Lock()
        self._room: Room | None = None
        self._shown_changes = -1
        self._deadline = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._refresh_wanted = False
        self._bots = Bots(self)

    async def attach(self, socket: Socket, seat: int) -> None:
        """Send the socket its seat's view now, and whenever that changes."""
        async with self.lock:
            await self._catch_up()
            room = await self._advance()
            for oldest in [s for s, at in self.sockets.items() if at == seat][
                : 1 - SOCKETS_PER_SEAT
            ]:
                del self.sockets[oldest]
                oldest.post(replaced=True)
                oldest.close()
            self.sockets[socket] = seat
            self._publish(room, everything=True)

    def detach(self, socket: Socket) -> None:
        self.sockets.pop(socket, None)

    async def act(
        self, seat: int, command_id: str, step: int, command: Command | tuple[object, object]
    ) -> None:
        """Return once the command is committed, or raise Refusal. A browser's is (name, fields)."""

        def decide(room: Room, now: float) -> Entry | None:
            known = room.game.command_named
            parsed = command if isinstance(command, Command) else parse(known, *command)
            return room.act(seat, command_id, step, parsed, now, RNG)

        async with self.lock:
            try:
                await self._advance(decide)
            except Refusal:
                if not await self._catch_up():  # The refusal may rest on a stale cache.
                    raise
                await self._advance(decide)

    async def skip(self, step: int) -> None:
        async with self.lock:
            await self._catch_up()
            await self._advance(lambda room, now: room.skip(step, now, RNG))

    async def refresh(self) -> None:
        """Learn what other servers wrote, and do whatever is due."""
        async with self.lock:
            self._refresh_wanted = False
            await self._catch_up()
            await self._advance()

    def refresh_soon(self) -> None:
        if not self._refresh_wanted:
            self._refresh_wanted = True
            self.runtime.spawn(self.refresh())

    def is_idle(self) -> bool:
        return not (self.sockets or self.lock.locked() or self._refresh_wanted)

    def close(self) -> None:
        self._bots.stop()
        if self._timer:
            self._timer.cancel()

    async def _catch_up(self) -> bool:
        if (room := self._room) is None:
            return False
        read = self.runtime.database.read
        if entries := await read(lambda: list(log.entries(self.id, after=room.seq))):
            self._room = None
            room.replay(entries)
            self._publish(room)
        return bool(entries)

    async def _advance(self, decide: Callable[[Room, float], Entry | None] | None = None) -> Room:
        """Commit what time has brought, then what `decide` gives. Decide anew after a lost race."""
        pulse = self.runtime.pulse
        while True:
            if (room := self._room) is None:
                room = await self.runtime.database.read(partial(log.load, self.id))
                self._publish(room, everything=True)
            if pulse.is_stale(time.time()):
                await pulse.beat()
            now, before = time.time(), log.summary(room.state)
            self._room = None  # It returns only when it is known to match the log.
            due = entry = room.tick(now, RNG, pulse.outages)
            try:
                entry = due or (decide and decide(room, now))
            except Refusal:
                self._room = room
                raise
            if entry is None:
                self._room = room
                return room
            if await self._store(entry, room.state, before):
                self._publish(room)
                if not due:
                    return room

    async def _store(self, entry: Entry, state: State, before: dict[str, object]) -> bool:
        moved = log.summary(state) != before
        also = partial(self._store_summary, state) if moved else None
        if stored := await self.runtime.database.append(log.Append(self.id, entry, also)):
            self.runtime.announce(self.id, entry.seq)
        return stored

    def _store_summary(self, state: State) -> None:
        models.Room.objects.filter(pk=self.id).update(**log.summary(state))
        if state.finished:
            self.runtime.on_finish(self.id, state)

    def _publish(self, room: Room, everything: bool = False) -> None:
        """Take `room`, which matches the log, as the cache, and show it."""
        self._room, self.seq, self.finished = room, room.seq, room.state.finished
        if self.finished:
            self.close()
            for socket in self.sockets:
                socket.post(status="finished")
            return
        if everything or room.changes != self._shown_changes:
            self._shown_changes = room.changes
            self._show_regions(room)
            self._bots.follow(room)
            self._set_timer(room.state.deadline)
        for socket, seat in self.sockets.items():
            socket.show_chat(self.views[seat].chat)

    def _show_regions(self, room: Room) -> None:
        seats = {*self.sockets.values(), *room.state.simulated}
        self.views = {seat: room.view(seat) for seat in seats}
        for socket, seat in self.sockets.items():
            view = self.views[seat]
            socket.show(view.step, freeze(view.regions))

    def _set_timer(self, deadline: float) -> None:
        if deadline != self._deadline:
            self._deadline = deadline
            if self._timer:
                self._timer.cancel()
            # Timers can ring a little early. If one still does, the next sweep makes up for it.
            delay = deadline - time.time() + 0.005
            self._timer = asyncio.get_running_loop().call_later(delay, self.refresh_soon)
