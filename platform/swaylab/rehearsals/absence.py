"""Simulated players who walk away. Their seat stays silent, as a real one would."""

from collections.abc import Mapping
from copy import copy
from random import Random
from typing import Any, NamedTuple

from swaylab.engine.commands import Command
from swaylab.engine.game import Game
from swaylab.engine.players import Look, Player, Script
from swaylab.engine.settings import Material


class Absence(NamedTuple):
    """Times on the room's clock."""

    joined: float
    since: float
    until: float
    """When the seat is given up, or handed to a program. Infinite if it is kept for them."""


class Absentee(Player):
    def __init__(self, player: Player, absence: Absence) -> None:
        super().__init__(player.settings, player.material, player.seat, player.rng)
        self.player, self.absence = player, absence

    def play(self, look: Look) -> Script:
        clock, (joined, since, until) = look().regions["clock"], self.absence
        now, script = max(joined, clock["deadline"] - clock["duration"]), self.player.play(look)
        while True:
            if since <= now < until:
                yield until - now
                now = until
            if (move := next(script, None)) is None:
                return
            now += 0 if isinstance(move, Command) else move
            yield move


def with_absences(game: Game[Any], absences: Mapping[int, Absence]) -> Game[Any]:
    """The same rules, with players who are away from these seats."""

    def player(settings: Any, material: Material, seat: int, rng: Random) -> Player:
        present = game.player(settings, material, seat, rng)
        return Absentee(present, absences[seat]) if seat in absences else present

    changed = copy(game)
    vars(changed)["player"] = player
    return changed
