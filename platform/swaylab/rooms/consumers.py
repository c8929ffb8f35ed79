"""A seat's conversation with its room: commands in, each answered once it is committed."""

from operator import methodcaller
from typing import Any

import orjson
from django.conf import settings

from swaylab.engine.commands import Late, Refusal
from swaylab.engine.presence import Here
from swaylab.engine.text import gettext_noop
from swaylab.rooms.limits import MAX_FRAME_CHARACTERS, MAX_ID_CHARACTERS, Allowance
from swaylab.rooms.live import LiveRoom
from swaylab.rooms.rendering import translate
from swaylab.rooms.socket import Socket

HOLD = "swaylab:hold"
"""Carries the `command` and the `form` that a page would send if its button were pressed now."""
HERE = "swaylab:here"
UNREADABLE = gettext_noop("That could not be read. Reload the page and try again.")


async def play(socket: Socket, room: LiveRoom, seat: int) -> None:
    allowance = room.audience.allowances.setdefault(seat, Allowance(settings.CONFIG.command_rate))
    try:
        await room.attach(socket, seat)
        while not allowance.is_flooded and (text := await socket.receive()) is not None:
            allowed = allowance.take()
            if not socket.take_pong(text):
                await _answer(socket, room, seat, text, allowed)
    finally:
        room.audience.remove(socket, seat)


async def _answer(socket: Socket, room: LiveRoom, seat: int, text: str, allowed: bool) -> None:
    command_id = None
    try:
        command_id, fields = _read(text)
        if type(stage_number := fields.pop("step", None)) is not int:
            raise Refusal(UNREADABLE)
        name = fields.pop("do", None)
        if name == HOLD:
            await _hold(room, seat, stage_number, fields)
        elif name == HERE:
            await room.intervene(Here(seat=seat))
        # A command that is resent must not be refused if it was carried out the first time.
        elif allowed or await room.look(methodcaller("has_seen", seat, command_id)):
            await room.act(seat, command_id, stage_number, (name, fields))
        else:
            raise Refusal(gettext_noop("You are going too fast. Wait a few seconds."))
    except Refusal as refusal:
        words = translate(refusal.message, socket.language) % refusal.values
        socket.reply(command_id, words, is_late=isinstance(refusal, Late))
    else:
        socket.reply(command_id)


async def _hold(room: LiveRoom, seat: int, stage_number: int, fields: dict[str, Any]) -> None:
    try:
        await room.hold(seat, stage_number, (fields.get("command"), fields.get("form")))
    except Refusal:
        await room.hold(seat, stage_number, None)  # What was held before is not what they mean now.
        raise


def _read(text: str) -> tuple[str, dict[str, Any]]:
    """A frame is {"id": …, "step": …, "do": the command's name, and the command's fields}."""
    if len(text) > MAX_FRAME_CHARACTERS:
        raise Refusal(gettext_noop("That was too long to send."))
    try:
        fields = orjson.loads(text)
    except orjson.JSONDecodeError:
        raise Refusal(UNREADABLE) from None
    command_id = fields.pop("id", None) if isinstance(fields, dict) else None
    if not isinstance(command_id, str) or not command_id.isprintable():
        raise Refusal(UNREADABLE)
    if not 0 < len(command_id) <= MAX_ID_CHARACTERS:
        raise Refusal(UNREADABLE)
    return command_id, fields
