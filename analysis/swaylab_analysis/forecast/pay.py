"""What participants are paid, and what that costs."""

from swaylab.studies.design import Design
from swaylab_analysis.registry.forecast import PlanOptions

PAYMENTS = {
    "base_cents": "Base pay",
    "bonus_cents": "Bonuses",
    "partial_cents": "Games that ended early",
    "waiting_cents": "Waiting without a team",
}
PROLIFIC_MINIMUM = {"USD": 800, "GBP": 600}
"""Cents per hour."""
_SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def fee_factor(options: PlanOptions) -> float:
    return 1 + options.fee_percent / 100


def money(cents: float, design: Design) -> str:
    """A forecast of a large amount is not good to the cent."""
    return f"{_SYMBOLS[design.pay.currency]}{cents / 100:,.{2 if cents < 10_000 else 0}f}"


def fee_clause(options: PlanOptions) -> str:
    fee = options.fee_percent
    return f", with a service's fee of {fee:g}%" if fee else ", without any service's fee"
