import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from swaylab.cli import run as swaylab
from swaylab.errors import UserError
from swaylab.exports.folder import write_export
from swaylab.rehearsals.playing import Rehearsal
from swaylab_analysis.validity import analyze, load
from swaylab_analysis.validity.dataset import STATUSES
from tests.analysis.folders import write
from tests.analysis.pages import words
from tests.platform.rehearsals.designs import conditions, study

RUNNING = {
    "participants": "participant,status,condition,room,seat,pilot,simulated,check_attempts,"
    "failed_attention_checks,hidden_seconds,disconnections,mean_delay_ms,longest_delay_ms"
    "|1,finished,a,1,1,1,0,1,0,500,0,40,90|2,finished,a,1,2,0,1,,,,,,"
    "|3,finished,a,2,1,0,0,1,0,61,0,40,90|4,dropped,a,2,2,0,0,2,1,0,3,700,2100"
    "|5,closing,<i>,3,1,0,0,1,0,60,2,500,600|6,withdrew,<i>,3,2,0,0,,,,,,"
    "|7,playing,a,4,1,0,0,1,0,,,,|8,screened_out,,,,0,0,2,0,,,,|9,unmatched,,,,0,0,1,0,,,,"
    "|10,waiting,,,,0,0,1,0,,,,|11,instructions,,,,0,0,0,0,,,,",
    "rooms": "room,condition,lineup,simulated_seats,outage_seconds"
    "|1,a,complete,1,0|2,a,short_handed,0,30|3,<i>,broke_up,0,0|4,a,complete,1,0",
    "responses": "participant,questionnaire,question,answer,passed"
    "|1,q,colour,red,0|3,q,colour,blue,1|4,q,colour,red,0|3,q,age,30,|5,q,age,40,",
    "assignments": "room,seat,condition|1,,a|2,,a|3,,<i>|4,,a",
}


def report(source, out):
    swaylab(["analyze", "validity", str(source), f"--out={out}"])
    text = words(out / "report.html")
    assert not re.search(r"\bnan\b", text)
    return text


def from_people(folder, people, **tables):
    people = pd.DataFrame(people).rename_axis("participant")
    write(folder, participants=people.to_csv(), **tables)
    return analyze(load(folder))


def test_a_running_study_is_counted_with_pilots_and_simulated_people_apart(tmp_path):
    text = report(write(tmp_path / "export", **RUNNING), tmp_path)
    assert "Of 9 participants who gave consent, 5 got a seat and 1 completed" in text
    assert "none of these numbers: 1 pilot participant and 1 simulated participant" in text
    assert "3 of 3 rooms did not run as planned" in text and "lost 30 seconds" in text
    assert "“<i>”" in text and "These data are simulated" not in text
    flow = pd.read_csv(tmp_path / "flow.csv").query("status == 'reached'")
    assert flow.groupby("cohort").people.agg(list).to_dict() == {
        "participants": [9, 7, 5, 2, 1],
        "pilots": [1] * 5,
        "simulated": [1] * 5,
    }
    attrition = pd.read_csv(tmp_path / "attrition.csv", index_col="condition")
    # The two who got no room are shared out as the seats were, three to two.
    counted = attrition.loc["a", ["seated", "playing", "dropped", "before_room", "lost"]]
    assert list(counted) == pytest.approx([3, 1, 1, 1.2, 2.2 / 3.2])
    checks = pd.read_csv(tmp_path / "checks.csv")
    assert (list(checks.taken), list(checks.failed)) == ([7, 7, 2], [2, 1, 1])


def test_flags_are_for_passing_a_limit_and_unmeasured_is_not_zero(tmp_path):
    text = report(write(tmp_path / "export", **RUNNING), tmp_path)
    flagged = pd.read_csv(tmp_path / "flagged.csv", index_col="participant")["flags"]
    assert flagged.to_dict() == {3: "hidden", 4: "attention, disconnections, delay"}
    assert "2 of 5 players got a flag" in text and "not measured for 2" in text
    assert pd.read_csv(tmp_path / "conduct.csv").mean_delay_ms.isna().sum() == 7


@pytest.mark.parametrize(
    ("rows", "claim"),
    [
        ("", "Nobody has given consent yet"),
        ("|1,waiting,0|2,questionnaire,0", "0 got a seat"),
        ("|1,finished,1", "(pilot)"),
    ],
)
def test_a_study_that_has_hardly_begun_gets_a_report(tmp_path, rows, claim):
    folder = write(
        tmp_path / "export", participants=f"participant,status,pilot{rows}", rooms="room"
    )
    assert claim in report(folder, tmp_path)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(list(STATUSES)), st.booleans()), min_size=1, max_size=30))
def test_everyone_either_reaches_the_next_step_or_is_shown_stopping(tmp_path_factory, rows):
    people = [{"status": status, "room": "1" if seated else ""} for status, seated in rows]
    flow = from_people(tmp_path_factory.mktemp("flow"), people).flow
    reached = flow.people[flow.status == "reached"].to_numpy()
    stopped = flow.people.where(flow.status != "reached", 0).groupby(flow.step, sort=False).sum()
    assert reached[0] == len(rows) and list(reached - stopped) == [*reached[1:], reached[-1]]


def test_attrition_among_single_players_is_pearsons_test_on_n_minus_one(tmp_path):
    counts = {
        ("a", "finished"): 45,
        ("a", "dropped"): 5,
        ("b", "finished"): 33,
        ("b", "dropped"): 17,
    }
    people = [{"condition": c, "status": s} for (c, s), n in counts.items() for _ in range(n)]
    test = from_people(tmp_path, people).attrition_test.iloc[-1]
    pearson = chi2_contingency([[45, 5], [33, 17]], correction=False).statistic
    assert test.statistic == pytest.approx(pearson * 99 / 100)
    assert "Attrition differs between conditions" in report(tmp_path, tmp_path / "out")


def test_teams_that_break_up_together_count_once(tmp_path):
    """Three of ten teams against none is no evidence, though 12 of 40 people would be."""
    people = [
        {"room": room, "condition": room // 10, "status": "broke_up" if room < 3 else "finished"}
        for room in range(20)
        for _ in range(4)
    ]
    teams = from_people(tmp_path, people)
    assert teams.assigned_by_room and teams.attrition_test.p_holm.min() > 0.05
    drop_in = from_people(tmp_path, people, rooms="room,condition|0,")
    assert not drop_in.assigned_by_room and drop_in.attrition_test.p_holm.min() < 0.001


def test_people_who_stop_playing_are_lost_though_their_seat_is_kept(tmp_path):
    rehearsal = Rehearsal(*study(dropouts={"on_leaving": "wait"}), 80, dropout=0.3)
    write_export(tmp_path / "export", rehearsal.data())
    text = report(tmp_path / "export", tmp_path)
    assert "Nobody was lost" not in text
    assert f"Of 80 people whose part is over, {len(rehearsal.leavers)} did not finish" in text
    stopped = pd.read_csv(tmp_path / "conduct.csv").query("status == 'stopped'")
    assert set(stopped.participant) == rehearsal.leavers


def test_letting_only_the_last_screen_time_out_is_not_leaving(tmp_path):
    people = {"status": ["finished", "finished", "closing", "closing"]}
    seats = "participant,missed_stages|0,1|1,2|2,1|3,0"
    presence = "participant,presence|0,idle|0,present|2,disconnected|3,disconnected"
    result = from_people(tmp_path, people, seats=seats, presence=presence)
    assert list(result.conduct.status) == ["finished", "stopped", "stopped", "closing"]


def test_lobby_timeouts_count_against_the_condition_that_they_waited_for(tmp_path):
    design = study(factors={"seats": [2, 6]}, settings={"rounds": 1})
    write_export(tmp_path / "export", Rehearsal(*design, 200, arrivals_per_minute=0.6).data())
    assert "Attrition differs between conditions." in report(tmp_path / "export", tmp_path)
    unmatched = (pd.read_csv(tmp_path / "export/participants.csv").status == "unmatched").sum()
    pairs, sixes = pd.read_csv(tmp_path / "attrition.csv").itertuples()
    assert (pairs.lost, sixes.before_room) == (0, unmatched)
    assert sixes.lost == pytest.approx(unmatched / (unmatched + sixes.seated))


def test_people_who_time_out_together_count_once(tmp_path):
    seated = [
        {"status": "finished", "room": room, "condition": "ab"[room % 2]}
        for room in range(12)
        for _ in range(4)
    ]
    unmatched = [{"status": "unmatched", "waited_for": '["a"]'}] * 9
    test = from_people(tmp_path, seated + unmatched).attrition_test.iloc[0]
    assert test.units == 13 and test.p_value > 0.05


def singles(**statuses):
    return [
        {"condition": condition, "status": status}
        for condition, own in statuses.items()
        for status in own
    ]


def test_a_stage_with_too_few_rooms_is_not_vouched_for_by_another(tmp_path):
    seated = [
        {"status": status, "room": room, "condition": "a" if room < 9 else "b"}
        for room in range(13)
        for status in ("finished", "dropped")
    ]
    unmatched = [{"status": "unmatched", "waited_for": '["b"]'}]
    tests = from_people(tmp_path, seated + unmatched).attrition_test
    assert list(tests.untested_losses) == [0, 13]
    text = report(tmp_path, tmp_path / "out")
    assert "There is too little data to compare attrition in the game." in text
    assert "too little data to test 13 losses in the game" in text
    assert "Attrition did not clearly differ" not in text
    assert "1 was lost before a room opened" in text


def test_a_condition_with_too_few_people_is_not_vouched_for_by_the_others(tmp_path):
    usual = ["finished"] * 9 + ["dropped"]
    from_people(tmp_path, singles(a=usual, b=usual, c=["dropped"] * 4))
    text = report(tmp_path, tmp_path / "out")
    assert "Attrition could be compared only in part." in text
    assert "too little data to test 4 losses in the game" in text


def test_losses_from_a_shared_lobby_need_no_test(tmp_path):
    usual = ["finished"] * 9 + ["dropped"]
    turned_away = [{"status": s, "waited_for": '["a", "b"]'} for s in ("unmatched", "screened_out")]
    from_people(tmp_path, singles(a=usual, b=usual) + turned_away)
    text = report(tmp_path, tmp_path / "out")
    assert "Attrition did not clearly differ between conditions." in text
    assert "too little data to test" not in text


def test_someone_long_gone_from_the_rules_is_lost_and_a_newcomer_is_not(tmp_path):
    people = {
        "status": ["instructions", "finished", "instructions"],
        "condition": ["", "a", ""],
        "waited_for": ['["b"]', "", '["b"]'],
        "consented_at": [f"2025-01-01T{time}:00+00:00" for time in ("10:00", "10:40", "10:41")],
    }
    attrition = from_people(tmp_path, people).attrition
    assert list(attrition.before_room) == [0, 1] and list(attrition.lost) == [0, 1]


def test_conditions_are_compared_within_versions(tmp_path):
    """An amendment made everybody likelier to leave, and sent most people to b."""
    cells = [(1, "a", 90, 9), (1, "b", 10, 1), (2, "a", 10, 5), (2, "b", 90, 45)]
    people = [
        {"version": version, "condition": name, "status": "dropped" if n < lost else "finished"}
        for version, name, size, lost in cells
        for n in range(size)
    ]
    assert from_people(tmp_path, people).attrition_test.p_holm.min() == pytest.approx(1)
    assert "within each version" in report(tmp_path, tmp_path / "out")


def test_balance_finds_a_planted_difference_and_seldom_a_chance_one(tmp_path):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"status": "finished", "room": np.arange(160) // 4})
    people["condition"] = people.room % 2
    # Teammates are alike, which a test on people would mistake for imbalance.
    answers = {f"q{n}": rng.normal(size=40).repeat(4) + rng.normal(size=160) for n in range(200)}
    answers["group"] = np.where(people.condition == 1, "north", rng.choice(["east", "west"], 160))
    long = pd.DataFrame(answers).rename_axis("participant").melt(ignore_index=False)
    responses = long.set_axis(["question", "answer"], axis="columns").to_csv()
    balance = from_people(tmp_path, people, responses=responses).balance.set_index("measure")
    assert 0.02 < (balance.p_value.filter(regex="^q") < 0.05).mean() < 0.09
    assert set(balance.index[balance.p_holm < 0.05]) == {f"group: {g}" for g in answers["group"]}
    assert list(balance.loc["group: north", ["lowest", "highest"]]) == [0, 1]


def test_a_rehearsal_is_balanced_on_what_no_condition_could_sway(tmp_path):
    story = {"name": "story", "kind": "text", "text": "Tell us."}
    questionnaires = [
        {"name": "first", "title": "First", "questions": [story]},
        {"builtin": "tipi", "when": "after"},
        {"builtin": "demographics", "when": "after"},
    ]
    design = study(questionnaires=questionnaires, conditions=conditions("rounds", none=2, b=3))
    write_export(tmp_path / "export", Rehearsal(*design, 82, dropout=0.2).data())
    text = report(tmp_path / "export", tmp_path)
    assert text.startswith("These data are simulated.") and "were not measured" in text
    assert "82 simulated participants who gave consent, 80 got a seat" in text
    measures = pd.read_csv(tmp_path / "balance.csv").measure.str.partition(":")[0]
    assert set(measures) == {"age", "gender", "education"}
    assert "did not have the condition drawn" not in text


def test_a_condition_that_is_not_the_one_drawn_is_named(tmp_path):
    write(tmp_path, **RUNNING | {"assignments": "room,seat,condition|2,,b|3,1,<i>|3,2,a"})
    assert analyze(load(tmp_path)).misassigned == ["3", "4", "6"]


@pytest.mark.parametrize(
    ("participants", "message"),
    [
        (None, "participants.csv: there is no such file"),
        ("participant,status|1,done", "line 2, column status: .done. is none of"),
        ("participant,status,waited_for|1,unmatched,a", "waited_for: .a. is no list of conditions"),
        ("participant,status|1,finished|1,dropped", "line 3: this row and line 2"),
        ("participant,status,hidden_seconds|1,finished,-4", "hidden_seconds: .-4. is negative"),
    ],
)
def test_bad_input_is_refused_with_its_place(tmp_path, participants, message):
    with pytest.raises(UserError, match=message):
        load(write(tmp_path, participants=participants))
