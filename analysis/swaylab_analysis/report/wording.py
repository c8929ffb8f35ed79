"""Numbers as they read in a sentence."""

import math
from collections.abc import Sequence

from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.provenance import Provenance
from swaylab_analysis.resampling import MIN_ROOMS


def count(amount: int, singular: str, plural: str | None = None) -> str:
    """For example "1 team" or "3,100 teams"."""
    return f"{amount:,} {noun(amount, singular, plural)}"


def noun(amount: int, singular: str, plural: str | None = None) -> str:
    """The form of a word that goes with the amount."""
    return singular if amount == 1 else plural or f"{singular}s"


def number(value: float, number_format: str) -> str:
    """A number with a true minus sign and no negative zero, or a dash when it is missing."""
    if math.isnan(value):
        return "–"
    sign = "+" if number_format.startswith("+") else ""
    return format(value, f"{sign}z{number_format.removeprefix('+')}").replace("-", "−")


def interval(low: float, high: float, number_format: str) -> str:
    """A parenthesis to append to an estimate, or nothing when it has no interval."""
    if math.isnan(low) or math.isnan(high):
        return ""
    return f" (95% interval {number(low, number_format)} to {number(high, number_format)})"


def duration(seconds: float) -> str:
    """For example "45 seconds", "12 minutes" or "3.5 hours"."""
    if seconds < 120:
        return count(round(seconds), "second")
    if seconds < 2 * 3600:
        return count(round(seconds / 60), "minute")
    return f"{seconds / 3600:.1f} hours" if seconds < 3 * 86400 else f"{seconds / 86400:,.1f} days"


def p_value(value: float) -> str:
    """For example "p = 0.012" or "p < 0.001"."""
    return "p < 0.001" if value < 0.001 else f"p = {number(value, '.3f')}"


def too_few(amount: int, unit: str, plural: str | None = None) -> str:
    """The detail of a finding that claims nothing, for want of `MIN_ROOMS` independent units."""
    return (
        f"There is too little data to say. That takes {count(MIN_ROOMS, unit, plural)}, "
        f"and these data have {amount:,}."
    )


def interval_method(units: str) -> str:
    """How `resampling` makes intervals, for a report's method. `units` is a plural."""
    return (
        f"Intervals come from a jackknife that leaves out whole {units} in turn, with Student's t "
        f"on degrees of freedom that allow for unequal sizes. They take {MIN_ROOMS} {units}."
    )


def exclusion_notes(provenance: Provenance) -> list[str]:
    """A sentence about the people whom the researchers excluded, if there are any."""
    people = in_natural_order(provenance.excluded_people)
    if not people:
        return []
    return [
        f"The researchers excluded {count(len(people), 'participant')} ({listing(people)}). "
        "Whatever they answered, chose or wrote counts as missing."
    ]


def provenance_notes(provenance: Provenance) -> list[str]:
    """Sentences about the people and rooms that were left out, and the unfinished rooms."""
    kinds = {
        "had simulated players or belonged to a pilot": provenance.excluded_rooms,
        "had not finished, and counted with the data so far": provenance.running_rooms,
    }
    return exclusion_notes(provenance) + [
        f"{count(len(rooms), 'room')} {fate} ({listing(in_natural_order(rooms))})."
        for fate, rooms in kinds.items()
        if rooms
    ]


def listing(names: Sequence[str], limit: int = 10) -> str:
    """For example "a, b and c", or "a, b and 7 more" beyond the limit."""
    shown = [*names[:limit], f"{len(names) - limit:,} more"] if len(names) > limit else names
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)
