import csv
import datetime
import os
import random
from collections import Counter
from pathlib import Path

import pytest
import xlsxwriter

from swaylab.errors import UserError
from swaylab_experiments.trivia.bank import DEFAULT_BANK, read_bank
from swaylab_experiments.trivia.questions import shuffled

HEADER = "question,a,b,c,d,answer"
BLOOD = "Blood group?,O,A,B,AB,B"


@pytest.fixture
def read(tmp_path):
    def read(*rows, header=HEADER):
        path = tmp_path / "upload"
        path.write_text("\n".join([header, *rows]), encoding="utf-8")
        return read_bank(path, "bank.csv")

    return read


def refusal(read, *rows, **options):
    with pytest.raises(UserError) as refused:
        read(*rows, **options)
    return str(refused.value).split("\n")


def test_the_default_bank_is_balanced():
    bank = read_bank(DEFAULT_BANK)
    assert list(Counter((asked.category, asked.difficulty) for asked in bank).values()) == [7] * 9
    assert sorted(Counter(asked.answer for asked in bank).values()) == [15, 16, 16, 16]


def test_a_workbook_gives_the_same_bank(tmp_path):
    with (
        DEFAULT_BANK.open(encoding="utf-8", newline="") as file,
        xlsxwriter.Workbook(tmp_path / "bank.xlsx", {"strings_to_numbers": True}) as workbook,
    ):
        sheet = workbook.add_worksheet()
        for index, row in enumerate(csv.reader(file)):
            sheet.write_row(index, 0, row)
    assert read_bank(tmp_path / "bank.xlsx") == read_bank(DEFAULT_BANK)


def test_other_headings_are_understood(read):
    header = "Topic;Level;Question text;Option A;option_b;Choice 3;D;Correct;Notes"
    [asked] = read("Maths;Easy;1 + 1?;1;2;3;4;2;mine", header=header)
    assert (asked.category, asked.difficulty, asked.answer) == ("Maths", "easy", 1)


@pytest.mark.parametrize("answer", ["Oslo", "oslo", "c", "C", "(c)", "c)", "Option C"])
def test_an_answer_is_a_text_or_a_letter(read, answer):
    assert read(f"Norway?,Bern,Rome,Oslo,Riga,{answer}")[0].answer == 2


def test_the_rest_of_the_file_decides_whether_b_is_a_letter(read):
    assert read(BLOOD, "Q?,w,x,y,z,x")[0].answer == 2
    assert read(BLOOD, "Q?,w,x,y,z,d")[0].answer == 1
    assert read("Q?,A,B,AB,O,B")[0].answer == 1
    assert "could be a letter or another option's text" in refusal(read, BLOOD)[0]


def test_a_letter_among_texts_is_refused(read):
    [problem] = refusal(read, "P?,w,x,y,z,x", "Q?,w,x,y,z,y", "R?,w,x,y,z,a")
    assert problem.startswith("bank.csv, line 4: the answer 'a' is not the text of an option")


def test_every_bad_row_is_reported_by_line(read):
    rows = ['"Two\nlines?",w,x,y,z,a', ",w,x,y,z,a", "P?,w,,y,z,", "Q?,w,w,y,z,a", "R?,w,x,y,z,e"]
    assert refusal(read, *rows) == [
        "bank.csv, line 4: the question is blank.",
        "bank.csv, line 5: option b is blank.",
        "bank.csv, line 5: the answer is blank.",
        "bank.csv, line 6: the options must differ, but 2 are 'w'.",
        "bank.csv, line 7: the answer 'e' is neither the text of one option "
        "nor a letter from a to d.",
    ]


def test_problems_past_twenty_are_counted(read):
    assert refusal(read, *[",w,x,y,z,a"] * 25)[20:] == ["And 5 more."]


def test_a_repeat_is_kept_once_unless_it_disagrees(read):
    assert len(read("Q?,w,x,y,z,x", "Q?,z,y,x,w,x", "Q?,s,t,u,v,s")) == 2
    assert "line 3: line 2 has this question" in refusal(read, "Q?,w,x,y,z,x", "Q?,w,x,y,z,y")[0]


def test_a_fifth_option_is_not_dropped(read):
    assert "fifth option" in refusal(read, "Q?,w,x,y,z,a,v", header=HEADER + ",Option E")[0]


def test_a_bank_has_at_least_one_question_and_stays_within_the_limits(read):
    assert "no questions" in refusal(read)[0]
    assert "limit is 5,000" in refusal(read, *["Q?,w,x,y,z,a"] * 5001)[0]
    assert "limit of 10 MB" in refusal(read, "x" * 10_000_000)[0]


def test_options_that_a_spreadsheet_converted_are_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "b.xlsx", {"default_date_format": "d-mmm"}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, HEADER.split(","))
        sheet.write_row(1, 0, ["Half?", datetime.date(2024, 1, 2), "x", "y", "z", "a"])
        sheet.write_row(2, 0, ["Share?", "w", None, "y", "z", "a"])
        sheet.write(2, 2, 0.5, workbook.add_format({"num_format": 9}))
    date, share = refusal(read_bank, tmp_path / "b.xlsx")
    assert "line 2: the spreadsheet turned column a into a date" in date
    assert "line 3: the spreadsheet turned column b into a bare number" in share


def test_a_real_bank_loads_whole_and_shuffles_safely():
    path = Path(os.environ.get("SWAYLAB_DATASETS", ""), "question-banks", "open-trivia-qa.csv")
    if not path.exists():
        pytest.skip("SWAYLAB_DATASETS does not name a folder with the OpenTriviaQA bank")
    with path.open(encoding="utf-8", newline="") as file:
        answers = [row["answer"].strip() for row in csv.DictReader(file)]
    rng = random.Random(1)
    bank = [shuffled(asked, rng) for asked in read_bank(path)]
    assert len(bank) == 900
    assert [asked.options[asked.answer] for asked in bank] == answers
    places = {
        place
        for asked in bank
        for place, option in enumerate(asked.options)
        if option.lower().endswith(" these")
    }
    assert places == {3}
