from typing import Literal

from pydantic import Field

from swaylab.analyses import Analysis, Options
from swaylab_experiments.forum.camps import PSEUDO_VOTES
from swaylab_experiments.forum.game import Forum

# From the plainest, which is the order in which one is picked as the baseline.
Ranking = Literal[
    "none",
    "random",
    "newest",
    "top",
    "bridging",
    "raw_imbalance",
    "shrunken_imbalance",
    "imbalance",
]


class ImbalanceOptions(Options):
    pseudo_votes: float = Field(default=PSEUDO_VOTES, gt=0, le=10_000)
    """Votes at the pooled rate that each camp is given, to shrink scores that rest on few."""
    camp_by: Literal["latest", "first"] = "latest"
    """Which of a person's votes on the post puts them in a camp when pairs are scored."""
    max_distance: int = Field(default=100, ge=1, le=10_000)
    """How many levels up its thread a reply is scored against."""
    min_seconds: float = Field(default=0, ge=0, le=3600)
    """Seconds in view before a reply counts as seen. At 0, being on the page is enough."""
    baseline: Ranking = "none"
    """The ranking that the others are compared with. If nobody had it, the next plainest."""
    surface_rate: float = Field(default=0.5, ge=0.01, le=0.99)
    """The reply's overall upvote rate, p, at which the score's surface is drawn."""


ANALYSIS = Analysis(
    title="Imbalance between camps",
    summary="Which replies might move each side of a debate, and whether a ranking changed minds.",
    function="swaylab_analysis.imbalance.command:run",
    inputs="votes.csv and posts.csv, or a Polis export's votes.csv and comments.csv",
    options=ImbalanceOptions,
    games=(Forum,),
)
