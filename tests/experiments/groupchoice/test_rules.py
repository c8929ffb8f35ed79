import pytest

from swaylab.engine.commands import Refusal
from tests.support.rooms import Table


def sheet(*overall):
    return {
        f"{n}:{aspect}": r if not aspect else 3
        for n, r in enumerate(overall, 1)
        for aspect in range(4)
    }


@pytest.mark.parametrize(
    ("ratings", "words"),
    [
        (sheet(5, 4, 3, 2, 1, 1), "you have 2 and 3"),
        (sheet(5, 4, 4, 2, 1, 3), "you have 3 and 2"),
        (sheet(5, 4, 4, 2, 1, 1) | {"7:2": 3}, "finish rating “Football league”"),
        (sheet(5, 4, 4, 2, 1, 1) | {"99:0": 3}, "no such item"),
        (sheet(6, 4, 4, 2, 1, 1), "not valid"),
    ],
)
def test_a_sheet_needs_three_liked_three_disliked_and_whole_items(ratings, words):
    with pytest.raises(Refusal, match=words):
        Table("groupchoice").act(1, "rate", ratings=ratings)


@pytest.mark.parametrize(("shown", "seats"), [(False, [2]), (True, [1, 2, 3])])
def test_teammates_own_ratings_are_shown_only_where_the_study_says(shown, seats):
    table = Table("groupchoice", show_ratings=shown)
    table.all("rate", ratings=sheet(5, 4, 4, 2, 1, 1))
    assert [seat for seat, _ in table.room.view(2).regions["task"]["items"][0]["alone"]] == seats
    assert len(table.events("CriterionRated")) == 3 * 6 * 3


def test_only_a_sheet_that_everyone_saw_and_agreed_to_counts():
    table = Table("groupchoice", group_items=2).go_to("discussion")
    table.act(1, "propose", item=1, rating=5)
    with pytest.raises(Refusal, match="at least 2"):
        table.act(1, "agree", revision=1)
    table.act(2, "propose", item=2, rating=1)
    table.act(1, "agree", revision=2)
    table.act(2, "agree", revision=2)
    table.act(3, "propose", item=1, rating=3)
    with pytest.raises(Refusal, match="just changed"):
        table.act(1, "agree", revision=2)
    table.act(3, "agree", revision=3)
    table.act(1, "agree", revision=3)
    table.act(1, "propose", item=1, rating=3)  # No change, so nobody need agree again.
    assert not table.state.finished
    table.act(2, "agree", revision=3)
    assert table.events("GroupRated") == [{"item": 1, "rating": 3}, {"item": 2, "rating": 1}]


def test_a_group_that_runs_out_of_time_has_no_ratings_and_says_why():
    table = Table("groupchoice", group_items=1).go_to("discussion")
    table.act(1, "propose", item=1, rating=5)
    table.act(1, "agree", revision=1)
    table.expire()
    assert (table.events("GroupRated"), table.events("Concluded")) == (
        [],
        [{"status": "timed_out"}],
    )


def agreement(table, seat):
    return table.room.view(seat).regions["agree"]


def test_a_group_rates_its_items_on_every_criterion():
    table = Table("groupchoice", group_items=1, criteria=["Ease"], group_criteria=True)
    table.go_to("discussion")
    table.act(1, "propose", item=1, rating=5)
    with pytest.raises(Refusal, match="finish rating “Library loans”"):
        table.act(1, "agree", revision=1)
    with pytest.raises(Refusal, match="no such item"):
        table.act(1, "propose", item=1, aspect=2, rating=2)
    table.act(2, "propose", item=1, aspect=1, rating=2)
    table.act(2, "propose", item=2, aspect=1, rating=4)
    table.act(3, "propose", item=2)  # Leaving an item out clears its criteria.
    table.all("agree", revision=4)
    assert table.events("GroupRated") == [{"item": 1, "rating": 5}]
    assert table.events("GroupCriterionRated") == [{"item": 1, "criterion": "Ease", "rating": 2}]


def test_a_member_is_shown_what_teammates_changed_before_they_are_asked_to_agree():
    table = Table("groupchoice", group_items=1).go_to("discussion")
    table.act(2, "propose", item=1, rating=5)
    table.act(2, "propose", item=2, rating=4)
    assert not agreement(table, 2)["must_review"]
    table.act(1, "propose", item=1, rating=3)
    table.act(1, "propose", item=2)
    table.act(2, "propose", item=3, rating=1)
    assert agreement(table, 2)["must_review"]
    table.act(2, "review")
    table.act(2, "review")
    assert not agreement(table, 2)["must_review"]
    assert agreement(table, 2)["changes"] == [
        {"title": "Library loans", "ratings": [("Overall", 5, 3)]},
        {"title": "Food delivery", "ratings": [("Overall", 4, None)]},
    ]
