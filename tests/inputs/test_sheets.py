"""A workbook is read as it is shown, or refused with the cause."""

import re
import zipfile

import openpyxl
import pytest

from sayagain.errors import InputError
from sayagain.inputs.number_formats import formatted
from sayagain.task.load import task_from


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in [["town", "code", "calls", "note"], ["Boston", 2108, 1234.5], ["Salem", 1970, 0.125]]:
        book.active.append(row)
    return book


@pytest.fixture
def values(book, tmp_path):
    def read(edit=None, **keys):
        book.save(tmp_path / "saved.xlsx")
        with (
            zipfile.ZipFile(tmp_path / "saved.xlsx") as old,
            zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new,
        ):
            for name in old.namelist():
                text = old.read(name).decode()
                new.writestr(name, edit(text) if edit and "sheet1" in name else text)
        source = {"file": "a.xlsx", "id_column": "code", **keys}
        return task_from({"slots": {"town": {"values": source}}}, tmp_path).slots["town"].values

    return read


def ids(values):
    return {value.value: value.id for value in values}


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (2108, "00000", "02108"),
        (123456, "00000", "123456"),
        (21081234, r"00000\-0000", "02108-1234"),
        (2108, r"[<=99999]00000;00000\-0000", "02108"),
        (6175550142, r"[<=9999999]###\-####;\(###\)\ ###\-####", "(617) 555-0142"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (7, '"P-"000', "P-007"),
        (1.1, "0.00", "1.10"),
        (2.5, "0", "2.5"),
        (0.125, "0.0", "0.125"),
        (2.25, '0 "GB"', "2.25 GB"),
        (0.125, "0%", "12.5%"),
        (12345678.5, "#,##0", "12345678.5"),
        (100.1 - 100, "0.00", "0.10"),
        (0.1 + 0.2 - 0.3, "0.0", "0.0"),
        (-5.5, r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)', "$(5.50)"),
        (-5, '"$"0;"$"-0', "$-5"),
        (-5, "0;0-", "5-"),
        (-5, r"[<0]\(0\);0", "(5)"),
        (-5, '0" (net)";[Red]0" (net)"', "-5 (net)"),
        (2, "0.##", "2"),
        (0, "#,###", "0"),
        (0.125, "0.0%", "12.5%"),
        (16, '0 "GB"', "16 GB"),
        (1234.5, r"#,##0.00\ [$€-407]", "1234.50 €"),
        (-5, "0.0", "-5.0"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (-5, r"0_);\(0\)", "(5)"),
        (1234, "0.00E+00", None),
        (1234, '#,##0,"k"', None),
        (0.5, "# ?/?", None),
        (1234, "General", None),
    ],
)
def test_a_number_format_is_applied(number, code, shown):
    assert formatted(number, code) == shown


@pytest.mark.parametrize(
    "edit",
    [
        None,
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    ],
    ids=["usual", "no addresses", "prefixed"],
)
def test_an_id_keeps_the_zeros_that_are_shown(book, values, edit):
    book.active["B2"].number_format = book.active["B3"].number_format = "00000"
    assert ids(values(edit)) == {"Boston": "02108", "Salem": "01970"}


def test_formats_follow_a_table_that_does_not_start_in_the_corner(book, values):
    book.active["B2"].number_format = "00000"
    book.active.move_range("A1:D3", rows=2, cols=3)
    assert ids(values()) == {"Boston": "02108", "Salem": "1970"}


def test_weights_and_totals_go_by_the_numbers_and_not_their_format(book, values):
    book.active.append(["Total", None, 1234.625])
    for row in (2, 3, 4):
        book.active.cell(row, 3).number_format = '"$"#,##0'
    assert [value.weight for value in values(weight_column="calls")] == [1234.5, 0.125]
    assert list(ids(values())) == ["Boston", "Salem"]


@pytest.mark.parametrize(
    ("address", "cell", "message"),
    [
        ("B3", 4111111111111111, "row 3: in the column 'code', a long number may have lost"),
        ("B3", "=B2+1", "row 3: in the column 'code', a formula has no stored result"),
        ("A5", "=A2", "row 5: in the column 'town', a formula has no stored result"),
        ("B2", "#N/A", "row 2: in the column 'code', the cell holds the error #N/A"),
        ("A2", "#REF!", "row 2: in the column 'town', the cell holds the error #REF!"),
    ],
)
def test_a_lost_value_is_refused(book, values, address, cell, message):
    book.active[address] = cell
    with pytest.raises(InputError, match=message) as error:
        values()
    assert "4111" not in error.value.cause


def test_fifteen_digits_and_long_text_are_whole(book, values):
    book.active["B2"], book.active["B3"] = 378282246310005, "4111111111111111"
    assert ids(values()) == {"Boston": "378282246310005", "Salem": "4111111111111111"}


def test_a_formula_gives_its_stored_result_unless_that_is_a_stand_in(book, values):
    book.active["B3"] = "=B2+1"
    assert ids(values(lambda xml: re.sub("<v ?/>|<v></v>", "<v>2109</v>", xml)))["Salem"] == "2109"
    with pytest.raises(InputError, match="no stored result"):
        values(lambda xml: re.sub("<v ?/>|<v></v>", "<v>0</v>", xml))


def test_lost_values_that_are_not_used_do_no_harm(book, values):
    sheet = book.active
    sheet["C2"], sheet["C3"], sheet["D2"], sheet["F2"], sheet["B4"] = "=1+1", 1e16, "#N/A", "=1+1", "#N/A"
    sheet.append(["Total", None, "=SUM(C2:C3)"])
    assert ids(values(synonyms_column="note")) == {"Boston": "2108", "Salem": "1970"}


@pytest.mark.parametrize("cell", ["#N/A", "#¡VALOR!", "4.11111E+15", '"4,11111E+15"'])
def test_a_lost_value_is_refused_in_csv_too(write, cell):
    path = write("a.csv", f"town,code\nBoston,#1\nSalem,{cell}\n")
    with pytest.raises(InputError, match="line 3: in the column 'code'"):
        task_from({"slots": {"town": {"values": {"file": str(path), "id_column": "code"}}}})


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(book, values, state):
    old = book.create_sheet("Old")
    old.append(["town", "code"])
    old.append(["Lowell", 1])
    old.sheet_state = state
    assert list(ids(values())) == ["Boston", "Salem"]
    assert list(ids(values(sheet="old"))) == ["Lowell"]
    book.active["A1"] = "city"
    with pytest.raises(InputError, match=r"sheet 'Old': .* hidden"):
        values()


def test_a_hidden_row_is_refused_unless_it_is_empty(book, values):
    book.active.row_dimensions[9].hidden = True
    assert len(values()) == 2
    book.active.row_dimensions[3].hidden = True
    with pytest.raises(InputError, match="row 3: this row is hidden"):
        values()


def test_a_hidden_row_that_where_leaves_out_does_no_harm(book, values):
    book.active.row_dimensions[2].hidden = True
    assert ids(values(where={"code": 1970})) == {"Salem": "1970"}
    with pytest.raises(InputError, match="row 2: this row is hidden"):
        values(where={"code": 2108})


def test_a_last_row_with_the_formula_of_every_row_may_be_no_total(book, values):
    book.active.append(["Total", 1, 7])
    for row in (2, 3, 4):
        book.active.cell(row, 4, f"=C{row}*2")
    with pytest.raises(InputError, match="row 4: this row may be a total or a record"):
        values()


def test_a_formatted_empty_cell_far_away_is_nothing(book, values):
    book.active["XFD1048576"].number_format = "0.00"
    assert len(values()) == 2
    assert len(values(lambda xml: re.sub(r'(<c r="XFD[^/]*)/>', r"\1></c>", xml))) == 2


def test_a_damaged_sheet_is_refused(book, values):
    book.active["B2"].number_format = "00000"
    with pytest.raises(InputError, match="damaged"):
        values(lambda xml: xml[:-200])
