"""A list with footers, headings or several headers gives a clean one's values, or names the cause."""

import openpyxl
import pytest

from sayagain.errors import InputError
from sayagain.task.values import ValuesFile, read_values

CLEAN = ["Ayr", "Ely"]


def names(path):
    return [each.value for each in read_values(ValuesFile(file=path.name), path.parent, "station")]


@pytest.fixture
def sheet(tmp_path):
    def save(rows, *merged):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        book.save(tmp_path / "list.xlsx")
        return tmp_path / "list.xlsx"

    return save


@pytest.mark.parametrize("cell", ["02108", "10001", "02108-1234", "007A"])
def test_an_apostrophe_that_keeps_a_number_as_text_is_dropped(write, sheet, cell):
    assert names(write("list.txt", f"'{cell}\n")) == [cell]
    assert names(write("list.csv", f"code,station\nA, '{cell}\n")) == [cell]
    assert names(sheet([["station"], [f"'{cell}"]])) == [cell]


@pytest.mark.parametrize("cell", ["'s-Hertogenbosch", "'90s", "'00s", "'57 Chevy", "'007'"])
def test_an_apostrophe_of_a_name_stays(write, cell):
    assert names(write("list.txt", f"{cell}\n")) == [cell]


@pytest.mark.parametrize(
    "footer",
    [
        "Exported by Jo on 2027-01-02",
        "\nExported by Jo, 2 January, 2027",
        "Report generated: 2027-01-02\nPage 1 of 1",
        "(2 rows)",
    ],
)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", "Ayr\nEly"),
        ("list.csv", "station\nAyr\nEly"),
        ("list.csv", "station,calls\nAyr,2\nEly,5"),
        ("list.csv", "station,calls\nAyr,2\nEly,5\nTotal,7"),
    ],
)
def test_a_footer_gives_no_value(write, name, content, footer):
    assert names(write(name, f"{content}\n{footer}\n")) == CLEAN


@pytest.mark.parametrize("last", ["Printed on Demand", "Source: timetable", "© Rail 2027"])
def test_a_last_row_that_may_be_a_footer_is_refused_until_it_is_moved(write, last):
    with pytest.raises(InputError, match="line 3: this row may be a footer or a record"):
        names(write("list.txt", f"Ayr\nEly\n{last}\n"))
    assert names(write("list.txt", f"{last}\nAyr\nEly\n")) == [last, *CLEAN]


def test_a_heading_merged_across_the_columns_gives_no_value(sheet):
    rows = [["station", "code"], ["North"], ["Ayr", "A"], ["South"], [], ["Ely"]]
    assert names(sheet(rows, "A2:B2", "A4:B5")) == CLEAN


def test_a_merged_cell_in_a_list_of_one_column_is_refused_unless_all_are(sheet):
    with pytest.raises(InputError, match="row 2: this row is one merged cell"):
        names(sheet([["station"], ["North"], ["Ayr"]], "A2:C2"))
    assert names(sheet([["station"], ["Ayr"], ["Ely"]], "A1:C1", "A2:C2", "A3:C3")) == CLEAN


@pytest.mark.parametrize(
    ("rows", "merged"),
    [
        ([["Station"], ["Stop", "Ref"], ["Ayr", "A"]], ["A1:B1"]),
        ([["Station", "Codes"], [None, "old", "new"], ["Ayr", "A", "B"]], ["A1:A2", "B1:C1"]),
    ],
)
def test_a_header_of_two_rows_is_refused(sheet, rows, merged):
    with pytest.raises(InputError, match="row 2: this row may be a second header"):
        names(sheet(rows, *merged))


def test_a_merged_header_over_other_columns_does_no_harm(sheet):
    rows = [["station", "place"], ["Ayr", "west", "coast"], ["Ely", "east", "inland"]]
    assert names(sheet(rows, "B1:C1")) == CLEAN


@pytest.mark.parametrize("again", ["STATION,Code", "\ufeffstation,code"])
def test_a_repeated_header_gives_no_value(write, again):
    assert names(write("list.csv", f"station,code\nAyr,A\n{again}\nEly,E\n")) == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("station\nAyr\nStation\nEly", "line 3: this row may be a second header"),
        ("station,code\nAyr,A\ncode,station\nE,Ely", "line 3: this row may be a second header"),
        ("station,code\nAyr,A\nStation name,ID\nEly,E", "line 3: this row may be a second header"),
        ("Station\nname,code\nAyr,A", "line 2: this row may be a second header"),
        ("station,calls\nGare,Calls a day\nAyr,2\nEly,5", "line 2: this row is unlike those below it"),
    ],
)
def test_a_row_that_may_be_another_header_is_refused(write, content, cause):
    with pytest.raises(InputError, match=cause):
        names(write("list.csv", content))


def test_a_value_may_be_called_as_a_column_is(write):
    assert names(write("list.csv", "station,code\nAyr,A\nStation,S\n")) == ["Ayr", "Station"]
    assert names(write("list.txt", "Premium\nvalue\n")) == ["Premium", "value"]
