from pathlib import Path
from typing import Literal

from pydantic import Field

from swaylab.analyses import Analysis
from swaylab_analysis.registry.poi import GameOptions
from swaylab_experiments.cyberdefense.game import CyberDefense


class DiffusionOptions(GameOptions):
    max_classes: int = Field(default=4, ge=1, le=8)
    """The most latent classes to try. Held-out data choose how many are kept."""
    sigma: float | None = Field(default=None, ge=0, le=5)
    """How much a jump in exposure amplifies it in aem. Left blank, held-out data choose."""
    starts: int = Field(default=8, ge=1, le=100)
    """Random starting points for each fit with several classes."""
    folds: int = Field(default=5, ge=2, le=20)
    """Groups of cascades or people. Each is forecast by models fitted to the others."""
    binning: Literal["equal-count", "fixed-width"] = "equal-count"
    """Whether a cascade's steps hold equally many adoptions or last equally long."""
    bins: int = Field(default=20, ge=2, le=100)
    """The most steps into which a cascade is cut."""
    bin_width: float | None = Field(default=None, gt=0, le=1e12)
    """One length for all fixed-width steps, in the data's unit (seconds for dates)."""
    threads: Literal["all", "false", "true"] = "all"
    """Which rumours of a PHEME event to use, by how they were verified."""
    observed: float = Field(default=0.4, ge=0, le=0.95)
    """The share of a cascade's steps that is known before the rest is simulated."""
    simulated_cascades: int = Field(default=100, ge=1, le=10_000)
    """The most cascades to simulate. Beyond that they are drawn at random."""
    runs: int = Field(default=100, ge=1, le=1000)
    """Runs of each simulation."""
    steps: int = Field(default=20, ge=1, le=200)
    """Steps simulated in the scenario and in the paper's mode."""
    network: Path | None = None
    """A table of follower and followee on which to run the scenario."""
    generate: Literal["auto", "small-world", "scale-free", "blocks"] = "auto"
    """The scenario's network without that table. "auto" is the cascades' own, else small-world."""
    network_size: int = Field(default=1000, ge=10, le=100_000)
    """Users in a generated network."""
    degree: int = Field(default=6, ge=2, le=100, multiple_of=2)
    """The mean number of peers in a generated network; an even number."""
    blocks: int = Field(default=5, ge=2, le=1000)
    """Communities in a network of blocks."""
    seed_users: str = Field(default="", max_length=20_000)
    """The scenario's first adopters, as ids with commas between. Generated users count from 1."""
    seeding: Literal["most-followed", "random"] = "most-followed"
    """How the first adopters are picked when no ids are given."""
    seed_count: int = Field(default=10, ge=1, le=100_000)
    """How many are picked, up to half of the users."""
    adoption: Literal["auto", "lasting", "repeated"] = "auto"
    """Whether the scenario's users adopt for good or choose anew each step. "auto" is as fitted."""


ANALYSIS = Analysis(
    title="Diffusion",
    summary="How exposure to peers drives adoption, and how a choice would spread in a network.",
    function="swaylab_analysis.diffusion.command:run",
    inputs="choices.csv, or follows.csv and cascades.csv, or the threads of one PHEME event",
    options=DiffusionOptions,
    games=(CyberDefense,),
)
