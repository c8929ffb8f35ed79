"""Containing an error in a game's code to the command or the room that it happened in."""

import logging
import traceback
from pathlib import Path

from django.db import Error

from swaylab.engine.codec import Entry
from swaylab.engine.commands import Refusal
from swaylab.engine.events import Event
from swaylab.engine.state import State
from swaylab.engine.text import gettext_noop
from swaylab.rooms import clock, log
from swaylab.rooms.models import Room, Status
from swaylab.studies import models as studies

FAILURES_IN_A_ROW = 3
"""After so many failed rooms a study closes, since each of them is paid in full."""
logger = logging.getLogger(__name__)


class CommandFailed(Refusal):
    def __init__(self, fault: Exception) -> None:
        super().__init__(gettext_noop("That did not work, through a fault of ours. Try again."))
        self.fault = fault


def describe(fault: BaseException) -> str:
    """Logs a fault, and says where it is. Its message may quote a participant, so is left out."""
    logger.error("A game's code has failed", exc_info=fault)
    frame = traceback.extract_tb(fault.__traceback__)[-1]
    place = f"{frame.name} ({Path(frame.filename).name}:{frame.lineno})"
    return f"{type(fault).__name__} in {place}"[:300]


def note(room_id: int, error: str) -> None:
    """Show a command's fault on the monitor."""
    Room.objects.filter(pk=room_id).update(error=error)


def ending(room_id: int, error: str) -> tuple[list[Entry], State, list[Event]] | None:
    """The entry that ends a room, with the state after it and its events. None if it has ended."""
    outline = log.outline(room_id)
    if outline.state.finished:
        return None
    seats = Room.objects.get(pk=room_id).seatings.values_list("seat", flat=True)
    entry = outline.abandon(error, list(seats), _bonuses(room_id), clock.now())
    events = list(outline.follow(entry))
    return [entry], outline.state, events


def close_if_failing(room_id: int) -> None:
    """Call this when a room has failed."""
    counted = Room.objects.exclude(phase=studies.Phase.PREVIEW)
    if room := counted.filter(pk=room_id).first():
        ended = counted.filter(study=room.study_id, status=Status.FINISHED).order_by("-number")
        latest = ended.values_list("has_failed", flat=True)[:FAILURES_IN_A_ROW]
        if list(latest) == [True] * FAILURES_IN_A_ROW:
            studies.Study.objects.filter(pk=room.study_id).update(status=studies.Status.CLOSED)


def _bonuses(room_id: int) -> dict[int, int]:
    """What each seat had earned, as far as the game can still say."""
    earned = {}
    try:
        room = log.load(room_id)
        for seat in room.state.playing:
            earned[seat] = room.game.earned(room.state, seat, "broke_up").bonus_cents
    except Error:
        raise
    except Exception:
        logger.error("The bonuses of a failed room could not be worked out.")
    return earned
