"""Adoption of the influence choice, step by step and by the number of signals."""

import pandas as pd

from swaylab_analysis.poi.dataset import Games
from swaylab_analysis.poi.shares import share_table


def patterns(games: Games) -> pd.DataFrame:
    """Fig. 3: the signals at each step with peers, as a mean in case participants differ."""
    rows = games.choices[games.choices.social]
    return rows.groupby(["condition", "step"]).signals.mean().reset_index()


def by_step(games: Games) -> pd.DataFrame:
    """Adoption (Fig. 7), optimal choices, the hazard and the success ratio (Fig. 9)."""
    made = games.choices.dropna(subset="choice")
    rows = _with_switches(games)
    measures = {
        "adoption": (made, "adopted"),
        "optimal": (made.assign(best=made.choice == made.optimal), "best"),
        "hazard": (rows[rows.at_risk], "adopted"),
        "success_ratio": (rows[rows.ever], "adopted"),
    }
    return _stack(measures, "step")


def by_signals(games: Games) -> pd.DataFrame:
    """R(s) and Z(s) of Fig. 8, and the hazard, at each number of signals.

    `first_switch` is R(s) over all steps that had s signals. `first_switch_per_step` and
    `adoption`, which is Z(s), are means over those steps, as the paper plots them.
    """
    rows = _with_switches(games)
    once = rows.groupby(["condition", "signals", "participant"]).switched.max().reset_index()
    measures = {
        "first_switch": (once, "switched"),
        "first_switch_per_step": (rows, "switched"),
        "adoption": (rows, "adopted"),
        "hazard": (rows[rows.at_risk], "adopted"),
    }
    return _stack(measures, "signals")


def _with_switches(games: Games) -> pd.DataFrame:
    """The first switch is the first adoption at a step with peers, whatever came before them."""
    rows = games.with_peers
    adopted = rows.groupby("participant").adopted
    at_risk = adopted.cumsum() == rows.adopted
    return rows.assign(
        at_risk=at_risk, switched=rows.adopted * at_risk, ever=adopted.transform("max") > 0
    )


def _stack(measures: dict[str, tuple[pd.DataFrame, str]], by: str) -> pd.DataFrame:
    tables = [
        share_table(rows.assign(measure=name), ["measure", "condition", by], hit)
        for name, (rows, hit) in measures.items()
    ]
    return pd.concat(tables, ignore_index=True)
