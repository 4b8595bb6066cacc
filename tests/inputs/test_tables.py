import csv
import io
import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing, contextmanager
from datetime import date, time
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayagain.errors import InputError
from sayagain.inputs import limits
from sayagain.inputs.tables import read_table
from sayagain.inputs.text import read_text

ROWS = [["Orléans", "007"], ["Paris, Nord", "no"], ["King’s Lynn", "1.10"]]
CLEAN = 'station,code\nOrléans,007\n"Paris, Nord",no\nKing’s Lynn,1.10\n'
SEMICOLONS = "station;code\nOrléans;007\nParis, Nord;no\nKing’s Lynn;1.10\n"


def cells(path, *columns, **options):
    return [row for _, row in read_table(path, columns, **options).select(*columns)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "separator line": "sep=;\n" + SEMICOLONS,
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": CLEAN.replace("\n", "\n\n,\n"),
    "stray spaces": CLEAN.replace("\n", " \n ").replace(",0", " , 0"),
    "title": "Stations, as of May\n\n" + SEMICOLONS,
    "title that names a column": "Station\n" + CLEAN,
    "header case": CLEAN.replace("station,code", "STATION , Code"),
    "repeated header": CLEAN.replace("007\n", "007\nstation,code\n"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_a_table_was_saved_it_reads_the_same(write, content):
    assert cells(write("list.csv", content), "station", "code") == ROWS


@pytest.mark.parametrize(
    "text",
    ["é", "Sète\nÉvry\n", "Œuf\n£5\n", "Zoë\nÅsa\nMüller\n", "½\n©\n", "Tromsø", "# coding: cp1252\né"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_short_texts_are_decoded(write, text, encoding):
    assert read_text(write("list.txt", text.encode(encoding)), 100) == text


@pytest.mark.parametrize("text", ["/ˈɹɛdɪŋ/", "東京\n大阪", "Łódź", "🚆", "Αθήνα", "a\x1b[31mé", "→ ≥ ±"])
def test_utf_8_is_never_taken_for_windows_1252(write, text):
    assert read_text(write("list.txt", text), 100) == text


@given(
    st.lists(st.lists(st.text('ab ,;|"\n', max_size=6), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t|"),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["said", "heard"], *rows])
    path = tmp_path_factory.mktemp("table") / "log.csv"
    path.write_bytes(text.getvalue().encode())
    stripped = [[cell.strip() for cell in row] for row in rows]
    assert cells(path, "said", "heard") == [row for row in stripped if any(row)]


def test_rows_know_their_lines_and_absent_columns_are_empty(write):
    table = read_table(write("log.csv", 'Log\n\nSaid,heard\n"a\nb",c\n\nd\n'), ["said"], ["heard", "speaker"])
    assert table.has("heard") and not table.has("speaker")
    assert list(table.select("heard", "speaker")) == [(4, ["c", ""]), (7, ["", ""])]


@pytest.mark.parametrize(("end", "cut_off"), [("Ely", 3), ('Ely,"El', 3), ("", None)])
def test_a_growing_file_may_end_inside_a_line(write, end, cut_off):
    table = read_table(write("log.csv", "said,heard\nAyr,Ayr\n" + end), ["said"], growing=True)
    assert list(table.rows()) == [(2, ["Ayr", "Ayr"])]
    assert table.cut_off == cut_off


def test_one_column_keeps_its_commas(write):
    assert cells(write("list.csv", "city\nWashington, DC\n"), "city") == [["Washington, DC"]]


@pytest.mark.parametrize(("last", "kept"), [("Total,5", False), ("Total,4", True), ("Esso,5", True)])
def test_only_a_real_total_is_left_out(write, last, kept):
    assert len(cells(write("list.csv", f"brand,count\nShell,2\nBP,3\n{last}\n"), "brand")) == 2 + kept


@pytest.mark.parametrize(
    "rows",
    [
        "Shell,1,\nBP,2,\nTotal,3,",
        "Shell,1,\nBP,0,\nTotal,1,",
        "Shell,2,UK\nBP,3,UK\nTotal,5,France",
        "Shell,2,40\nBP,3,55\nTotal,5,70",
    ],
)
def test_a_total_that_may_be_a_record_is_refused(write, rows):
    with pytest.raises(InputError, match="line 4: this row may be a total or a record"):
        cells(write("list.csv", f"brand,count,other\n{rows}\n"), "brand")


def test_a_total_with_a_gap_where_every_record_has_a_cell_is_left_out(write):
    path = write("list.csv", "brand,count,id\nShell,1,S\nBP,2,B\nTotal,3,\n")
    assert cells(path, "brand") == [["Shell"], ["BP"]]


def test_text_that_is_written_as_a_formula_is_read_as_shown(write):
    path = write("a.csv", '="zip"\n="02108"\n"=""02109"""\n="a"&"b"\n')
    assert cells(path, "zip") == [["02108"], ["02109"], ['="a"&"b"']]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "Title\nstaton,code\nAyr,1\n",
            "line 2: there is no column 'station'; did you mean 'staton'",
        ),
        ("a.csv", "station,code\nParis, Nord,1\n", "line 2: 3 cells under a header of 2"),
        ("a.csv", 'station,code\nAyr,1\n"Ely,2\nYork,3\n', "line 3: a quotation mark opens"),
        ("a.csv", 'station,code\n"Ely,2\n"York",3\n', "line 2: a quotation mark opens"),
        ("a.csv", "station,station\nAyr,Ely\n", "line 1: more than one column"),
        ("a.csv", "", "empty"),
        ("a.csv", bytes(range(256)), "not text"),
        ("a.json", '[{"station": "Ayr"},\n]', "not valid JSON"),
        ("a.json", '[{"station": "Ayr", "station": "Ely"}]', "twice"),
        pytest.param("a.json", "[" * 100_000, "nested too deeply", id="deep"),
        ("a.xlsx", "station\nAyr\n", "damaged"),
        ("a.xls", "station\nAyr\n", "save it as .xlsx"),
        ("a.db", "station\nAyr\n" * 20, "not a database"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        cells(write(name, content), "station")


def test_a_sheet_is_found_by_its_columns_and_cells_read_as_shown(tmp_path):
    rows = [
        [],
        [None, "Title"],
        [None, "Value"],
        *([None, cell] for cell in (7, 1.5, "007", date(2020, 1, 31), time(9, 5))),
    ]
    path = workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Empty=[], List=rows)
    assert list(read_table(path, ["value"]).select("value")) == [
        (line, [text]) for line, text in enumerate(["7", "1.5", "007", "2020-01-31", "09:05"], 4)
    ]


def test_two_sheets_that_fit_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", North=[["station"], ["Ayr"]], South=[["station"], ["Poole"]])
    assert cells(path, "station", part="south") == [["Poole"]]
    with pytest.raises(InputError, match="choose one with `sheet`"):
        cells(path, "station")


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_BYTES", limits.MEGABYTE)
    path = workbook(tmp_path / "a.xlsx", List=[["station"], ["Ayr"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2 * limits.MEGABYTE)
    with pytest.raises(InputError, match="unpacked"):
        cells(path, "station")


def test_a_sheet_with_a_far_off_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ40000"] = "station", "stray"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="spans more than"):
        cells(tmp_path / "a.xlsx", "station")


@pytest.mark.parametrize("around", ["{}", '{{"version": 1, "stations": {}}}'])
def test_json_numbers_stay_as_typed(write, around):
    path = write("a.json", around.format('[{"a": 1.10, "b": null}, {"a": true, "b": ["x", "y"]}]'))
    assert cells(path, "a", "b") == [["1.10", ""], ["true", "x; y"]]


def test_json_rows_may_be_lists(write):
    assert cells(write("a.json", json.dumps([["station", "code"], *ROWS])), "station", "code") == ROWS


def test_sqlite_names_are_never_code_and_the_file_is_untouched(tmp_path):
    path = database(
        tmp_path / "a ?#.db",
        '''CREATE TABLE "x""; DROP TABLE y; --" ("price, ""net""" REAL, "select");
        INSERT INTO "x""; DROP TABLE y; --" VALUES (2.0, NULL);
        CREATE VIEW broken AS SELECT * FROM missing;''',
    )
    before = path.read_bytes()
    assert cells(path, 'price, "net"', "select", part='x"; DROP TABLE y; --') == [["2", ""]]
    with pytest.raises(InputError, match="there is no table"):
        cells(path, "select", part="sqlite_master; --")
    assert path.read_bytes() == before


def test_an_endless_view_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SQLITE_STEPS", 10_000)
    view = """CREATE VIEW v AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)
        SELECT max(n) n FROM c"""
    with pytest.raises(InputError, match="steps"):
        cells(database(tmp_path / "a.db", view), "n")


def test_a_cell_merged_downwards_fills_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "name", "area"], [None, "A", "north"], [None, "B"], [None, "C"]]:
        book.active.append(row)
    book.active.merge_cells("C3:C4")
    book.save(tmp_path / "a.xlsx")
    assert cells(tmp_path / "a.xlsx", "name", "area") == [["A", "north"], ["B", "north"], ["C", ""]]


@pytest.mark.parametrize(
    ("language", "encoding", "text"),
    [
        ("ru", "cp1251", "Москва\nКазань"),
        ("pl", "cp1250", "Łódź\nGdańsk"),
        ("el", "cp1253", "Αθήνα"),
        ("TR", "cp1254", "İzmir\nMuğla"),
        ("lt", "cp1257", "Šiauliai\nKlaipėda"),
        ("ja", "cp932", "東京\n大阪"),
        ("cmn-latn-pinyin", "gbk", "北京"),
        ("pt_BR", "cp1252", "São Paulo"),
    ],
)
def test_text_is_in_unicode_or_in_the_code_page_of_its_language(write, language, encoding, text):
    for own in (encoding, "utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert read_text(write("list.txt", text.encode(own)), 100, language) == text


def test_a_quotation_mark_inside_a_cell_opens_nothing(write):
    path = write("a.csv", 'item,note\n15" laptop,"two\nlines"\n"a ""b""\nc" ,5\'2"\n')
    assert cells(path, "item", "note") == [['15" laptop', "two\nlines"], ['a "b"\nc', "5'2\""]]


def test_two_quotations_left_open_do_not_close_each_other(write):
    with pytest.raises(InputError, match="line 2: a quotation mark opens"):
        cells(write("a.csv", 'item,note\n"mouse,1\n"cable,2\n'), "item")


@pytest.fixture
def read_only_copy():
    """Copy some files to a folder that cannot be written to. Root could, so it acts as another user."""
    with tempfile.TemporaryDirectory() as folder:

        @contextmanager
        def copy(*paths):
            for path in paths:
                Path(shutil.copy(path, folder)).chmod(0o444)
            Path(folder).chmod(0o555)
            user = os.geteuid()
            os.seteuid(user or 65534)
            try:
                yield Path(folder, paths[0].name)
            finally:
                os.seteuid(user)
                Path(folder).chmod(0o700)

        yield copy


IN_WAL_MODE = "PRAGMA journal_mode = WAL; CREATE TABLE t (station); INSERT INTO t VALUES ('Ayr');"


def test_a_wal_database_is_read_in_a_read_only_folder(tmp_path, read_only_copy):
    path = database(tmp_path / "a.db", IN_WAL_MODE)
    assert cells(path, "station") == [["Ayr"]]
    with read_only_copy(path) as copy:
        assert cells(copy, "station") == [["Ayr"]]


def test_changes_in_the_write_ahead_log_are_read_or_else_named(tmp_path, read_only_copy):
    path = database(tmp_path / "a.db", IN_WAL_MODE)
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("INSERT INTO t VALUES ('Ely')")
        assert cells(path, "station") == [["Ayr"], ["Ely"]]
        with read_only_copy(path, tmp_path / "a.db-wal") as copy, pytest.raises(InputError, match="db-wal"):
            cells(copy, "station")
