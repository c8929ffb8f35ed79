"""Dividing a fixed number of chips among seats."""

from collections.abc import Collection, Mapping

from swaylab.engine.commands import Refusal
from swaylab.engine.text import gettext_noop


def check_allocation(chips: Mapping[int, int], targets: Collection[int], total: int) -> None:
    if set(chips) != set(targets) or min(chips.values()) < 0:
        raise Refusal(gettext_noop("Give each member of the team zero chips or more."))
    if (given := sum(chips.values())) != total:
        raise Refusal(
            gettext_noop("The chips must add up to %(total)s, not %(given)s."),
            total=total,
            given=given,
        )


def apportion(weights: Mapping[int, float], total: int, unit: int = 1) -> dict[int, int]:
    """Divide `total` in proportion to the weights, in whole units, by largest remainder."""
    scale = total / unit / sum(weights.values())
    chips = {seat: int(weight * scale) * unit for seat, weight in weights.items()}
    for seat in sorted(weights, key=lambda seat: -(weights[seat] * scale % 1)):
        chips[seat] += min(unit, total - sum(chips.values()))
    return chips
