import datetime
import re
import zipfile

import pytest
import xlsxwriter

from swaylab.errors import UserError
from swaylab.tables.reading import read_table

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "t.xlsx"


def save(path, *sheets, top=0, left=0):
    with xlsxwriter.Workbook(path, {"default_date_format": "d-mmm"}) as workbook:
        for rows in sheets:
            sheet = workbook.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(top + index, left, row)
    return path


def rewrite(path, part, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts[part])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_cells_come_back_as_the_text_that_was_typed(path):
    values = [1969, 0.1, 1403054214196, True, " a\nb ", datetime.date(2024, 1, 2)]
    table = read_table(save(path, [["x"], *([value] for value in values)]), ["x"])
    assert table.column("x") == ["1969", "0.1", "1403054214196", "TRUE", "a\nb", "2024-01-02"]
    assert {place: made.into for place, made in table.conversions.items()} == {(7, "x"): "a date"}


def test_lines_are_sheet_rows_wherever_the_table_stands(path):
    rows = [["Title"], [], ["X", None, "Y"], [1, None, 2], [], [3]]
    table = read_table(save(path, [], [["Notes"]], rows, top=2, left=3), ["x", "y"])
    assert list(table.records()) == [(6, {"x": "1", "y": "2"}), (8, {"x": "3", "y": ""})]


def test_two_sheets_with_the_columns_are_not_chosen_between(path):
    with pytest.raises(UserError, match="'Sheet1' and 'Sheet2'"):
        read_table(save(path, [["x"], [1]], [["x"], [2]]), ["x"])


def test_a_destroyed_cell_is_refused_only_when_its_column_is_used(path):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["x", "id", "ratio"])
        sheet.write_row(1, 0, [1, 552783238415265792])
        sheet.write_formula(1, 2, "=1/0", None, "#DIV/0!")
    table = read_table(path, ["x"])
    assert table.column("x") == ["1"]
    with pytest.raises(UserError, match=r"line 2, column id: .* 15 digits"):
        table.column("id")
    with pytest.raises(UserError, match=r"line 2, column ratio: .*#DIV/0!"):
        table.column("ratio")


def test_a_huge_sparse_sheet_is_refused(path):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("Z1048576", 1)
    with pytest.raises(UserError, match="more than 10,000,000 cells"):
        read_table(path, ["x"])


def test_formatting_far_from_the_table_is_harmless(path):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column("A1", ["x", 1])
        sheet.write_blank("Z1048576", None, workbook.add_format({"bold": True}))
    assert read_table(path, ["x"]).column("x") == ["1"]


def test_cells_without_addresses_are_read_and_bounded(path):
    save(path, [["x"], [1] * 20])
    rewrite(path, SHEET, lambda xml: re.sub(rb'<c r="\w+"', b"<c", xml))
    assert read_table(path, ["x"]).column("x") == ["1"]
    rewrite(path, SHEET, lambda xml: xml.replace(b'<row r="2"', b'<row r="1000000"'))
    with pytest.raises(UserError, match="cells"):
        read_table(path, ["x"])


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(path):
    rewrite(save(path, [["x"]]), SHEET, lambda xml: xml + b" " * 2_000_000)
    with pytest.raises(UserError, match="unpacks to more than 1 MB"):
        read_table(path, ["x"], max_bytes=100_000)


def test_empty_cut_and_foreign_archives_get_a_message(path):
    with pytest.raises(UserError, match="no header"):
        read_table(save(path, []), ["x"])
    rewrite(save(path, [["x"], [1]]), SHEET, lambda xml: xml[: xml.index(b"</row>")])
    with pytest.raises(UserError, match="damaged"):
        read_table(path, ["x"])
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(UserError, match="damaged"):
        read_table(path, ["x"])
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.xml", "")
    with pytest.raises(UserError, match="not an XLSX workbook"):
        read_table(path, ["x"])


def test_one_long_text_in_many_cells_counts_each_time(path):
    save(path, [["x"], *[["a" * 30_000]] * 50])
    with pytest.raises(UserError, match="unpacks to more than 1 MB"):
        read_table(path, ["x"], max_bytes=100_000)


def test_a_false_count_of_texts_is_not_believed(path):
    claim = b'uniqueCount="99999999999999"'
    save(path, [["x"], [1]])
    rewrite(path, "xl/sharedStrings.xml", lambda xml: xml.replace(b'uniqueCount="1"', claim))
    assert read_table(path, ["x"]).column("x") == ["1"]


def test_numbers_that_lose_a_unit_are_noted(path):
    with xlsxwriter.Workbook(path) as workbook:
        workbook.add_worksheet()
        sheet = workbook.add_worksheet()
        sheet.write("C2", "x")
        for row, code in enumerate(["0%", "#,##0.00 [$€-407]", "# ?/?", "0.00"], 2):
            sheet.write(row, 2, 0.5, workbook.add_format({"num_format": code}))
    table = read_table(path, ["x"])
    assert table.numbers("x") == [0.5] * 4
    assert list(table.conversions) == [(3, "x"), (4, "x"), (5, "x")]
