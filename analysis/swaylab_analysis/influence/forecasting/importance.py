"""Which features the fitted models rely on: the paper's Tables 3 to 6."""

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


def errors_by_features(scores: Sequence[pd.DataFrame], key: list[str]) -> pd.DataFrame:
    """The mean MSE and KL, with intervals, of each group of scores that the `key` columns make."""
    rows = []
    for names, part in pd.concat(scores).groupby(key, sort=False) if scores else ():
        by_room = part.groupby("room")[["mse", "kl"]]
        mean = ratio_of_sums(by_room.sum().to_numpy(), by_room.count().to_numpy(dtype=float))
        found = mean.on_log_scale()
        mse, kl = zip(found.estimate, found.low, found.high, strict=True)
        rows.append((*names, *mse, *kl))
    return pd.DataFrame(rows, columns=[*key, "mse", "low", "high", "kl", "kl_low", "kl_high"])
