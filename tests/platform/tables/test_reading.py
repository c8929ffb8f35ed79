import pytest

from swaylab.errors import UserError
from swaylab.tables.reading import read_table


@pytest.fixture
def read(tmp_path):
    def read(content, required=("seat", "chat_text"), **options):
        path = tmp_path / "t.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, required, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        'seat,chat_text\n1,"a, b; é"\n2,\n',
        '\ufeffseat,chat_text\r\n1,"a, b; é"\r\n2,',
        'seat,chat_text\r1,"a, b; é"\r2,\r',
        '"seat";"chat_text"\n1;"a, b; é"\n2;\n',
        "seat\tchat_text\n1\ta, b; é\n2\t\n",
        'seat,chat\u00a0text\n1\u00a0,"a,\u00a0b; é"\n2,\n',
        "sep=|\nseat|chat_text\n1|a, b; é\n2|\n",
        ' Seat , Chat-Text \n 1 , "a, b; é"\n2, \n',
        '"Pilot" chat, by seat\n\nSEAT,chat text\n\n1,"a, b; é"\n,\n2,\n \n',
        ',seat,,chat_text,\n0,1,,"a, b; é",\n1,2,,\n',
        'seat,chat_text\n1,"a, b; é",\n2,,\n',
    ],
)
def test_every_way_of_saving_gives_the_same_table(read, content):
    table = read(content)
    assert table.columns == ["seat", "chat_text"]
    assert table.column("chat_text") == ["a, b; é", ""]
    assert table.numbers("seat") == [1, 2]


def test_lines_count_titles_empty_rows_and_breaks_inside_cells(read):
    table = read('sep=,\nTitle\nseat,chat_text\n1,"a\nb"\n\n2,c\n')
    assert list(table.records()) == [
        (4, {"seat": "1", "chat_text": "a\nb"}),
        (7, {"seat": "2", "chat_text": "c"}),
    ]


def test_an_alias_names_a_column_unless_the_proper_name_is_there(read):
    aliases = {"Player": "seat", "message": "chat_text"}
    table = read("player,message,chat_text\n1,2,3\n", aliases=aliases)
    assert table.columns == ["seat", "message", "chat_text"]


def test_a_header_alone_is_a_table_without_rows(read):
    assert read("seat,chat_text\n").column("seat") == []


def test_a_title_is_passed_over_when_no_column_is_required(read):
    assert read("Title\nx;y\n1,5;2\n", required=[]).columns == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "t.csv: the file has no header"),
        (" \n\n", "t.csv: the file has no header"),
        ("Title\nseat;words\n", "line 2: the header has no column chat_text"),
        ("seat,chat_text,Seat\n", "line 1: 2 columns stand for 'seat'"),
        ("seat,chat_text\n1,a\n2\n3\n", "line 3: the header has 2 cells and this row 1. Other.*4"),
        ("seat,chat_text\n1,a,b\n", "line 2: .* Put quotes around"),
        ("seat,chat_text\n1,5,\n2,b\n", "line 2: the header has 2 cells and this row 3"),
        ('seat,chat_text\n1,a\n2,"b\n3,c\n', "line 3: a quote is not closed"),
        ('seat,chat_text\n1,"a\n2,"b"\n', "line 2: a quote is not closed"),
        pytest.param("seat,chat_text\n1," + "a" * 200_000, "line 2: .* 131,072", id="long"),
        ("seat,chat_text\n1,é\n".encode("cp1252"), 'line 2: .* "CSV UTF-8"'),
        (b"\xd0\xcf\x11\xe0", "old XLS"),
    ],
)
def test_a_bad_file_gets_one_line_with_place_and_cause(read, content, message):
    with pytest.raises(UserError, match=message) as refusal:
        read(content)
    assert "\n" not in str(refusal.value)


def test_a_missing_file_or_a_folder_is_the_users_mistake(tmp_path):
    with pytest.raises(UserError, match=r"gone\.csv: there is no such file"):
        read_table(tmp_path / "gone.csv", ["seat"])
    with pytest.raises(UserError, match="can't be read"):
        read_table(tmp_path, ["seat"])


def test_a_large_upload_is_refused_under_its_own_name(read):
    with pytest.raises(UserError, match=r"mine\.csv: .* limit of 0\.001 MB"):
        read("x" * 1001, name="mine.csv", max_bytes=1000)


def one_column(separator, cells):
    return f"seat{separator}x\n" + "".join(f'1{separator}"{cell}"\n' for cell in cells)


@pytest.mark.parametrize(
    ("separator", "cells", "numbers"),
    [
        (",", ["1.234", "-2e3", "−.5"], [1.234, -2000, -0.5]),
        (",", ["", "NA", "n/a", "NaN", "#N/A"], [None] * 5),
        (",", ["1,234", "0,5"], [1.234, 0.5]),
        (",", ["1,234.5", "1.234,5", "1 234", "1,234,567"], [1234.5, 1234.5, 1234, 1234567]),
        (";", ["1,234"], [1.234]),
        (";", ["1.234", "0.5"], [1.234, 0.5]),
    ],
)
def test_unambiguous_numbers_are_understood(read, separator, cells, numbers):
    assert read(one_column(separator, cells), ["x"]).numbers("x") == numbers


@pytest.mark.parametrize(
    ("separator", "cells"),
    [(",", ["1", cell]) for cell in ["1,234", "ten", "1_000", "inf", "1e999", "1,2,3", "5%"]]
    + [(";", ["1", "1.234"]), (";", ["0,5", "1.234"]), (",", ["0.5", "1,234"])],
)
def test_other_numbers_are_refused_with_line_column_and_value(read, separator, cells):
    with pytest.raises(UserError, match=f"t.csv, line 3, column x: '{cells[1]}'"):
        read(one_column(separator, cells), ["x"]).numbers("x")


def test_a_table_that_is_there_in_two_other_forms_is_not_guessed(tmp_path):
    for name in ("Votes.tsv", "votes.xlsx"):
        (tmp_path / name).write_text("voter\n1\n")
    with pytest.raises(UserError, match=r"both stand for votes\.csv"):
        read_table(tmp_path / "votes.csv", ["voter"])


@pytest.mark.parametrize("rows", ["Total,3,", ",SUM:,3", "Mean,1.5,NA\nSD,0.7,NA"])
def test_a_row_of_totals_is_refused_by_its_line(read, rows):
    with pytest.raises(UserError, match=r"line 4: .* looks like a row of totals"):
        read(f"seat,x,y\n1,1,1\n2,2,2\n{rows}\n", ["seat"])


def test_a_last_row_that_only_starts_like_totals_is_data(read):
    assert len(read("seat,chat_text\n1,total\nTotal,recall\n")) == 2


@pytest.mark.parametrize(
    ("others", "read_as"),
    [(["1", "2.0"], ""), ([f"P{n:02}" for n in range(10)], ""), (["EU"], "NA"), (["007"], "NA")],
)
def test_na_is_a_missing_id_where_the_rest_are_numbered(read, others, read_as):
    table = read(one_column(",", [*others, "NA"]), ["x"])
    assert table.ids("x")[-1] == read_as
    assert table.values("x")[-1] == ""


def test_a_whole_number_is_one_id_however_it_is_spelled(read):
    table = read(one_column(",", ["100000", "100000.0", "1e+05", "１０００００"]), ["x"])
    assert table.ids("x") == ["100000"] * 4
