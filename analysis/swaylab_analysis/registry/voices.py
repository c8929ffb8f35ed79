from typing import Literal, Self

from pydantic import Field, model_validator

from swaylab.analyses import Analysis, Options

INFERRED = "(inferred)"
# Ten default simulations. Below 100 agents an epoch hardly gets cheaper.
MAX_AGENT_EPOCHS = 100_000_000
# Training steps × batch size × weights: about forty default simulations.
MAX_TRAINING = 10**12


class VoicesOptions(Options):
    """A description ends in `INFERRED` when Mertzani and Pitt's text does not give the default."""

    seeds: int = Field(default=10, ge=1, le=100)
    """Independent runs, numbered upwards from the seed. Intervals need five."""
    epochs: int = Field(default=10_000, ge=20, le=50_000)
    """Epochs in a run. The summary covers the last 2,000, or the last half if that is fewer."""
    update: Literal["all", "ind", "exp", "col"] = "all"
    """Attention's target: one's next own voice (ind), the expert's (exp) or the mean (col)."""

    agents: int = Field(default=100, ge=3, le=500)
    """Agents, each of whom submits one job in every epoch."""
    max_size: int = Field(default=10, ge=1, le=100)
    """The largest size of a job."""
    max_urgency: int = Field(default=10, ge=1, le=100)
    """The highest urgency of a job."""
    fixed_cost: float = Field(default=500, ge=0, le=1_000_000)
    """The cost of an epoch before any job, which the accepted jobs share."""
    urgency_weight: float = Field(default=10, ge=-1000, le=1000)
    """How far serving urgent jobs calms the expert. The source gives 10, not its sign (inferred)"""

    mixing: float = Field(default=0.5, ge=0, le=1)
    """The network's μ: the chance that a new link goes to any agent, by degree, not the core."""
    core_size: int = Field(default=10, ge=2, le=100)
    """Agents in the network's fully linked core, and links that each newcomer makes (inferred)"""
    random_neighbour: float = Field(default=0.3, ge=0, le=1)
    """The chance of hearing a random neighbour instead of the most credited."""
    background_size: int = Field(default=10, ge=1, le=100)
    """Own voices averaged into an agent's background noise (inferred)"""
    expert_access: float = Field(default=1, ge=0, le=1)
    """The share of agents who can hear the expert voice (inferred)"""
    random_voice: float = Field(default=0.3, ge=0, le=1)
    """The chance of expressing a random voice instead of the most attended."""
    attention_step: float = Field(default=0.01, gt=0, le=1)
    """Attention gained or lost in an epoch. Only ranks matter, so it just sets the scale."""

    episode_length: int = Field(default=2000, ge=10, le=50_000)
    """Epochs in an episode."""
    learning_starts: int = Field(default=1000, ge=2, le=12_500)
    """Epochs before the DQN starts to learn, or a quarter of the run if that is fewer."""
    final_exploration: float = Field(default=0.1, ge=0, le=1)
    """The chance of a random policy falls from 1 to this, for the DQN and the bandit."""
    exploration_share: float = Field(default=0.5, gt=0, le=1)
    """The share of the run over which exploration falls (inferred)"""
    discount: float = Field(default=0.99, ge=0, lt=1)
    """The weight that the DQN gives the next epoch's value (inferred)"""
    learning_rate: float = Field(default=0.0005, gt=0, le=0.1)
    """The step size of the DQN's Adam optimiser (inferred)"""
    hidden_units: int = Field(default=64, ge=2, le=256)
    """Units in each of the DQN's two hidden layers (inferred)"""
    batch_size: int = Field(default=32, ge=1, le=256)
    """Remembered epochs in each training step (inferred)"""
    train_every: int = Field(default=4, ge=1, le=100)
    """Epochs between training steps (inferred)"""
    target_every: int = Field(default=500, ge=1, le=50_000)
    """Epochs between copies to the DQN's target network (inferred)"""
    fixed_share: float = Field(default=0.5, gt=0, le=1)
    """The share of jobs that the fixed baseline, which the source lacks, accepts (inferred)"""

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if self.core_size >= self.agents:
            raise ValueError(
                f"the core size ({self.core_size}) must be less than the agents ({self.agents})"
            )
        if self.seeds * self.epochs * max(self.agents, 100) > MAX_AGENT_EPOCHS:
            raise ValueError(
                f"seeds × epochs × agents (counted as at least 100) may be {MAX_AGENT_EPOCHS:,} "
                "at most; split the seeds over several simulations"
            )
        weights = self.hidden_units * (4 * self.agents + self.hidden_units)
        steps = self.seeds * self.epochs / self.train_every
        if steps * max(self.batch_size, 32) * weights > MAX_TRAINING:
            raise ValueError(
                "training would take too long; use fewer seeds, epochs or hidden units, "
                "or a smaller batch, or train less often"
            )
        return self


ANALYSIS = Analysis(
    title="Four voices",
    summary="Agents choose among four voices, and a regulator learns from what they express.",
    function="swaylab_analysis.voices.command:run",
    options=VoicesOptions,
)
