import orjson
import pytest

from swaylab.engine.commands import Late, Refusal
from swaylab.engine.interventions import Advance, Leave
from swaylab.engine.presence import Disconnect
from tests.support.rooms import Table

CHIPS = {1: 40, 2: 30, 3: 20, 4: 10}


def test_a_held_form_counts_at_the_deadline_and_its_rows_say_so():
    table = Table(questions_per_round=1).go_to("private")
    table.hold(1, "answer", choice="A")
    table.hold(1, "answer", choice="B")
    table.hold(2, "answer", choice="C")
    table.act(2, "answer", choice="D")
    table.go_to("survey").hold(3, "report", chips=CHIPS)
    table.expire()
    tables = table.export()
    answers = {r["seat"]: (r["choice"], r["sent_by_deadline"]) for r in tables["answers"]}
    assert answers == {1: ("B", True), 2: ("D", False), 3: (None, False), 4: (None, False)}
    sent = [(r["rater"], r["chips"]) for r in tables["influence"] if r["sent_by_deadline"]]
    assert sent == [(3, chips) for chips in CHIPS.values()]
    assert [row["commands"] for row in tables["seats"]] == [0, 1, 0, 0]


def test_a_game_from_the_kit_gets_it_with_no_code_of_its_own():
    table = Table("publicgoods")
    table.hold(1, "give", cents=7)
    with pytest.raises(Refusal, match="only what you have"):
        table.hold(2, "give", cents=21)
    table.expire()
    table.hold(2, "give", cents=3)
    table.intervene(Advance(step=2))
    rows = [row for row in table.export()["contributions"] if row["seat"] <= 2]
    assert [(row["cents"], row["sent_by_deadline"]) for row in rows] == [
        (7, True),
        (None, False),
        (None, False),
        (3, True),
    ]


def test_a_form_that_is_no_longer_complete_does_not_count():
    table = Table(questions_per_round=1).go_to("survey")
    table.hold(1, "report", chips=CHIPS)
    with pytest.raises(Refusal, match="add up"):
        table.hold(1, "report", chips=CHIPS | {1: 35})
    table.hold(1, None)
    table.expire()
    assert {row["chips"] for row in table.events("ChipsGiven")} == {None}


def test_held_forms_are_private_and_end_no_stage():
    table = Table().go_to("private")
    before = orjson.dumps(table.room.view(4).regions)
    for seat in (1, 2, 3):
        table.hold(seat, "answer", choice="C")
    assert orjson.dumps(table.room.view(4).regions) == before
    table.hold(4, "answer", choice="C")
    assert table.hold(4, "answer", choice="C") is None
    assert table.state.stage == "private"
    assert table.export()["answers"] == []


def test_the_form_of_someone_absent_counts_but_not_of_someone_who_has_left():
    table = Table().go_to("private")
    for seat in (3, 4):
        table.hold(seat, "answer", choice="C")
    table.intervene(Leave(seat=3, outcome="withdrew", remedy="short_handed"))
    table.intervene(Disconnect(seat=4, since=table.now))
    for seat in (1, 2):
        table.act(seat, "answer", choice="A")
    table.wait(15)
    assert table.state.attempt.first == {1: "A", 2: "A", 4: "C"}


def test_a_late_command_is_told_what_counted():
    table = Table().go_to("private")
    step = table.state.stage_number
    table.hold(1, "answer", choice="A")
    table.expire()
    assert table.act(1, "answer", step=step, choice="A") is None
    with pytest.raises(Late, match="before it counted"):
        table.act(1, "answer", step=step, choice="B")
    with pytest.raises(Late, match="moved on"):
        table.act(2, "answer", step=step, choice="A")
