import re

import pytest

from swaylab_analysis.imbalance import analyze
from swaylab_analysis.imbalance.reporting import explorer
from tests.analysis.imbalance.forums import random_forum, thread


@pytest.mark.parametrize("limit", [{"MOST_PAIRS": 5}, {"MOST_CHARACTERS": 45}])
def test_a_large_forum_shows_its_strongest_pairs_and_says_so(monkeypatch, limit):
    monkeypatch.setattr(explorer, *limit.copy().popitem())
    forum = random_forum(0, tree=False)
    forum.posts["text"] = "ten signs."
    result = analyze(forum)
    [section] = explorer.explorer(result)
    shown = [float(score) for score in re.findall(r"<b>[+−](\d\.\d{3})</b>", section.html)]
    strongest = result.pairs.shrunken.abs().nlargest(5)
    assert sorted(shown, reverse=True) == pytest.approx(list(strongest), abs=0.0005)
    assert f"Of {result.pairs.imbalance.count()} scored pairs, these are the 5" in section.html


def test_without_a_scored_pair_there_is_no_explorer():
    assert explorer.explorer(analyze(thread([("x", "a", 1, 1)]))) == []
