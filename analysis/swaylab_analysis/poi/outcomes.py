"""What each participant did over a whole phase, and its distribution in each condition."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.poi.comparisons import OUTCOME
from swaylab_analysis.poi.shares import share_table

ALONE = "before peers"
WITH_PEERS = "with peers"
WHOLE_GAME = "whole game"
_WHO = ["participant", "condition", "version"]
_PEOPLE = ["participant", "condition", *OUTCOME, "value", "version"]


def attacks_prevented(choices: pd.DataFrame, optimal: int, other: int) -> pd.DataFrame:
    """Each participant's total. The data's own column wins, and a timeout prevents none."""
    inferred = np.where(choices.choice == choices.optimal, optimal, other) * choices.choice.notna()
    rows = choices.assign(value=choices.get("attacks", inferred))
    return rows.groupby(_WHO, sort=False).value.sum().astype(float).reset_index()


def attacks_by_condition(attacks: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 2, with Student's interval for each mean."""
    table = attacks.groupby("condition").value.agg(participants="size", mean="mean", sd="std")
    margin = stdtrit(table.participants - 1, 0.975) * table.sd / np.sqrt(table.participants)
    table["low"], table["high"] = table["mean"] - margin, table["mean"] + margin
    return table.reset_index()


def by_version(attacks: pd.DataFrame, shares: pd.DataFrame) -> pd.DataFrame:
    """Each condition's mean attacks and adoption, in each version apart."""
    people = attacks.merge(shares[["participant", "share"]], how="left")
    table = people.groupby(["version", "condition"]).agg(
        participants=("value", "size"), attacks=("value", "mean"), adoption=("share", "mean")
    )
    return table.reset_index()


def choice_tables(choices: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By phase, how often each kind of provider was chosen: by participant, and by condition."""
    made = choices[choices.choice.notna()]
    phase = made.social.map({False: ALONE, True: WITH_PEERS})
    kinds = {("influence", ""): made.adopted, ("optimal", ""): made.choice == made.optimal}
    kinds |= {
        ("provider", id_): made.choice == id_ for id_ in in_natural_order(made.choice.unique())
    }
    people = []
    conditions = []
    for (outcome, provider), chosen in kinds.items():
        rows = made[_WHO].assign(phase=phase, value=chosen.astype(float)).dropna(subset="value")
        means = rows.groupby(["phase", *_WHO], sort=False).value.mean().reset_index()
        people.append(means.assign(outcome=outcome, provider=provider))
        shares = share_table(rows, ["condition", "phase"], "value")
        conditions.append(shares.assign(outcome=outcome, provider=provider))
    leading = ["condition", *OUTCOME]
    by_condition = pd.concat(conditions, ignore_index=True).set_index(leading).reset_index()
    return pd.concat(people, ignore_index=True)[_PEOPLE], by_condition


def influence_choices(choices: pd.DataFrame) -> pd.DataFrame:
    """Fig. 5: the share of each condition for whom each provider was the influence choice."""
    people = choices.drop_duplicates("participant").dropna(subset="influence_choice")
    providers = pd.DataFrame({"provider": people.influence_choice.unique()})
    rows = people.merge(providers, how="cross")
    rows["drawn"] = rows.provider == rows.influence_choice
    return share_table(rows, ["condition", "provider"], "drawn")
