"""Chat, as a part for any stage."""

import re

from swaylab.engine.commands import Command, Refusal
from swaylab.engine.events import Said
from swaylab.engine.state import Line, State
from swaylab.engine.text import gettext_noop

RATE_WINDOW = 10.0
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


class Say(Command):
    name = "say"

    text: str


def decide(state: State, seat: int, command: Say, now: float) -> Said:
    text = command.text.strip()
    length, rate = state.settings.chat_length, state.settings.chat_rate
    if not text:
        raise Refusal(gettext_noop("Type a message first."))
    if len(text) > length:
        raise Refusal(gettext_noop("A message can have at most %(most)s characters."), most=length)
    if CONTROL_CHARACTER.search(text):
        raise Refusal(gettext_noop("A message cannot hold control characters."))
    times = state.spoke_at.get(seat, ())
    if len(times) >= rate and now - times[-rate] < RATE_WINDOW:
        raise Refusal(gettext_noop("You are sending messages too quickly. Wait a few seconds."))
    return Said(round=state.round, step=state.step, seat=seat, text=text)


def evolve(state: State, event: Said) -> None:
    state.chat.append(Line(event.seat, event.text))
    state.spoke_at.setdefault(event.seat, []).append(state.time)
