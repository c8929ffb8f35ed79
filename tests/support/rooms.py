"""Rooms in memory, for tests of rules."""

import itertools
import json
from functools import cache
from random import Random

from swaylab.engine.commands import parse
from swaylab.engine.room import Room
from swaylab.studies.design import Design
from swaylab.studies.files import default_study

defaults = cache(default_study)


def opening(game="trivia", simulated=(), **settings):
    design = Design(slug="test", title="Test", game=game, settings=settings)
    selected = design.rules.select(design.game_settings, defaults(game)[1])
    return design.rules, design.opening(design.cells[0], selected, simulated)


def events(log, name):
    return [fields for entry in log for kind, fields in json.loads(entry.events) if kind == name]


class Table:
    """A room with a clock that the test moves."""

    def __init__(self, game="trivia", seed=0, **settings):
        rules, opened = opening(game, **settings)
        self.rng, self.now, self.ids = Random(seed), 1000.0, itertools.count()
        self.room = Room(rules)
        self.log = [self.room.open(opened, self.now, self.rng)]
        self.state = self.room.state

    def keep(self, entry):
        self.log += [entry] if entry else []
        return entry

    def act(self, seat, do, /, id=None, step=None, **fields):
        command = parse(self.room.game.command_named, do, fields)
        command_id, step = id or str(next(self.ids)), step or self.state.step
        return self.keep(self.room.act(seat, command_id, step, command, self.now, self.rng))

    def intervene(self, command):
        return self.keep(self.room.intervene(command, self.now, self.rng))

    def all(self, do, **fields):
        for seat in sorted(self.state.playing):
            self.act(seat, do, **fields)

    def tick(self, outages=()):
        return self.keep(self.room.tick(self.now, self.rng, outages))

    def expire(self):
        self.now = max(self.now, self.state.deadline)
        self.tick()

    def go_to(self, stage):
        while self.state.stage != stage:
            self.expire()
        return self

    def events(self, name):
        return events(self.log, name)
