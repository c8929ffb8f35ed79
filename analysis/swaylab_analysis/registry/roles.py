from typing import Literal, Self

from pydantic import Field, model_validator

from swaylab.analyses import Analysis, Options
from swaylab_experiments.groupchoice.game import GroupChoice


class RolesOptions(Options):
    follower_quantile: float = Field(default=0.25, gt=0, lt=1)
    """Members whose similarity to their group is below this quantile are followers."""
    dominator_quantile: float = Field(default=0.75, gt=0, lt=1)
    """Those above this quantile are dominators. Make the two equal for a single threshold."""
    conflict_split: Literal["mean", "quantiles"] = "mean"
    """Followers by conflicts have more than the mean number, or are picked by the quantiles."""
    liked_above: float = Field(default=3, ge=1, lt=5)
    """A conflict is an item that one side rates above this, and the other does not."""
    seeds: int = Field(default=10, ge=1, le=50)
    """Factorisations to average, since the roles from a single one are unstable."""
    folds: int = Field(default=5, ge=2, le=20)
    """Parts into which the groups' ratings are split. Each is predicted from the others."""
    factors: int = Field(default=50, ge=2, le=200)
    """The length of a latent vector."""
    epochs: int = Field(default=20, ge=1, le=500)
    """Passes over the ratings in each factorisation."""
    learning_rate: float = Field(default=0.01, gt=0, le=0.1)
    """The size of a gradient step."""
    regularisation: float = Field(default=0.02, ge=0, le=1)
    """How strongly biases and latent vectors are pulled towards zero."""
    strategy: Literal["average", "one_member", "least_misery", "most_pleasure"] = "average"
    """How members' predicted ratings are combined for each group's top items."""
    top: int = Field(default=5, ge=1, le=100)
    """Items to list for each group."""
    new_items_only: bool = False
    """List only items that the group has not rated."""

    @model_validator(mode="after")
    def _roles_do_not_overlap(self) -> Self:
        if self.follower_quantile > self.dominator_quantile:
            raise ValueError(
                f"the follower quantile ({self.follower_quantile:g}) can't be above the dominator "
                f"quantile ({self.dominator_quantile:g})"
            )
        return self


ANALYSIS = Analysis(
    title="Dominators and followers",
    summary="Whose taste a group adopts, what those people are like, and what to recommend.",
    function="swaylab_analysis.roles.command:run",
    inputs="ratings.csv, group_ratings.csv and members.csv (or ITM-Rec's group.csv), "
    "and optionally traits.csv",
    options=RolesOptions,
    games=(GroupChoice,),
)
