"""Plays a room with simulated players on a virtual clock."""

import math
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial
from heapq import heappop, heappush
from random import Random
from typing import Any

from swaylab.engine.commands import Command, Refusal
from swaylab.engine.events import RoomOpened
from swaylab.engine.game import Game
from swaylab.engine.players import Player, Script
from swaylab.engine.presence import Here
from swaylab.engine.room import Entry, Room

Plan = Iterable[tuple[float, Command]]
"""Interventions, such as arrivals and dropouts, each with its seconds from the room's start."""


def play(
    game: Game[Any],
    opening: RoomOpened,
    start: float,
    seed: str,
    plan: Plan = (),
    silent: Collection[int] = (),
) -> tuple[Room, list[Entry]]:
    """Play to the end and give the room with its log."""
    rehearsal = _Rehearsal(game, opening, start, seed, plan, silent)
    while not rehearsal.room.state.finished:
        rehearsal.play_stage()
    return rehearsal.room, rehearsal.log


def seat_player(room: Room, seat: int, seed: str) -> Player:
    state = room.state
    return room.game.player(state.settings, state.material, seat, Random(f"{seed}:{seat}"))


class _Rehearsal:
    def __init__(
        self,
        game: Game[Any],
        opening: RoomOpened,
        start: float,
        seed: str,
        plan: Plan,
        silent: Collection[int],
    ) -> None:
        self.rng, self.room, self.seed, self.silent = Random(seed), Room(game), seed, silent
        self.log = [self.room.open(opening, start, self.rng)]
        self.now = start
        timed = ((start + seconds, command) for seconds, command in plan)
        self.plan = deque(sorted(timed, key=lambda planned: planned[0]))
        self.players: dict[int, Player] = {}
        self.scripts: dict[int, Script] = {}
        self.waking: list[tuple[float, int]] = []

    def play_stage(self) -> None:
        state, step = self.room.state, self.room.state.step
        self.scripts, self.waking = {}, []
        self._start_scripts()
        while state.step == step and not state.finished:
            planned = self.plan[0][0] if self.plan else math.inf
            woken = self.waking[0][0] if self.waking else math.inf
            due = max(self.now, self.room.due(self.now))
            self.now = min(planned, woken, due)
            if due == self.now:
                self._keep(self.room.tick(due, self.rng))
                self._reply_if_asked()
            elif planned <= woken:
                self._keep(self.room.intervene(self.plan.popleft()[1], planned, self.rng))
                self._start_scripts()
            else:
                self._run(*heappop(self.waking))

    def _reply_if_asked(self) -> None:
        """A player who takes long over a move is still there."""
        state = self.room.state
        for seat in sorted(state.doubted_at):
            if seat not in state.away and seat not in self.silent:
                self._keep(self.room.intervene(Here(seat=seat), self.now, self.rng))

    def _start_scripts(self) -> None:
        room = self.room
        for seat in sorted(room.state.playing.difference(self.scripts, self.silent)):
            if seat not in self.players:
                self.players[seat] = seat_player(room, seat, self.seed)
            self.scripts[seat] = self.players[seat].play(partial(room.view, seat))
            heappush(self.waking, (room.state.time, seat))

    def _run(self, now: float, seat: int) -> None:
        """Follow a seat's script up to its next wait."""
        room, step = self.room, self.room.state.step
        while seat in room.state.playing and room.state.step == step and not room.state.finished:
            move = next(self.scripts[seat], None)
            if not isinstance(move, Command):
                if move is not None:
                    heappush(self.waking, (now + move, seat))
                return
            with suppress(Refusal):
                self._keep(room.act(seat, str(room.seq), step, move, now, self.rng))

    def _keep(self, entry: Entry | None) -> None:
        if entry:
            self.log.append(entry)
