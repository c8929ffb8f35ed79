"""The targets are the published study's figures. The margins allow for sampling 60 teams."""

import pandas as pd
import pytest

from swaylab.exports.folder import write_export
from swaylab.rehearsals.playing import Rehearsal
from swaylab.studies.files import default_study


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    out = tmp_path_factory.mktemp("rehearsal")
    write_export(out, Rehearsal(*default_study("trivia"), participants=240, seed=11).data())
    return lambda name: pd.read_csv(out / f"{name}.csv")


def test_people_are_right_half_the_time_and_teams_three_times_in_four(table):
    accuracy = table("answers").groupby(["room", "seat"]).correct.mean()
    assert accuracy.mean() == pytest.approx(0.52, abs=0.025)
    assert accuracy.std() == pytest.approx(0.11, abs=0.02)
    assert table("team_answers").correct.fillna(0).mean() == pytest.approx(0.75, abs=0.035)


def test_reports_are_often_uniform_or_repeated_and_come_in_fives(table):
    chips = table("influence").dropna(subset="chips")
    own = chips[chips.rater == chips.target].chips / 100
    assert (own.mean(), own.std()) == pytest.approx((0.29, 0.15), abs=0.03)
    reports = chips.pivot(index=["room", "rater", "round"], columns="target", values="chips")
    assert (reports == 25).all(axis=1).mean() == pytest.approx(0.40, abs=0.07)
    previous = reports.groupby(["room", "rater"]).shift().dropna()
    assert (reports.loc[previous.index] == previous).all(axis=1).mean() == pytest.approx(
        0.42, abs=0.07
    )
    assert (chips.chips % 5 == 0).all()


def test_members_differ_in_the_influence_that_they_get_as_much_as_real_ones(table):
    """In the last round of the public log, the mean chips from teammates have an SD of 6.7."""
    chips = table("influence").query("round == 9 and rater != target")
    assert chips.groupby(["room", "target"]).chips.mean().std() == pytest.approx(6.7, abs=1.2)


def test_teams_write_a_few_short_messages_a_few_seconds_apart(table):
    messages = table("messages")
    assert len(messages) / len(table("questions")) == pytest.approx(5.8, abs=0.7)
    rooms = messages.groupby("room")
    assert rooms.seconds.diff()[messages.seat != rooms.seat.shift()].median() == pytest.approx(
        4, abs=0.7
    )
    assert messages.text.str.len().max() < 30
