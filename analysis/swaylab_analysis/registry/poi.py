from pydantic import Field

from swaylab.analyses import Analysis, Options
from swaylab_experiments.cyberdefense.game import CyberDefense


class GameOptions(Options):
    """What outside data from the cyber-defense game may leave unsaid."""

    first_peer_step: int | None = Field(default=None, ge=0, le=500)
    """The first step with peers. Left blank, it is read from the data."""


class PoiOptions(GameOptions):
    optimal_attacks: int = Field(default=7, ge=0, le=1_000_000)
    """Attacks that the optimal provider prevents, for data without an attacks column."""
    other_attacks: int = Field(default=5, ge=0, le=1_000_000)
    """Attacks that each other provider prevents, for data without an attacks column."""
    controls: str = Field(default="", max_length=10_000)
    """The control conditions, with semicolons between. If blank, those with constant signals."""


ANALYSIS = Analysis(
    title="Patterns of influence",
    summary="Whether people follow peers to a worse choice, and which pattern of peers sways most.",
    function="swaylab_analysis.poi.command:run",
    inputs="choices.csv, and optionally traits.csv",
    options=PoiOptions,
    games=(CyberDefense,),
)
