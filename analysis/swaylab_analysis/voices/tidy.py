"""The runs' arrays as tidy tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats
from swaylab_analysis.registry.voices import INFERRED, VoicesOptions
from swaylab_analysis.resampling import Jackknife, holm, ratio_of_sums
from swaylab_analysis.voices.agents import VOICES
from swaylab_analysis.voices.runs import REGULATORS, Run, rules_of, swept_policies

SUMMARY_EPOCHS = 2000
NEAR_BEST = 0.1
_SYSTEM = ["regulator", "update"]


def seeds_of(options: VoicesOptions) -> range:
    """A seed for each run."""
    return range(options.seed, options.seed + options.seeds)


def summary_epochs(options: VoicesOptions) -> int:
    """How many of a run's last epochs are summarised."""
    return min(SUMMARY_EPOCHS, options.epochs // 2)


def by_seed(runs: Sequence[Run], options: VoicesOptions) -> pd.DataFrame:
    """Each run over its last epochs."""
    last = np.stack([run.trace[:, -summary_epochs(options) :] for run in runs], axis=2)
    policy, expression, spread = last
    lower, upper = np.quantile(policy, [0.25, 0.75], axis=0)
    return _by_system(
        options,
        {"seed": seeds_of(options)},
        mean_policy=policy.mean(axis=0),
        mean_expression=expression.mean(axis=0),
        sd_expression=spread.mean(axis=0),
        policy_q1=lower,
        policy_q3=upper,
    )


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds of `by_seed`, with an interval for the collective expression."""
    table = runs.drop(columns="seed").groupby(_SYSTEM, sort=False).mean()
    expression = _mean_over_seeds(_expressions(runs)[table.index])
    bounds = {"expression_low": expression.low, "expression_high": expression.high}
    return table.assign(**bounds).reset_index()


def comparisons(runs: pd.DataFrame) -> pd.DataFrame:
    """The DQN's collective expression minus each baseline's, paired by seed.

    `p_holm` allows for the rules under which one baseline is compared.
    """
    expressions = _expressions(runs)
    pairs = runs.loc[runs.regulator != "dqn", _SYSTEM].drop_duplicates(ignore_index=True)
    differences = pd.concat(
        [expressions["dqn", rule] - expressions[baseline, rule] for baseline, rule in pairs.values],
        axis=1,
    )
    mean = _mean_over_seeds(differences)
    table = pairs.rename(columns={"regulator": "baseline"}).assign(
        difference=mean.estimate,
        low=mean.low,
        high=mean.high,
        seeds_lower=(differences < 0).sum(),
        p=mean.p(),
    )
    return table.assign(p_holm=table.groupby("baseline").p.transform(holm))


def attention(runs: Sequence[Run], options: VoicesOptions) -> pd.DataFrame:
    """Where attention stood after the last epoch, over all seeds."""
    shares, means = np.mean([run.attention for run in runs], axis=0)
    return _by_system(options, {"voice": VOICES}, most_attended_by=shares, mean_attention=means)


def by_epoch(runs: Sequence[Run], options: VoicesOptions) -> pd.DataFrame:
    """Each epoch's mean over the runs."""
    policy, expression, spread = np.add.reduce([run.trace for run in runs]) / len(runs)
    epochs = {"epoch": range(1, options.epochs + 1)}
    return _by_system(options, epochs, policy=policy, expression=expression, sd_expression=spread)


def sweep(outcome: Floats, options: VoicesOptions) -> pd.DataFrame:
    """From the mean of `sweep_seed` over the seeds."""
    columns = {"mean_expression": outcome[0], "sd_expression": outcome[1]}
    return _table({"update": rules_of(options), "policy": swept_policies(options)}, columns)


def best_policies(swept: pd.DataFrame) -> pd.DataFrame:
    """Each rule's best fixed policy, and those within `NEAR_BEST` of the way to its worst."""
    expression = swept.groupby("update", sort=False).mean_expression
    best = expression.transform("min")
    worst = expression.transform("max")
    near = swept[swept.mean_expression <= best + NEAR_BEST * (worst - best)]
    ranges = near.groupby("update").policy.agg(near_best_from="min", near_best_to="max")
    return swept.loc[expression.idxmin()].join(ranges, on="update").reset_index(drop=True)


def parameters(options: VoicesOptions) -> pd.DataFrame:
    """Every option, and whether its default had to be inferred."""
    rows = []
    for name, field in VoicesOptions.model_fields.items():
        text = field.description or ""
        meaning = text.removesuffix(INFERRED).rstrip(". ") + "."
        rows.append((name, getattr(options, name), field.default, INFERRED in text, meaning))
    return pd.DataFrame(rows, columns=["parameter", "value", "default", "inferred", "meaning"])


def _expressions(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.pivot(index="seed", columns=_SYSTEM, values="mean_expression")


def _mean_over_seeds(values: pd.DataFrame) -> Jackknife:
    return ratio_of_sums(values.to_numpy(), np.ones(values.shape))


def _by_system(
    options: VoicesOptions, first: Mapping[str, Iterable[Any]], **columns: Floats
) -> pd.DataFrame:
    """A table from arrays of (`first`, rules, regulators), ordered by regulator and then rule."""
    levels = {"regulator": REGULATORS, "update": rules_of(options), **first}
    return _table(levels, {name: values.T for name, values in columns.items()})


def _table(levels: Mapping[str, Iterable[Any]], columns: Mapping[str, Floats]) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([list(v) for v in levels.values()], names=list(levels))
    return pd.DataFrame({name: v.ravel() for name, v in columns.items()}, index).reset_index()
