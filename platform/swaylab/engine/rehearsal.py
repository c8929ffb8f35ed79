"""Plays a room with simulated players on a virtual clock."""

from contextlib import suppress
from functools import partial
from heapq import heappop, heappush
from random import Random
from typing import Any

from swaylab.engine.commands import Command, Refusal
from swaylab.engine.events import RoomOpened
from swaylab.engine.game import Game
from swaylab.engine.players import Player
from swaylab.engine.room import Entry, Room


def play(game: Game[Any], opening: RoomOpened, start: float, seed: str) -> tuple[Room, list[Entry]]:
    """Play to the end and give the room with its log. Seats that aren't simulated stay silent."""
    rng, room = Random(seed), Room(game)
    log = [room.open(opening, start, rng)]
    players = [seat_player(room, seat, seed) for seat in room.state.simulated]
    while not room.state.finished:
        _play_stage(room, players, log, rng)
    return room, log


def seat_player(room: Room, seat: int, seed: str) -> Player:
    state = room.state
    return room.game.player(state.settings, state.material, seat, Random(f"{seed}:{seat}"))


def _play_stage(room: Room, players: list[Player], log: list[Entry], rng: Random) -> None:
    state, step = room.state, room.state.step
    scripts = {player.seat: player.play(partial(room.view, player.seat)) for player in players}
    waking = [(state.time, seat) for seat in sorted(scripts)]
    while waking and waking[0][0] < state.deadline:
        now, seat = heappop(waking)
        for move in scripts[seat]:
            if not isinstance(move, Command):
                heappush(waking, (now + move, seat))
                break
            with suppress(Refusal):
                if entry := room.act(seat, str(room.seq), step, move, now, rng):
                    log.append(entry)
            if state.step != step or state.finished:
                return
    if entry := room.tick(state.deadline, rng):
        log.append(entry)
