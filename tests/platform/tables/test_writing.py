import csv
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swaylab.tables.reading import read_table
from swaylab.tables.writing import CsvWriter, escape, unescape, write_csv

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
texts = st.text("'=+-@\t\r\n\",; a1é") | st.text(
    st.characters(codec="utf-8", exclude_characters="\u00a0")
)


def written(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (None, ""),
        (float("nan"), ""),
        (True, "1"),
        (False, "0"),
        (-3, "-3"),
        (-0.1 - 0.2, "-0.30000000000000004"),
        (Decimal("-1.50"), "-1.50"),
        (np.float64(-0.25), "-0.25"),
        (np.float32("nan"), ""),
        (np.longdouble(-2), "-2.0"),
        (np.int64(-7), "-7"),
        (np.True_, "1"),
        (np.str_("=1"), "'=1"),
        ("-3", "-3"),
        ("+0,5", "+0,5"),
        ("-3+1", "'-3+1"),
        ("'-3", "''-3"),
        ("@all", "'@all"),
        ("\tx", "'\tx"),
        ("''+1", "'''+1"),
        ("'tis", "'tis"),
    ],
)
def test_values_are_plain_and_only_text_is_escaped(tmp_path, value, cell):
    write_csv(tmp_path / "t.csv", ["value"], [[value]])
    assert written(tmp_path / "t.csv") == [["value"], [cell]]


def test_the_writer_counts_rows_and_writes_utf8_without_a_mark(tmp_path):
    with CsvWriter(tmp_path / "t.csv", ["seat", "text"]) as writer:
        writer.write([1, "é"])
    assert writer.rows == 1
    assert (tmp_path / "t.csv").read_bytes() == "seat,text\r\n1,é\r\n".encode()


def test_a_row_of_another_width_is_refused(tmp_path):
    with pytest.raises(ValueError, match="2 columns"):
        write_csv(tmp_path / "t.csv", ["a", "b"], [[1]])


@seeded
@given(texts)
def test_unescape_undoes_escape_and_no_formula_is_left(text):
    assert unescape(escape(text)) == text
    assert not escape(text).startswith(tuple("=+-@\t\r"))


@seeded
@given(st.lists(st.tuples(texts.map(str.strip), st.none() | st.floats(allow_infinity=False))))
def test_what_is_written_is_read_back(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    columns = ["seat", "text", "score"]
    assert write_csv(path, columns, [(1, *row) for row in rows]) == len(rows)
    table = read_table(path, columns)
    assert [unescape(text) for text in table.column("text")] == [text for text, _ in rows]
    assert table.numbers("score") == [score if score == score else None for _, score in rows]
