"""Which features the fitted models rely on: the paper's Tables 3 and 6."""

from collections.abc import Sequence

import pandas as pd

from swaylab_analysis.influence.forecasting.features import TOWERS
from swaylab_analysis.resampling import ratio_of_sums


def feature_importance(parameters: pd.DataFrame) -> pd.DataFrame:
    """The ℓ1 norm of each feature's weights in the convex models: its mean and range over folds."""
    norms = parameters[parameters.parameter.isin(list(TOWERS))]
    groups = norms.rename(columns={"parameter": "feature"}).groupby(["model", "feature"])
    # Rounded, so that what the solver leaves of a zero weight does not decide the order.
    table = groups.value.agg(importance="mean", lowest="min", highest="max").round(6).reset_index()
    order = ["model", "importance", "feature"]
    return table.sort_values(order, ascending=[True, False, True], ignore_index=True)


def ablation(scores: Sequence[pd.DataFrame], seed: int) -> pd.DataFrame:
    """The held-out single-round MSE of each model on each set of features, with an interval."""
    key = ["model", "added", "features"]
    rows = []
    for names, part in pd.concat(scores).groupby(key, sort=False) if scores else ():
        by_room = part.groupby("room").mse.agg(["sum", "count"]).to_numpy(dtype=float)
        mse = ratio_of_sums(by_room[:, :1], by_room[:, 1:])
        rows.append((*names, mse.estimate.item(), mse.low.item(), mse.high.item()))
    return pd.DataFrame(rows, columns=[*key, "mse", "low", "high"])
