"""The criteria on which both people and their groups rated the items."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats
from swaylab_analysis.resampling import NEGLIGIBLE, holm
from swaylab_analysis.roles.dataset import Dataset
from swaylab_analysis.roles.leadership import lead_test, leads
from swaylab_analysis.roles.study import Study, matrix

_COLUMNS = [
    *("criterion", "people_with_overall", "groups_with_overall"),
    *("groups", "mean", "low", "high", "p_value"),
]


def criterion_ratings(study: Study, dataset: Dataset) -> dict[str, Floats]:
    """For each criterion that both tables have, a matrix like the study's overall ratings."""
    if dataset.criteria is None or dataset.group_criteria is None:
        return {}
    own = _by_criterion(dataset.criteria)
    joint = _by_criterion(dataset.group_criteria)
    return {
        name: np.vstack(
            [
                matrix(rows, "participant", study.people, study.items),
                matrix(joint[name], "group", study.groups, study.items),
            ]
        )
        for name, rows in own.items()
        if name in joint
    }


def criterion_table(study: Study, criteria: dict[str, Floats]) -> pd.DataFrame:
    """Each criterion's correlation with the overall rating, and the primary test on it."""
    people = len(study.people)
    rows = [
        {
            "criterion": name,
            "people_with_overall": _correlation(ratings[:people], study.ratings[:people]),
            "groups_with_overall": _correlation(ratings[people:], study.ratings[people:]),
            **asdict(lead_test(leads(study, ratings))),
        }
        for name, ratings in criteria.items()
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(p_holm=holm(table.p_value))


def _by_criterion(ratings: pd.DataFrame) -> dict[str, pd.DataFrame]:
    names = ratings.criterion.astype(str).str.lower()
    return {str(name): rows for name, rows in ratings.groupby(names)}


def _correlation(first: Floats, second: Floats) -> float:
    both = np.isfinite(first) & np.isfinite(second)
    if both.sum() < 3 or min(first[both].std(), second[both].std()) < NEGLIGIBLE:
        return np.nan
    return float(np.corrcoef(first[both], second[both])[0, 1])
