import numpy as np
import pandas as pd
import pytest
from scipy import stats

from swaylab_analysis.roles import Dataset
from swaylab_analysis.roles.leadership import lead_test, leads
from swaylab_analysis.roles.study import arrange


def lead_of(group, **members):
    own = [(name, item, r) for name, row in members.items() for item, r in enumerate(row)]
    dataset = Dataset(
        pd.DataFrame(own, columns=["participant", "item", "rating"]),
        pd.DataFrame({"group": "g", "item": range(len(group)), "rating": group}),
        pd.DataFrame({"group": "g", "participant": list(members)}),
    )
    return leads(arrange(dataset)).to_dict()


def test_a_member_whose_ratings_are_adopted_leads_by_the_others_mean_gap():
    assert lead_of([5, 1, 4], a=[5, 1, 4], b=[3, 3, 2], c=[4, 2, 3]) == {"g": 1.5}


def test_taking_turns_is_a_negative_lead_and_equal_gaps_are_none():
    assert lead_of([5, 1], a=[5, 3], b=[3, 1]) == {"g": -2}
    assert lead_of([3, 3], a=[5, 1], b=[1, 5]) == {"g": 0}


def test_a_group_needs_two_members_and_two_items_that_all_rated():
    assert lead_of([5, 1], a=[5, 1]) == lead_of([5, 1], a=[5, 1], b=[2, np.nan]) == {}


def test_the_test_is_students():
    values = np.random.default_rng(0).normal(0.3, size=12)
    ours, theirs = lead_test(values), stats.ttest_1samp(values, 0)
    assert (ours.p_value, ours.low, ours.high) == pytest.approx(
        (theirs.pvalue, *theirs.confidence_interval())
    )
    assert np.isnan(lead_test(values[:2]).p_value)
