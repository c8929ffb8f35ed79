import pytest

from swaylab.errors import UserError
from swaylab.studies.files import read_study

START = 'slug = "s"\ntitle = "S"\ngame = "trivia"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "study.toml").write_text(START + text)
        return read_study(tmp_path / "study.toml", **options)

    return read


def test_a_study_file_says_which_column_is_which(read, tmp_path):
    (tmp_path / "bank.csv").write_text("Frage;a;b;c;d;Lösung\n1 + 2?;2;3;4;5;2\n", "utf-8")
    text = """[material.questions]
    file = "bank.csv"
    key = "number"
    columns = { question = "Frage", answer = "L\\u00f6sung" }"""
    [asked] = read(text)[1]["questions"]
    assert (asked["text"], asked["answer"]) == ("1 + 2?", 1)
    with pytest.raises(UserError, match=r"give \[material\.questions\] a file and columns"):
        read('[material]\nquestions = "bank.csv"')
    with pytest.raises(UserError, match="must be a list, or be uploaded afterwards"):
        read(text, upload="study.toml")
    with pytest.raises(UserError, match=r"material\.questions\.file: this is required"):
        read('[material.questions]\nkey = "text"')


def test_a_huge_whole_number_is_refused(read):
    with pytest.raises(UserError, match=r"study\.toml has a number with thousands of digits"):
        read(f"target = {'9' * 5000}")
    with pytest.raises(UserError, match=r"study\.toml has a number with thousands of digits"):
        read(f"target = 0x{'f' * 5000}")


@pytest.mark.parametrize("line", ["{} = 1", "[{}]", " [[ {} ]]", "x = {{y = 1, {} = 1}}"])
@pytest.mark.parametrize("part", ["a", ' "\\".=" ', "'.'"])
def test_a_key_of_very_many_parts_is_refused_before_parsing(read, line, part):
    with pytest.raises(UserError, match="line 4: a key has more than 16 dotted parts"):
        read(line.format(".".join([part] * 40_000)))


def test_a_text_of_many_sentences_is_no_key(read):
    consent = "It is short. " * 200
    assert read(f'consent = """\n{consent}"""')[0].consent.startswith("It is short.")
