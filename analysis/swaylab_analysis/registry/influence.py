from pathlib import Path
from typing import Literal

from pydantic import Field

from swaylab.analyses import Analysis, Options
from swaylab_experiments.trivia.game import Trivia


class InfluenceOptions(Options):
    models: Literal["all", "fixed"] = "all"
    """Which models to score. "fixed" is quicker: it leaves out those that are fitted to data."""
    folds: int = Field(default=5, ge=2, le=50)
    """Groups of teams in cross-validation. Each is forecast by models fitted to the others."""
    lexicon: Path | None = None
    """A table of word, valence, arousal and dominance, such as ANEW, for the emotion networks."""
    embeddings: bool = False
    """Use sentence embeddings of the chat. Needs the text extra, and downloads 90 MB once."""
    neural_loss: Literal["mse", "cosine"] = "mse"
    """What the neural model minimises. The paper's is cosine."""
    neural_steps: int = Field(default=200, ge=1, le=20_000)
    """Gradient steps in each fit of the neural model."""
    neural_ablation: bool = False
    """Repeat the ablation of features for the neural model, which takes several times longer."""


ANALYSIS = Analysis(
    title="Influence in teams",
    summary="Who gains influence in a team, and which model forecasts it best.",
    function="swaylab_analysis.influence.command:run",
    inputs="influence.csv and answers.csv, and optionally messages.csv",
    options=InfluenceOptions,
    games=(Trivia,),
)
