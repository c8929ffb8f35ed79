from random import Random
from typing import get_args

import pandas as pd
import pytest

from swaylab_analysis.imbalance import Dataset, analyze
from swaylab_analysis.imbalance.revotes import RANKINGS
from swaylab_experiments.forum.settings import Ranking
from tests.experiments.forum.test_rules import Board

DIRECT_REPLIES = [2, 3, 4, 6, 7, 9, 10]


def restless_board(seed):
    """People change and clear their votes, on the statement too. Nobody votes on reply 10."""
    board, rng = Board(), Random(seed)
    for _ in range(30):
        seat = board.enter(rng.choice((1, 1, -1)), ranking="random")
        for _ in range(12):
            board.act(seat, "vote", post=rng.randint(1, 9), vote=rng.choice((1, 1, -1, -1, 0)))
    return board


def scores_in_the_report(board):
    posts = pd.DataFrame(board.events("Posted"), dtype=object)[["post", "parent"]]
    votes = pd.DataFrame(board.events("Voted")).rename(columns={"seat": "voter"})
    pairs = analyze(Dataset(posts, votes.assign(time=votes.index))).pairs
    return pairs[pairs.post == "1"].astype({"reply": int}).set_index("reply")


@pytest.mark.parametrize("seed", range(3))
def test_the_sources_rankings_follow_the_scores_of_the_analysis(seed):
    board = restless_board(seed)
    scores = scores_in_the_report(board)
    assert scores.imbalance.isna().tolist() == [False] * 8 + [True]
    for ranking, column in ("raw_imbalance", "imbalance"), ("shrunken_imbalance", "shrunken"):
        for camp in 1, -1:
            page = board.page(board.enter(camp, ranking=ranking))
            shown = scores[column].fillna(0)[[reply for reply in page if reply in DIRECT_REPLIES]]
            assert list(shown) == pytest.approx(sorted(shown, reverse=camp > 0))
            assert len(shown) == 7 and shown.nunique() > 4


def test_the_source_shows_upvoters_a_reply_that_they_reject_where_ours_shows_one_they_accept():
    board = Board()
    for number in range(8):
        seat = board.enter(1, ranking="random")
        board.act(seat, "vote", post=2, vote=-1)
        board.act(seat, "vote", post=3, vote=1 if number % 2 else -1)
    for _ in range(24):
        seat = board.enter(-1, ranking="random")
        board.act(seat, "vote", post=2, vote=1)
        board.act(seat, "vote", post=3, vote=1)
    assert board.page(board.enter(1, ranking="raw_imbalance"))[0] == 2
    assert board.page(board.enter(1, ranking="imbalance"))[0] == 3


def test_every_ranking_can_be_the_reports_baseline():
    assert set(RANKINGS) == set(get_args(Ranking))
