"""Forms that are filled in but not sent. The room holds a valid one, and it counts at the end."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

from swaylab.engine.commands import Command, Late, Refusal
from swaylab.engine.events import DraftHeld, DraftSent, Event
from swaylab.engine.stages import FormStage, Stage
from swaylab.engine.state import Region, State, region
from swaylab.engine.text import gettext_noop

EARLIER_COUNTED = gettext_noop(
    "Your last change came too late. What you had filled in before it counted."
)


def hold(
    stage: Stage[Any], state: State, seat: int, form: Command | None, now: float
) -> Iterator[Event]:
    """Hold the form in place of the seat's last, or none. Refuses what sending would refuse."""
    if not isinstance(stage, FormStage) or seat in state.done:
        return
    if form is None:
        if seat in state.drafts:
            yield DraftHeld(seat=seat, command="", form={})
        return
    if type(form) not in stage.commands:
        raise Refusal(gettext_noop("You cannot do that at this point in the game."))
    next(iter(stage.submit(state, seat, form, now)), None)  # Any refusal comes before an event.
    draft = _draft(seat, form)
    if draft != state.drafts.get(seat):
        yield draft


def send(stage: Stage[Any], state: State, now: float, rng: Random) -> Iterator[Event]:
    """Submit the held forms, as a stage ends."""
    kinds = {kind.name: kind for kind in stage.commands}
    for seat, draft in sorted(state.drafts.items()):
        with suppress(Refusal):  # What others have sent since may have made it invalid.
            form = kinds[draft.command].model_validate(draft.form)
            events = iter(stage.decide(state, seat, form, now, rng))
            first = next(events)
            yield DraftSent(seat=seat)
            yield first
            yield from events


def answer_late(state: State, seat: int, stage_number: int, form: Command | None) -> None:
    """Refuse a command for a stage that is over, unless the same form counted as a draft."""
    counted = state.sent_drafts.get(seat, {}).get(stage_number)
    if counted is None or (form and form.name != counted.command):
        raise Late
    if form is None or _draft(seat, form) != counted:
        raise Late(EARLIER_COUNTED)


def notice(stage: Stage[Any], state: State, seat: int) -> Region:
    """Tells the page which forms to report as they change, and whether one is held."""
    names = [kind.name for kind in stage.commands]
    return region("rooms/draft.html", commands=names, is_held=seat in state.drafts)


def _draft(seat: int, form: Command) -> DraftHeld:
    fields = form.model_dump(mode="json", by_alias=True)
    return DraftHeld(seat=seat, command=form.name, form=fields)


def evolve_held(state: State, event: DraftHeld) -> None:
    if event.form:
        state.drafts[event.seat] = event
    else:
        state.drafts.pop(event.seat, None)
    state.note_move(event.seat, state.time)


def evolve_sent(state: State, event: DraftSent) -> None:
    if draft := state.drafts.get(event.seat):  # After an erasure, the log has none.
        state.sent_drafts.setdefault(event.seat, {})[state.stage_number] = draft
