"""The regions of a group's discussion.

A teammate can change a rating that is off the screen. So a member is offered the button that
agrees only for a sheet whose every change they have made themselves, or have asked to see.
"""

from itertools import groupby
from typing import Any

from swaylab.engine.state import Region, region, waiting
from swaylab_experiments.groupchoice.state import GroupState


def discussion(state: GroupState, seat: int) -> dict[str, Region]:
    regions = {"task": _items(state, seat), "team": waiting(state), "agree": _agree(state, seat)}
    for item in range(1, len(state.material["items"]) + 1):
        regions[f"item{item}"] = _proposal(state, item)
    return regions


def unfinished_title(state: GroupState) -> str:
    """The first item that the group has rated on some aspects but not on all."""
    aspects = range(len(state.settings.group_aspects))
    for item in state.rated_items():
        if any((item, aspect) not in state.sheet for aspect in aspects):
            return _title(state, item)
    return ""


def _title(state: GroupState, item: int) -> str:
    title: str = state.material["items"][item - 1]["title"]
    return title


def _items(state: GroupState, seat: int) -> Region:
    shown = state.seats if state.settings.show_ratings else [seat]
    items = [
        {
            **item,
            "alone": [(s, state.own[s][number]) for s in shown if number in state.own.get(s, ())],
        }
        for number, item in enumerate(state.material["items"], start=1)
    ]
    return region("groupchoice/discussion.html", items=items)


def _proposal(state: GroupState, item: int) -> Region:
    aspects = [
        {
            "name": name,
            "rating": state.sheet.get((item, aspect)),
            "seat": state.proposers.get((item, aspect)),
        }
        for aspect, name in enumerate(state.settings.group_aspects)
    ]
    return region(
        "groupchoice/proposal.html",
        item=item,
        rating=aspects[0]["rating"],
        aspects=aspects,
        is_rated=any(aspect["rating"] for aspect in aspects),
    )


def _agree(state: GroupState, seat: int) -> Region:
    return region(
        "groupchoice/agree.html",
        revision=state.revision,
        missing=max(0, state.settings.group_items - len(state.rated_items())),
        unfinished=unfinished_title(state),
        changes=_listed_changes(state, seat),
        reviewed=state.reviewed.get(seat),
        must_review=bool(state.unreviewed(seat)),
        done=seat in state.done,
    )


def _listed_changes(state: GroupState, seat: int) -> list[dict[str, Any]]:
    names = state.settings.group_aspects
    return [
        {
            "title": _title(state, item),
            "ratings": [(names[c.aspect], c.before, c.after) for c in changes],
        }
        for item, changes in groupby(state.reviews.get(seat, ()), key=lambda change: change.item)
    ]
