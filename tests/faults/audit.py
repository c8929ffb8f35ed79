"""Comparing what clients did and saw with what the database holds. Each check yields problems."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from swaylab.rooms.rendering import freeze, render_line, render_region

ROUNDING = 0.01
UNSURE = 1.5
"""A gap counts as an outage once it has lasted this long."""
UNNOTICED = 0.25
"""A deadline this soon after the start of an outage may still fire."""


@dataclass
class Seat:
    room: int
    seat: int
    sent: dict
    refusals: dict


@dataclass
class Stage:
    opened: float
    allowed: float
    deadline: float
    closings: list
    """When, and under which number."""


@dataclass
class Evidence:
    logs: dict
    seats: list
    blackouts: list
    """Spans in which no room could have been played."""
    jobs: list
    """Of each: its status, what its page says, and whether its result can be downloaded."""
    logged: str


def problems(evidence):
    for seat in evidence.seats:
        yield from _commands(seat, evidence.logs[seat.room])
    for room, log in evidence.logs.items():
        if [entry.seq for entry in log] != list(range(1, len(log) + 1)):
            yield f"room {room}: the log has a gap"
        yield from (f"room {room}: {problem}" for problem in _deadlines(log, evidence.blackouts))
    for status, is_explained, is_readable in evidence.jobs:
        if not {"done": is_readable, "failed": is_explained}.get(status):
            yield f"a job is {status}, with neither a result nor an explanation"
    if "Traceback" in evidence.logged:
        yield f"an error was not handled: {evidence.logged.partition('Traceback')[2][:4000]}"


def _commands(seat, log):
    own = [entry for entry in log if entry.seat == seat.seat and entry.command in seat.sent]
    stored = Counter(entry.command for entry in own)
    for name in seat.sent:
        if name not in seat.refusals:
            yield f"{name} was never answered"
        elif stored[name] != (is_acknowledged := seat.refusals[name] is None):
            answer = "acknowledged" if is_acknowledged else "refused"
            yield f"{name} was {answer}, and is stored {stored[name]} times"
    for entry in own:
        command = seat.sent[entry.command]
        coming_back = ("PresenceChanged", "SeatReplied")  # A move can bring either before it.
        fields = next(data for name, data in json.loads(entry.events) if name not in coming_back)
        if any(fields.get(key) != command.get(key) for key in ("text", "choice")):
            yield f"{entry.command} is stored with other values"


def stages(log):
    found = []
    for entry in log:
        for name, fields in json.loads(entry.events):
            if name == "StageOpened":
                found.append(Stage(entry.time, fields["duration"], fields["deadline"], []))
            elif name == "TimeRestored":
                found[-1].deadline += fields["lost"]
            elif name == "StageClosed":
                found[-1].closings.append((entry.time, fields["stage_number"], fields["ended_by"]))
    return found


def _deadlines(log, blackouts):
    lost = [(_last_move(log, start), end) for start, end in blackouts if end - start > UNSURE]
    for number, (stage, _) in enumerate(pairwise(stages(log)), start=1):
        if [closed for _, closed, _ in stage.closings] != [number]:
            yield f"stage {number} did not close exactly once"
        for closed_at, _, cause in stage.closings:
            owed = sum(
                max(0, min(end, closed_at) - max(start, stage.opened)) for start, end in lost
            )
            early = max(stage.deadline, stage.opened + stage.allowed + owed) - closed_at
            if cause == "deadline" and early > ROUNDING:
                yield f"stage {number} closed before its time was used, by {early:.2f} s"


def _last_move(log, start):
    """Moves are still taken as an outage begins. The time up to the last one was not lost."""
    moves = (entry.time for entry in log if entry.seat and entry.time < start + UNSURE)
    return max([start + UNNOTICED, *moves])


def page(room, seat):
    """What a seat must show, given a room that was replayed from the database."""
    view = room.view(seat)
    regions = {name: render_region(data, "en") for name, data in freeze(view.regions).items()}
    lines = [render_line(line, "en") for line in view.chat]
    return view.stage_number, {name: html for name, html in regions.items() if html}, lines
