"""The one rule for pay. The ledger, rehearsals and every page that names an amount ask it."""

import math
from typing import Literal, NamedTuple

from swaylab.engine.settings import Pay

Ending = Literal[
    "finished",
    "no_consent",
    "screened_out",
    "unmatched",
    "broke_up",
    "dropped",
    "removed",
    "withdrew",
]
MOST_BONUS_CENTS = 1_000_000
WAIT_IN_FULL = 0.5
"""The share of a vain wait for which someone must be there to get all of its pay."""


class Conduct(NamedTuple):
    """What a participant did. Nothing else bears on their pay."""

    ending: Ending
    seconds_played: float = 0.0
    """From taking their seat to their last move."""
    bonus_cents: int = 0
    share_waited: float = 0.0
    """Of the longest wait, how much they spent in the lobby without getting a seat."""


class Earnings(NamedTuple):
    base_cents: int = 0
    partial_cents: int = 0
    bonus_cents: int = 0
    waiting_cents: int = 0

    @property
    def total(self) -> int:
        return sum(self)


def payable(bonus_cents: int) -> int:
    """Nobody can owe money. A game that gives anything but a number of cents has failed."""
    if bonus_cents != int(bonus_cents) or bonus_cents > MOST_BONUS_CENTS:
        raise ValueError("A bonus must be a whole number of cents, and at most a million.")
    return max(0, int(bonus_cents))


def earnings(pay: Pay, conduct: Conduct) -> Earnings:
    if conduct.ending == "finished":
        return Earnings(base_cents=pay.base_cents, bonus_cents=conduct.bonus_cents)
    if conduct.ending == "broke_up":  # Whoever stays to the end of their team loses nothing.
        return Earnings(partial_cents=pay.base_cents, bonus_cents=conduct.bonus_cents)
    share = min(1.0, conduct.share_waited)
    if conduct.ending == "unmatched" and share >= WAIT_IN_FULL:
        share = 1.0
    by_the_minute = math.ceil(conduct.seconds_played / 60 * pay.partial_cents_per_minute)
    return Earnings(
        partial_cents=min(pay.base_cents, by_the_minute),
        bonus_cents=conduct.bonus_cents,
        waiting_cents=math.floor(share * pay.waiting_cents),
    )
