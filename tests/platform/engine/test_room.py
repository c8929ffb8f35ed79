import copy
import itertools

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swaylab.engine.chips import apportion
from swaylab.engine.commands import Refusal
from swaylab.engine.interventions import AddTime, Advance, Erase, Leave, PauseRoom, ResumeRoom
from swaylab.engine.presence import Disconnect, Here, Reconnect
from swaylab.engine.rehearsal import play
from swaylab.engine.room import Room
from tests.support.rooms import Table, opening

choice = st.fixed_dictionaries({"choice": st.sampled_from("AAB")})
chips = st.sampled_from([{1: 50, 2: 50}, {1: 100, 2: 0}, {1: 60, 2: 60}, {1: 40, 2: 30, 3: 30}])
commands = st.one_of(
    st.tuples(st.just("ready"), st.just({})),
    st.tuples(st.sampled_from(["answer", "pick", "submit"]), choice),
    st.tuples(st.just("consult"), st.fixed_dictionaries({"adviser": st.integers(0, 5)})),
    st.tuples(st.just("say"), st.fixed_dictionaries({"text": st.text(max_size=8)})),
    st.tuples(st.just("report"), st.fixed_dictionaries({"chips": chips})),
)
interventions = st.sampled_from(
    [PauseRoom(), *[ResumeRoom()] * 4, AddTime(seconds=7), Erase(seat=1)]
    + [Leave(seat=2, outcome="dropped", remedy=remedy) for remedy in ("short_handed", "simulate")]
    + [Disconnect(seat=seat, since=1e9) for seat in (1, 2)]
    + [Reconnect(seat=2), Here(seat=1)]
)
moves = st.one_of(
    st.tuples(
        st.sampled_from(["act", "act", "hold"]),
        st.tuples(st.integers(1, 3), st.integers(1, 60), commands),
    ),
    st.tuples(st.sampled_from(["wait", "outage", "skip"]), st.floats(0, 40)),
    st.tuples(st.just("intervene"), interventions),
)


def make_move(table, kind, detail):
    if kind in ("act", "hold"):
        seat, command_id, (do, fields) = detail
        seat = min(seat, len(table.state.seats))
        before = copy.deepcopy(table.state)
        try:
            if kind == "act":
                table.act(seat, do, id=str(command_id), **fields)
            else:
                table.hold(seat, do, **fields)
        except Refusal:
            assert table.state == before
    elif kind == "intervene":
        table.intervene(detail)
    elif kind == "skip":
        table.intervene(Advance(step=table.state.stage_number))
    else:
        table.now += detail
        table.tick([(table.now - detail, table.now)] if kind == "outage" else [])


@settings(max_examples=150)
@given(st.integers(2, 3), st.lists(moves, min_size=30, max_size=120))
def test_replaying_a_log_gives_the_live_state_whatever_was_tried(seats, script):
    table = Table(seats=seats, rounds=2, questions_per_round=1)
    for kind, detail in script:
        make_move(table, kind, detail)
        assert Room.replayed(table.room.game, table.log).state == table.state
    assert [entry.seq for entry in table.log] == list(range(1, len(table.log) + 1))


@settings(max_examples=25)
@given(st.integers(2, 10), st.integers(0, 2), st.integers(0, 999))
def test_replaying_a_whole_simulated_game_gives_its_state_and_views(seats, silent, seed):
    game, opened = opening(seats=seats, rounds=2, questions_per_round=3)
    live, log = play(game, opened, 0, str(seed), silent=range(1, silent + 1))
    replayed = Room.replayed(game, log)
    assert live.state.finished
    assert replayed.state == live.state
    assert replayed.view(1) == live.view(1)


def test_a_resent_command_counts_once_even_after_a_replay_and_a_later_one():
    table = Table().go_to("discussion")
    table.act(1, "pick", id="first", choice="A")
    table.act(1, "pick", id="second", choice="B")
    table.room = Room.replayed(table.room.game, table.log)
    assert table.act(1, "pick", id="first", choice="A") is None
    assert table.room.state.attempt.picks[1] == "B"


def test_one_seat_cannot_spend_the_command_id_of_another():
    table = Table()
    assert table.act(1, "ready", id="same")
    assert table.act(2, "ready", id="same")


def test_a_command_is_late_from_the_deadline_on_even_before_the_deadline_has_fired():
    table = Table().go_to("private")
    table.now = table.state.deadline - 0.001
    table.act(1, "answer", choice="A")
    table.now = table.state.deadline
    with pytest.raises(Refusal, match="too late"):
        table.act(2, "answer", choice="A")


def test_a_command_for_one_question_cannot_land_in_the_next():
    table = Table().go_to("private")
    first = table.state.stage_number
    table.expire()
    with pytest.raises(Refusal, match="too late"):
        table.go_to("private").act(1, "answer", step=first, choice="A")


@pytest.mark.parametrize("order", list(itertools.permutations(["submit", "deadline", "advance"])))
def test_a_submission_a_deadline_and_an_advance_score_once_in_any_order(order):
    table = Table().go_to("discussion")
    table.all("pick", choice="A")
    step, deadline = table.state.stage_number, table.state.deadline
    table.now = deadline - 0.001
    for cause in order:
        if cause == "deadline":
            table.now = deadline
            table.tick()
        elif cause == "advance":
            table.intervene(Advance(step=step))
        elif cause == order[0]:
            table.act(1, "submit", step=step, choice="A")
        else:
            with pytest.raises(Refusal):
                table.act(1, "submit", step=step, choice="A")
    assert len(table.events("TeamAnswered")) == 1
    assert table.state.stage_number == step + 1


def test_outages_are_given_back_once_and_do_not_count_as_thinking_time():
    table = Table().go_to("private")
    start = table.now
    outages = [(0, 5), (start + 10, start + 110), (start + 115, start + 215)]
    table.now = start + 215
    assert table.tick(outages)
    assert table.tick(outages) is None
    assert table.state.deadline == start + 30 + 200
    table.act(1, "answer", choice="A")
    assert table.events("Answered")[0]["response_seconds"] == 15


def test_an_outage_that_began_after_the_deadline_gives_nothing_back():
    table = Table().go_to("private")
    table.now = table.state.deadline + 60
    table.tick([(table.state.deadline + 1, table.now)])
    assert table.state.stage == "discussion"
    assert table.events("TimeRestored") == []


def test_chat_is_limited_in_length_and_rate_for_each_seat():
    table = Table(chat_rate=2, chat_length=5).go_to("discussion")
    for text, words in [("123456", "at most 5"), (" \n", "Type a message"), ("a\0b", "control")]:
        with pytest.raises(Refusal, match=words):
            table.act(1, "say", text=text)
    table.act(1, "say", text="12345")
    table.act(1, "say", text="two")
    with pytest.raises(Refusal, match="too quickly"):
        table.act(1, "say", text="three")
    table.act(2, "say", text="other")
    table.now += 10
    table.act(1, "say", text="three")
    assert [said["text"] for said in table.events("Said")] == ["12345", "two", "other", "three"]


def test_a_quiet_event_changes_no_region():
    table = Table().go_to("discussion")
    before = orjson.dumps(table.room.view(2).regions), set()
    table.room.changed.clear()
    table.act(1, "say", text="hello")
    assert (orjson.dumps(table.room.view(2).regions), table.room.changed) == before


@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=10), st.integers(10, 1000))
def test_apportioned_chips_add_up_and_stay_within_a_unit_of_their_share(weights, total):
    given_out = apportion(dict(enumerate(weights)), total, unit=5)
    assert sum(given_out.values()) == total
    for seat, weight in enumerate(weights):
        assert abs(given_out[seat] - total * weight / sum(weights)) <= 5 + 1e-6
