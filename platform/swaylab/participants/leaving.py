"""The rule for when players who are away or idle have left their room."""

from collections.abc import Callable, Collection, Mapping

TOGETHER_SECONDS = 5.0
"""Connections that are lost this close together were lost at once, as far as a server can tell."""


def leavers(
    away_since: Mapping[int, float],
    idle: Collection[int],
    now: float,
    away_seconds: float,
    can_go_on_without: Callable[[set[int]], bool],
) -> set[int]:
    """The seats to take out now, all at once.

    Whoever outlasts their team gets the whole base pay. So nobody is taken out while it is still
    open whether a teammate who is also away will come back: otherwise the order in which the
    server noticed them would decide their pay.
    """
    overdue = {seat for seat, since in away_since.items() if since <= now - away_seconds}
    gone = overdue.union(idle)
    undecided = [since for seat, since in away_since.items() if seat not in gone]
    if not gone or not undecided:
        return gone
    first = min((away_since[seat] for seat in overdue), default=None)
    if can_go_on_without(gone):
        must_wait = first is not None and min(undecided) <= first + TOGETHER_SECONDS
    else:
        must_wait = first is None or min(undecided) <= first + away_seconds
    return set() if must_wait else gone
