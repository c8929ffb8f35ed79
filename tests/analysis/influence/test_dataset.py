import pandas as pd
import pytest

from swaylab.errors import UserError
from swaylab.exports.folder import write_export
from swaylab.rehearsals.playing import Rehearsal
from swaylab_analysis.influence import from_frames, load
from tests.analysis.studies import analyzed, make_study, team, write_study
from tests.platform.rehearsals.designs import study

INFLUENCE = "room,round,rater,target,chips\nA,1,x,x,60\nA,1,x,y,40\nA,1,y,x,50\nA,1,y,y,50\n"
ANSWERS = "room,round,question,seat,correct\nA,1,1,x,1\nA,1,1,y,0\n"
MESSAGES = "room,round,seat,seconds\nA,1,x,3\nA,1,x,3\n"


@pytest.fixture
def folder(tmp_path):
    for name, text in {"influence": INFLUENCE, "answers": ANSWERS, "messages": MESSAGES}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    return tmp_path


def append(path, row):
    path.write_text(f"{path.read_text()}{row}\n")


def reasons(folder):
    return [(row.what, row.reason) for row in analyzed(load(folder)).left_out.itertuples()]


@pytest.mark.parametrize(
    ("name", "row", "message"),
    [
        ("influence", "A,2,x,x,-5", "line 6, column chips: '-5' is negative"),
        ("influence", "A,2,x,x,many", "line 6, column chips: 'many' is not a number"),
        ("influence", "A,2,x,x,inf", "line 6, column chips: 'inf' is not a number"),
        ("influence", "A,1,x,y,41", "line 6: this row and line 3 give different values"),
        ("influence", "A,1,x,y,", "line 6: this row and line 3 give different values"),
        ("influence", "A,1.5,x,x,5", "line 6, column round: '1.5' is not a whole number"),
        ("influence", "A,20240101,x,x,5", "line 6, column round: '20240101' is not a whole"),
        ("influence", "A,,x,x,5", "line 6, column round: a blank is not a whole number"),
        ("influence", ",2,x,x,5", "line 6, column room: a blank does not identify a room"),
        ("influence", "A,2,z,x,5", "line 6, column rater: 'z' is never a target"),
        ("influence", "A,2,x,x,5\nA,2,x,z,5", "line 7, column target: 'z' never rates"),
        ("answers", "A,1,2,x,2", "line 4, column correct: '2' is not 1, 0 or blank"),
        ("answers", "A,1,1,x,0", "line 4: this row and line 2 give different values"),
        ("answers", "A,1,1,z,0", "line 4, column seat: 'z' is no rater or target"),
        ("messages", "A,1,x,-1", "line 4, column seconds: '-1' is negative"),
    ],
)
def test_a_bad_value_is_refused_with_file_line_and_cause(folder, name, row, message):
    append(folder / f"{name}.csv", row)
    with pytest.raises(UserError) as refusal:
        load(folder)
    assert str(refusal.value).startswith(f"{name}.csv, {message}")
    assert "\n" not in str(refusal.value)


def test_a_missing_table_or_folder_is_named(folder):
    with pytest.raises(UserError, match="is not a folder"):
        load(folder / "influence.csv")
    (folder / "answers.csv").unlink()
    with pytest.raises(UserError, match=r"answers\.csv"):
        load(folder)


def test_an_identical_row_counts_once_and_is_listed(folder):
    append(folder / "answers.csv", "A,1,1,x,1")
    assert analyzed(load(folder)).team_summary.answers.item() == 2
    assert reasons(folder) == [("row", "only repeated an earlier one in answers.csv")]


def test_messages_are_counted_for_members_and_strays_are_listed(folder):
    append(folder / "messages.csv", "A,1,adviser,9\nA,7,x,9\nB,1,x,9")
    assert list(analyzed(load(folder)).member_measures.messages) == [2, 0]
    assert [what for what, _ in reasons(folder)] == ["message"] * 3


def test_ids_stay_text_even_if_they_look_like_numbers_or_blanks(tmp_path):
    names = {"r1": "007", "r2": "7", "r3": "NA", "s1": "01", "s2": "1", "s3": "None"}
    study = [frame.replace(names) for frame in make_study([3, 3, 3])]
    members = analyzed(load(write_study(tmp_path, *study))).member_measures
    assert list(members.room.unique()) == ["007", "7", "NA"]
    assert list(members.seat.unique()) == ["01", "1", "None"]


def test_an_accent_matches_however_it_is_encoded(tmp_path):
    influence, answers = make_study([2])
    write_study(tmp_path, influence.replace("s1", "Zo\u00eb"), answers.replace("s1", "Zoe\u0308"))
    assert analyzed(load(tmp_path)).member_measures.expertise.notna().all()


def test_rooms_outside_two_to_ten_members_are_left_out(tmp_path):
    result = analyzed(load(write_study(tmp_path, *make_study([1, 2, 10, 11]))))
    assert list(result.team_summary.room) == ["r2", "r3"]
    assert list(result.left_out.room) == ["r1", "r4"]


@pytest.mark.parametrize(
    ("status", "last"),
    [
        ("finished", "never came in"),
        ("running", "had not come in yet from a room that was still playing"),
    ],
)
def test_each_missing_report_has_its_reason(tmp_path, status, last):
    study = team({1: [[0, 0], [50, None]], 2: [[None, None], [1, 1]], 3: [[1, 1]]})
    write_study(tmp_path, *study, rooms=[("r1", 0, status)])
    expected = ["gave out no chips", "left some members blank", "never came in", last]
    assert [reason for _, reason in reasons(tmp_path)] == expected


def test_rooms_with_simulated_players_are_left_out_of_a_real_study(tmp_path):
    rooms = [("r1", 0, "finished"), ("r2", 1, "finished")]
    result = analyzed(load(write_study(tmp_path, *make_study([3, 3]), rooms=rooms)))
    assert set(result.forecast_scores.room) == set(result.member_measures.room) == {"r1"}
    assert list(result.left_out.room) == ["r2"]


def test_a_study_of_only_simulated_players_is_refused_unless_it_is_a_rehearsal(tmp_path):
    study, rooms = make_study([3]), [("r1", 3, "finished")]
    with pytest.raises(UserError, match="had simulated players"):
        load(write_study(tmp_path, *study, rooms=rooms))
    write_study(tmp_path, *study, rooms=rooms, manifest={"rehearsal": True})
    assert len(analyzed(load(tmp_path)).team_summary) == 1


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "not a JSON object"),
        ('{"rehearsal": "false"}', "must be true or false"),
        ('{"study": "pilot", "rehearsal": false}', "tell people from simulated players"),
    ],
)
def test_an_export_of_unknown_origin_is_refused(folder, manifest, message):
    (folder / "manifest.json").write_text(manifest)
    with pytest.raises(UserError, match=message):
        load(folder)


def test_dataframes_are_read_and_refused_as_files_are(folder):
    names = ("influence", "answers", "messages")
    influence, answers, messages = (pd.read_csv(folder / f"{name}.csv") for name in names)
    given = from_frames(
        influence.astype({"round": float}), answers.astype({"correct": bool}), messages
    )
    for name in names:
        pd.testing.assert_frame_equal(getattr(given, name), getattr(load(folder), name))
    with pytest.raises(UserError, match="influence, line 2, column chips: '-60' is negative"):
        from_frames(influence.assign(chips=-influence.chips), answers)


def test_someone_who_is_away_gives_no_wrong_answers_and_no_reports(tmp_path):
    entries = {"settings": {"rounds": 3}, "dropouts": {"on_leaving": "wait"}}
    rehearsal = Rehearsal(*study("trivia", **entries), 12, dropout=0.5)
    write_export(tmp_path, rehearsal.data())
    answers = pd.read_csv(tmp_path / "answers.csv")
    given = answers[answers.choice.notna()]
    assert rehearsal.leavers and len(given) < 12 * 15

    result = analyzed(load(tmp_path))
    last = result.member_measures.query("round == 3").dropna(subset="expertise")
    assert list(last.expertise) == pytest.approx(
        list(given.groupby(["room", "seat"]).correct.mean())
    )
    people = pd.read_csv(tmp_path / "participants.csv")
    gone = people[people.participant.isin(rehearsal.leavers)][["room", "seat"]].astype(str)
    assert last.merge(gone).confidence.isna().tolist() == [True] * len(gone)
