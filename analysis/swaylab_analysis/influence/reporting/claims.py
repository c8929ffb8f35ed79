"""Word a claim no more surely than its interval allows."""

import math

from swaylab_analysis.report.wording import sentence

ROUNDING = 1e-9


def headline(claim: str, estimate: float, low: float, high: float) -> str:
    """`claim` has a place for "more" or "less"."""
    if math.isnan(low):
        return f"Whether {claim.format('more')} can't be told."
    if low > ROUNDING or high < -ROUNDING:
        return sentence(claim.format("more" if estimate > 0 else "less"))
    if high - low < ROUNDING:
        return sentence(claim.format("no more"))
    return f"It is unclear whether {claim.format('more')}."
