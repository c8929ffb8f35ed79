import pytest

from swaylab.engine.commands import Refusal
from swaylab.engine.interventions import AddTime, Advance, Announce, Leave, PauseRoom, ResumeRoom
from tests.support.rooms import Table


def leave(table, seat, remedy="short_handed"):
    return table.intervene(Leave(seat=seat, outcome="dropped", remedy=remedy))


def test_a_pause_stops_the_clock_and_the_players_and_is_not_thinking_time():
    table = Table().go_to("private")
    deadline = table.state.deadline
    table.now += 10
    assert table.intervene(PauseRoom())
    assert table.intervene(PauseRoom()) is None
    table.now += 500
    assert table.tick([(table.now - 100, table.now)]) is None
    with pytest.raises(Refusal, match="paused"):
        table.act(1, "answer", choice="A")
    table.intervene(ResumeRoom())
    table.intervene(AddTime(seconds=15))
    assert table.tick([(table.now - 100, table.now)]) is None
    assert table.state.deadline == deadline + 515
    table.act(1, "answer", choice="A")
    assert table.events("Answered")[0]["response_seconds"] == 10


def test_an_announcement_is_shown_to_all_until_it_is_cleared():
    table = Table()
    table.intervene(Announce(text="Five more minutes"))
    assert table.room.view(3).regions["bulletin"]["announcement"] == "Five more minutes"
    table.intervene(Announce(text=""))
    assert "bulletin" not in table.room.view(3).regions


def test_a_short_handed_team_does_not_wait_for_the_leaver_and_can_agree_without_them():
    table = Table().go_to("private")
    for seat in (1, 2, 3):
        table.act(seat, "answer", choice="A")
    leave(table, 4)
    assert table.state.stage == "discussion"
    table.act(3, "pick", choice="B")
    leave(table, 3)
    table.act(1, "submit", choice="A")
    assert table.events("TeamAnswered")[0]["choice"] == "A"
    assert leave(table, 3) is None
    with pytest.raises(Refusal):
        table.act(3, "ready")


def test_a_stage_that_a_leaver_completed_during_a_pause_ends_when_it_resumes():
    table = Table()
    for seat in (1, 2, 3):
        table.act(seat, "ready")
    table.intervene(PauseRoom())
    leave(table, 4)
    assert table.state.stage == "welcome"
    table.intervene(ResumeRoom())
    assert table.state.stage == "private"


@pytest.mark.parametrize(("seats", "remedy"), [(4, "end"), (2, "short_handed")])
def test_a_team_that_cannot_go_on_breaks_up(seats, remedy):
    table = Table(seats=seats)
    leave(table, 1, remedy)
    assert table.state.finished
    outcomes = [row["outcome"] for row in table.events("SeatLeft")]
    assert outcomes == ["dropped"] + ["broke_up"] * (seats - 1)


def test_a_room_ends_when_only_simulated_players_are_left():
    table = Table(seats=2)
    leave(table, 1, "simulate")
    assert (table.state.finished, table.state.playing) == (False, {1, 2})
    leave(table, 2, "simulate")
    assert table.state.finished


@pytest.mark.parametrize(("steps", "partial"), [(0, 0), (4, 60), (17, 200)])
def test_a_leaver_is_paid_up_to_their_last_move_and_never_more_than_base_pay(steps, partial):
    table = Table("cyberdefense")
    for _ in range(steps):
        table.now += 60
        table.act(1, "choose", position=1)
    table.now += 80
    leave(table, 1)
    (left,) = table.events("SeatLeft")
    assert (left["base_cents"], left["partial_cents"]) == (0, partial)
    assert left["bonus_cents"] == 2 * sum(row["attacks"] for row in table.events("Chose"))


def test_only_stages_that_timed_out_since_a_seats_last_move_count_as_missed():
    table = Table()
    table.act(1, "ready")
    table.expire()
    table.act(2, "answer", choice="A")
    table.expire()
    assert table.state.missed == {1: 1, 3: 2, 4: 2}


def test_ending_a_stage_leaves_a_paused_room_paused():
    table = Table()
    table.intervene(PauseRoom())
    table.now += 500
    table.intervene(Advance(step=1))
    assert (table.state.stage_number, table.state.paused_at) == (2, table.now)
    assert table.events("StageClosed")[0]["used"] == 0


@pytest.mark.parametrize("remedy", ["short_handed", "simulate", "end"])
def test_a_team_that_leaves_together_is_paid_alike(remedy):
    table = Table()
    table.all("ready")
    table.intervene(Leave(seat=1, companions=(2, 3, 4), outcome="dropped", remedy=remedy))
    assert [left["outcome"] for left in table.events("SeatLeft")] == ["dropped"] * 4
    assert table.state.finished
