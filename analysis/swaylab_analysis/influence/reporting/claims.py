"""Word a claim no more surely than its interval allows."""

import math

ROUNDING = 1e-9


def headline(claim: str, estimate: float, low: float, high: float, rooms: int) -> str:
    """`claim` has a place for "more" or "less"."""
    if abs(estimate) < ROUNDING:
        return sentence(claim.format("no more"))
    worded = claim.format("more" if estimate > 0 else "less")
    if math.isnan(low):
        return sentence(f"in {these_teams(rooms)}, {worded}")
    if low > ROUNDING or high < -ROUNDING:
        return sentence(worded)
    return sentence(f"it is unclear whether {claim.format('more')}")


def these_teams(teams: int) -> str:
    return "this team" if teams == 1 else f"these {teams:,} teams"


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."
