import pandas as pd

from tests.analysis.imbalance.forums import run
from tests.analysis.pages import words
from tests.analysis.rehearsals import rehearse

RANKINGS = ["none", "random", "raw_imbalance", "imbalance"]


def rehearsed_report(folder, persuasion):
    settings = {"simulated_persuasion": persuasion}
    export = rehearse(folder, "forum", 400, settings=settings, factors={"ranking": RANKINGS})
    return words(run(export, folder, min_seconds=1))


def test_a_planted_persuasive_reply_shows_in_the_revotes_and_is_named(tmp_path):
    text = rehearsed_report(tmp_path, 0.9)
    assert text.startswith("These data are simulated.")
    assert "changed their vote depended on the ranking" in text
    against_none = pd.read_csv(tmp_path / "contrasts.csv", index_col="ranking").loc["imbalance"]
    assert against_none.baseline == "none" and against_none.low > 0
    rates = pd.read_csv(tmp_path / "changes.csv", index_col=["ranking", "camp"])
    assert rates.rate["imbalance", "up"] > rates.high["imbalance", "down"]

    posts = pd.read_csv(tmp_path / "export/posts.csv")
    planted = posts[posts.parent.isin(posts.post[posts.parent.isna()])].groupby("parent").post.min()
    movers = pd.read_csv(tmp_path / "movers.csv").query("camp == 'up'")
    assert len(set(planted) & set(movers.reply[movers.post.isin(planted.index)])) >= 2
    informed = pd.read_csv(tmp_path / "informed.csv", index_col="reply").loc[planted]
    assert (informed.difference_high < 0).all() and informed.p_holm.min() < 0.05


def test_without_one_the_rankings_do_not_differ(tmp_path):
    text = rehearsed_report(tmp_path, 0)
    assert "changed their vote did not clearly depend on the ranking" in text
    assert "no ranking clearly differed" in text
    assert "Informed and uninformed votes did not clearly differ." in text
    assert pd.read_csv(tmp_path / "primary_test.csv").participants.item() == 400
