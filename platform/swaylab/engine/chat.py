"""Chat, as a part for any stage."""

import re
from collections.abc import Sequence

from swaylab.engine.commands import Command, Refusal
from swaylab.engine.events import Said, SeatErased
from swaylab.engine.state import Line, State
from swaylab.engine.text import gettext_noop

RATE_WINDOW = 10.0
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class Say(Command):
    name = "say"

    text: str


def decide(state: State, seat: int, command: Say, now: float) -> Said:
    text, rate = clean(command.text, state.settings.chat_length), state.settings.chat_rate
    check_rate(state.spoke_at.get(seat, ()), now, rate, RATE_WINDOW)
    return Said(round=state.round, stage_number=state.stage_number, seat=seat, text=text)


def clean(text: str, length: int) -> str:
    """A participant's message as it is stored, or a refusal."""
    if not (text := text.strip()):
        raise Refusal(gettext_noop("Type a message first."))
    if len(text) > length:
        raise Refusal(gettext_noop("A message can have at most %(most)s characters."), most=length)
    if CONTROL_CHARACTER.search(text):
        raise Refusal(gettext_noop("A message cannot hold control characters."))
    return text


def check_rate(times: Sequence[float], now: float, most: int, seconds: float) -> None:
    if len(times) >= most and now - times[-most] < seconds:
        raise Refusal(gettext_noop("You are sending messages too quickly. Wait a little."))


def evolve(state: State, event: Said) -> None:
    state.chat.append(Line(event.seat, event.text))
    times = state.spoke_at.setdefault(event.seat, [])
    times.append(state.time)
    del times[: -state.settings.chat_rate]


def forget(state: State, event: SeatErased) -> None:
    """Pages notice a change to earlier lines by the list's being a new one."""
    state.chat = [
        Line(line.seat, "") if isinstance(line, Line) and line.seat == event.seat else line
        for line in state.chat
    ]
    state.has_erased_lines = True
