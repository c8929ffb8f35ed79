from pydantic import Field

from swaylab.analyses import Analysis
from swaylab_analysis.catalog.forecast import MAX_PARTICIPANTS, PlanOptions


class PowerOptions(PlanOptions):
    effect: float | None = Field(default=None, ge=0, le=1000)
    """The game's simulated effect; 0 is none. Left blank, it is the study's or the game's own."""
    participants: int | None = Field(default=None, ge=2, le=MAX_PARTICIPANTS)
    """The largest study on the curve. Left blank, it follows the targets or the game."""
    studies: int | None = Field(default=None, ge=10, le=5000)
    """Studies to simulate. More narrow the error. Left blank, about half a minute's worth."""
    power: float = Field(default=0.8, ge=0.5, le=0.99)
    """The power to find the sample size and the budget for."""


ANALYSIS = Analysis(
    title="Power",
    summary="How many participants it takes to detect the game's primary effect, and their cost.",
    function="swaylab_analysis.power.command:run",
    options=PowerOptions,
    needs_outcome=True,
)
