import pandas as pd
import pytest

from tests.analysis.rehearsals import rehearse


@pytest.mark.parametrize(
    ("settings", "alone", "together"),
    [({}, 6, 6), ({"liked": 1, "disliked": 1, "group_items": 9, "group_criteria": True}, 2, 9)],
)
def test_simulated_members_rate_no_more_than_they_must(tmp_path, settings, alone, together):
    settings = settings | {"simulated_dominance": 0.5}
    export = rehearse(tmp_path, "groupchoice", 30, settings=settings)
    assert list(pd.read_csv(export / "ratings.csv").participant.value_counts()) == [alone] * 30
    assert list(pd.read_csv(export / "group_ratings.csv").group.value_counts()) == [together] * 10
