import pytest

from swaylab.engine.commands import Refusal
from swaylab.engine.interventions import Leave, PauseRoom, ResumeRoom
from swaylab.engine.presence import Disconnect, Here, Reconnect
from tests.support.rooms import Table


def disconnect(table, seat):
    return table.intervene(Disconnect(seat=seat, since=table.now))


def at_the_first_question():
    table = Table()
    table.all("ready")
    for seat in (1, 2, 3):
        table.act(seat, "answer", choice=table.state.attempt.asked.answer)
    return table


def test_a_team_is_told_who_is_disconnected_then_wins_without_them():
    table = at_the_first_question()
    disconnect(table, 4)
    assert table.room.view(1).regions["away"]["seats"] == [(4, "disconnected", False)]
    table.wait(14)
    assert table.state.stage == "private"
    table.wait(1)
    assert table.room.view(1).regions["away"]["seats"] == [(4, "disconnected", True)]
    table.act(1, "submit", choice=table.state.attempt.asked.answer)
    tables = table.export()
    assert [(r["points"], r["absent_seats"]) for r in tables["team_answers"]] == [(4, "4")]
    assert [(r["seat"], r["absent_seats"]) for r in tables["answers"]][2:] == [(3, ""), (4, "4")]


def test_a_short_disconnection_loses_no_turn():
    table = at_the_first_question()
    disconnect(table, 4)
    table.wait(10)
    table.intervene(Reconnect(seat=4))
    table.wait(10)
    table.act(4, "answer", choice="A")
    assert "away" not in table.room.view(1).regions
    assert [row["presence"] for row in table.export()["presence"]] == ["disconnected", "present"]


def test_someone_who_comes_back_has_a_say_again():
    table = at_the_first_question()
    disconnect(table, 4)
    table.wait(15)
    right = table.state.agreed
    table.intervene(Reconnect(seat=4))
    with pytest.raises(Refusal, match="same option"):
        table.act(1, "submit", choice=right)


def test_a_disconnection_just_before_the_deadline_costs_neither_the_team_nor_the_next_turn():
    table = at_the_first_question().go_to("discussion")
    table.now = table.state.deadline - 2
    disconnect(table, 4)
    table.wait(2)
    assert table.events("TeamAnswered")[0]["points"] == 4
    for seat in (1, 2, 3):
        table.act(seat, "ready")
    assert table.state.stage == "feedback"


def test_an_idle_player_is_asked_and_then_no_longer_waited_for():
    table = at_the_first_question()
    table.wait(29)
    assert "prompt" not in table.room.view(4).regions
    table.wait(1)
    assert ["prompt" in table.room.view(seat).regions for seat in (1, 4)] == [False, True]
    assert "away" not in table.room.view(1).regions
    table.wait(15)
    assert table.room.view(1).regions["away"]["seats"] == [(4, "idle", True)]
    table.act(1, "submit", choice=table.state.agreed)
    assert table.state.score == 4
    assert table.state.missed == {4: 2}


@pytest.mark.parametrize("seconds", [35, 60])
@pytest.mark.parametrize("how", ["reply", "move"])
def test_any_sign_of_life_makes_an_idle_player_present(seconds, how):
    table = at_the_first_question()
    table.wait(seconds)
    assert table.intervene(Reconnect(seat=4)) is None  # An unattended tab reconnects too.
    if how == "reply":
        table.intervene(Here(seat=4))
    else:
        table.act(4, "say", text="sorry")
    table.wait(29)
    assert table.state.present == {1, 2, 3, 4}
    assert "prompt" not in table.room.view(4).regions


def test_nobody_is_asked_who_keeps_nobody_waiting():
    table = Table("publicgoods", stage_seconds=600)
    table.wait(500)
    table.act(1, "give", cents=5)
    table.wait(0)
    assert [asked["seat"] for asked in table.events("SeatAsked")] == [2, 3, 4]


def test_a_room_does_not_race_on_when_nobody_is_there():
    table = at_the_first_question()
    for seat in (1, 2, 3, 4):
        disconnect(table, seat)
    table.wait(29)
    assert table.state.stage == "private"


@pytest.mark.parametrize("cause", ["pause", "outage"])
def test_a_pause_or_an_outage_starts_the_wait_anew(cause):
    table = at_the_first_question()
    disconnect(table, 4)
    table.wait(10)
    if cause == "pause":
        table.intervene(PauseRoom())
        table.now += 100
        table.intervene(ResumeRoom())
    else:
        table.now += 100
        table.tick([(table.now - 100, table.now)])
    table.wait(14)
    assert table.state.stage == "private"
    table.wait(1)
    assert table.state.stage == "discussion"


def test_news_of_a_connection_that_has_been_replaced_is_ignored():
    table = Table()
    lost = Disconnect(seat=4, since=table.now)
    table.intervene(lost)
    assert table.intervene(lost) is None
    table.wait(5)
    table.intervene(Reconnect(seat=4))
    assert table.intervene(lost) is None


@pytest.mark.parametrize("remedy", ["short_handed", "simulate"])
def test_a_seat_whose_player_has_left_is_not_absent(remedy):
    table = Table()
    disconnect(table, 4)
    table.intervene(Leave(seat=4, outcome="dropped", remedy=remedy))
    assert disconnect(table, 4) is None
    assert "away" not in table.room.view(1).regions
    assert table.export()["dropouts"][0]["absent_seats"] == ""


@pytest.mark.parametrize(("seats", "status"), [(3, "agreed"), (2, "timed_out")])
def test_a_group_agrees_without_an_absent_member_unless_one_person_is_left(seats, status):
    table = Table("groupchoice", seats=seats, group_items=1).go_to("discussion")
    for aspect in range(len(table.state.settings.group_aspects)):
        table.act(1, "propose", item=1, aspect=aspect, rating=4)
    disconnect(table, seats)
    for seat in range(1, seats):
        table.act(seat, "agree", revision=table.state.revision)
    table.wait(3600)
    (row,) = table.export()["agreements"]
    assert (row["status"], row["absent_seats"]) == (status, str(seats))
