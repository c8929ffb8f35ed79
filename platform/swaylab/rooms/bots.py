"""Simulated players in a live room, on the real clock."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from swaylab.engine.commands import Command, Refusal
from swaylab.engine.players import Player
from swaylab.engine.rehearsal import seat_player
from swaylab.engine.room import Room

if TYPE_CHECKING:
    from swaylab.rooms.live import LiveRoom


class Bots:
    def __init__(self, live: "LiveRoom") -> None:
        self._live = live
        self._players: list[Player] = []
        self._step = 0

    def follow(self, room: Room) -> None:
        """Start each player on the running stage, unless they are on it already."""
        if room.state.step == self._step:
            return
        self._step = room.state.step
        seed = f"{self._live.id}:{room.state.time}"
        self._players = self._players or [seat_player(room, s, seed) for s in room.state.simulated]
        for player in self._players:
            self._live.runtime.spawn(self._play(player, self._step))

    def stop(self) -> None:
        self._step = 0

    async def _play(self, player: Player, step: int) -> None:
        live = self._live
        script, count = player.play(lambda: live.views[player.seat]), 0
        while self._step == step and (move := next(script, None)) is not None:
            if not isinstance(move, Command):
                await asyncio.sleep(move)
                continue
            count += 1
            with suppress(Refusal):
                # If two servers run this seat, they use the same ids, so it doesn't act twice.
                await live.act(player.seat, f"{step}.{count}", step, move)
