"""A group's state, and how each event changes it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from swaylab.engine.events import Event, SeatErased
from swaylab.engine.state import State
from swaylab_experiments.groupchoice.events import (
    Concluded,
    CriterionProposed,
    Proposed,
    Rated,
    Reviewed,
)
from swaylab_experiments.groupchoice.settings import GroupChoiceSettings

Sheet = dict[tuple[int, int], int]
"""Ratings by item and aspect."""


class Change(NamedTuple):
    item: int
    aspect: int
    before: int | None
    after: int | None


@dataclass
class GroupState(State):
    settings: GroupChoiceSettings
    own: dict[int, dict[int, int]] = field(default_factory=dict)
    """Each seat's overall ratings, by item."""
    sheet: Sheet = field(default_factory=dict)
    proposers: dict[tuple[int, int], int] = field(default_factory=dict)
    """Who last set each rating."""
    revision: int = 0
    conclusion: str = ""
    known: dict[int, Sheet] = field(default_factory=dict)
    """The sheet as each seat knows it, from its reviews and its own proposals."""
    reviews: dict[int, list[Change]] = field(default_factory=dict)
    """The changes that are listed on each seat's page."""
    reviewed: dict[int, int] = field(default_factory=dict)
    """The revision of each seat's latest review."""

    def rated_items(self) -> list[int]:
        return sorted({item for item, _ in self.sheet})

    def unreviewed(self, seat: int) -> list[Change]:
        known = self.known.get(seat, {})
        changes = [
            Change(*key, before=known.get(key), after=self.sheet.get(key))
            for key in sorted(known.keys() | self.sheet.keys())
        ]
        return [change for change in changes if change.before != change.after]


def evolve(state: GroupState, event: Event) -> None:
    if type(event) is Rated:
        state.own.setdefault(event.seat, {})[event.item] = event.rating
    elif type(event) is Proposed:
        _propose(state, event, aspect=0)
    elif type(event) is CriterionProposed:
        _propose(state, event, event.aspect)
    elif (
        type(event) is SeatErased
    ):  # What they put on the sheet is the group's, and stays unsigned.
        state.own.pop(event.seat, None)
        state.proposers = {key: seat for key, seat in state.proposers.items() if seat != event.seat}
    elif type(event) is Concluded:
        state.conclusion = event.status
    elif type(event) is Reviewed:
        state.reviews[event.seat] = state.unreviewed(event.seat)
        state.reviewed[event.seat] = state.revision
        state.known[event.seat] = dict(state.sheet)


def _propose(state: GroupState, event: Proposed | CriterionProposed, aspect: int) -> None:
    for sheet in (state.sheet, state.known.setdefault(event.seat, {})):
        if event.rating is None:
            for key in [key for key in sheet if key[0] == event.item]:
                del sheet[key]
        else:
            sheet[event.item, aspect] = event.rating
    state.proposers[event.item, aspect] = event.seat
    # A list of changes is spent once its reader has answered it, by agreeing or by proposing.
    for seat in (event.seat, *state.done):
        state.reviews.pop(seat, None)
    state.revision += 1
    state.done = set()
