"""No message about a table repeats a row of callers' data, or a sensitive value."""

import csv
import json
import sqlite3
from contextlib import closing

import pytest

import sayagain
from sayagain.task.load import task_from

CARD, NAME = "4111111111111111", "Zebedee"
PEOPLE = {
    "slots": {"name": {"type": "name"}, "born": {"type": "date"}},
    "identify": {"match": ["name", "born"]},
}
PAYING = {"slots": {"card": {"type": "digits", "length": 16, "check": "luhn"}, "day": {"type": "date"}}}
READERS = {
    "directory": lambda path: sayagain.policy_for(PEOPLE).directory(path),
    "database": lambda path: task_from({"slots": ["name", "town"], "database": {"file": str(path)}}),
    "values": lambda path: task_from({"slots": {"a": {"values": {"file": str(path), "column": "town"}}}}),
    "no column": lambda path: task_from({"slots": {"a": {"values": {"file": str(path)}}}}),
    "utterances": lambda path: sayagain.fit(task_from(PAYING), path),
}


def message_of(read, *arguments):
    with pytest.raises(sayagain.InputError) as error:
        read(*arguments)
    assert CARD[:8] not in str(error.value) and NAME not in str(error.value)
    return str(error.value)


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"P1,{NAME},{CARD}\nP2,Ann,1\n"),
        ("a.csv", f"who,number\n{NAME},{CARD},extra\n"),
        ("a.csv", f"{NAME} {CARD}\n"),
        ("a.json", json.dumps([{NAME: "Ann", CARD: "1"}])),
        ("a.json", f'{{"{CARD}": [], "{CARD}": []}}'),
    ],
)
def test_a_row_that_was_taken_for_the_header_is_not_listed(write, reader, name, content):
    assert name in message_of(READERS[reader], write(name, content))


def test_nor_are_the_keys_that_such_a_row_gave_to_dicts():
    rows = csv.DictReader([f"P1,{NAME},{CARD}", "P2,Ann,1"])
    assert "row 1: there is no column 'id'" in message_of(READERS["directory"], rows)


def test_nor_is_text_that_sqlite_cannot_decode(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection, connection:
        connection.execute("CREATE TABLE t (name, town)")
        connection.execute("INSERT INTO t VALUES (CAST(? AS TEXT), 'Ayr')", [f"{NAME}é".encode("cp1252")])
    assert "record 1" in message_of(READERS["database"], tmp_path / "a.db")


def test_a_warning_about_people_gives_the_line_and_the_column(write):
    path = write("a.csv", f"id,name,born\n\n1,Ann,1980-01-31\n2,{NAME},{CARD}\n3,Bo,1990-01-31\n")
    with pytest.warns(UserWarning, match="line 4: .* column 'born'") as caught:
        READERS["directory"](path)
    assert CARD not in str(caught[0].message)


@pytest.mark.parametrize(
    "rows", [f"{NAME},{CARD},1\n{NAME},{CARD}2,1", f"Ann,1,1\n{NAME * 40},2,1", f"Ann,1,1\nBo,2,{NAME}"]
)
def test_a_sensitive_list_is_not_quoted(write, rows):
    source = {
        "file": str(write("a.csv", f"a,id,calls\n{rows}\n")),
        "id_column": "id",
        "weight_column": "calls",
    }
    assert "line 3" in message_of(task_from, {"slots": {"a": {"sensitive": True, "values": source}}})


def test_nor_is_a_sensitive_column_of_a_database(write):
    database = {"file": str(write("a.csv", f"a\nAnn\n{NAME}\n"))}
    task = {"slots": {"a": {"sensitive": True, "values": ["Ann"]}}, "database": database}
    assert "line 3: in the column 'a'" in message_of(task_from, task)


@pytest.mark.parametrize(
    ("row", "place"),
    [
        (f"{CARD}9,,card,", "line 2, column 'said'"),
        (f"{NAME},,day,", "line 2, column 'said'"),
        (f"1,1,{NAME},", "line 2, column 'slot'"),
        (f"1,1,card,{NAME}", "line 2: in the column 'confidence'"),
        ("03/04/1980,,day,", "line 2: in the column 'said'"),
    ],
)
def test_an_utterance_is_given_by_its_place(write, row, place):
    message = message_of(READERS["utterances"], write("a.csv", f"said,heard,slot,confidence\n{row}\n"))
    assert place in message and "03/04" not in message


def test_people_and_utterances_are_in_the_code_page_of_the_language(write):
    polish = {"language": "pl", "word_lists": "en"}
    people = write("people.csv", "id,name,born\nŁ1,Łucja Żak,1980-01-31\n".encode("cp1250"))
    directory = sayagain.policy_for(PEOPLE | polish).directory(people)
    assert directory.likeliest({"name": {"Łucja Żak": 1.0}}).id == "Ł1"
    task = task_from(polish | {"slots": {"town": {"values": ["Łódź", "Gdańsk"]}}})
    result = sayagain.fit(task, write("heard.csv", "said,heard\nŁódź,Gdańsk\n".encode("cp1250")))
    assert result.task.slots["town"].measured.heard == {"Łódź": {"Gdańsk": 1}}
