import csv
import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from pydantic import ValidationError

import sayagain
from sayagain.inputs import limits
from sayagain.task.load import task_from
from sayagain.task.schema import Task

PLACES = "Name,Price Range,food\nA,Cheap,thai\nB, cheap ,\nA,CHEAP,Thai\nC,dear,Greek\n"
SEARCH = "slots: [price_range, food]\ndatabase: {file: places.csv}"


def weights(task, slot):
    return {value.value: value.weight for value in task.slots[slot].values}


def test_records_hold_each_slots_own_text(write, load):
    write("places.csv", PLACES)
    task = load(SEARCH.replace("}", ", show: Name}"))
    assert task.database.records == (
        {"Name": "A", "price_range": "Cheap", "food": "thai"},
        {"Name": "B", "price_range": "Cheap", "food": ""},
        {"Name": "C", "price_range": "dear", "food": "Greek"},
    )
    assert weights(task, "price_range") == {"Cheap": 2, "dear": 1}
    assert weights(task, "food") == {"thai": 1, "Greek": 1}


def test_listed_values_are_matched_by_name_or_synonym(write, load, refusal):
    write("places.csv", PLACES)
    text = "slots: {price range: {values: [cheap, %s]}}\ndatabase: {file: places.csv}"
    task = load(text % "{value: expensive, synonyms: dear}")
    assert [record["price range"] for record in task.database.records][-2:] == ["cheap", "expensive"]
    error = refusal(text % "expensive")
    assert error.line == 5 and "'dear' is not among the values" in error.cause


def test_tables_are_pooled_and_can_be_a_slot(tmp_path, load):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.executescript(
            """CREATE TABLE notebook (ram, battery); INSERT INTO notebook VALUES (8, 'long'), (16, NULL);
            CREATE TABLE desktop (RAM); INSERT INTO desktop VALUES (16);"""
        )
    task = load(
        "slots: [kind, ram]\n"
        "database: {file: shop.db, table: [notebook, desktop], table_column: kind, results: 2}"
    )
    assert weights(task, "kind") == {"notebook": 2, "desktop": 1}
    assert weights(task, "ram") == {"8": 1, "16": 2}
    assert task.database.results == 2


def test_inline_records_are_treated_like_a_file():
    task = task_from({"slots": ["ram"], "database": {"records": [{"RAM": 8}, {"RAM": "8"}, {"id": None}]}})
    assert task.database.records == ({"ram": "8"}, {"ram": ""})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("price range,fod\ncheap,thai\n", "no column 'food'; did you mean 'fod'?"),
        ("price range,food\ncheap,\n", "slots.food: this column is empty"),
        ("price range,food\n", "no records"),
    ],
)
def test_a_database_that_cannot_serve_is_refused(write, refusal, content, cause):
    write("places.csv", content)
    assert cause in refusal(SEARCH).cause


def test_records_past_the_limit_are_refused(write, refusal, monkeypatch):
    monkeypatch.setattr(limits, "RECORDS", 3)
    write("places.csv", PLACES)
    assert refusal(SEARCH).line == 5


def test_an_embedded_task_is_checked_against_its_records(write, load):
    write("places.csv", PLACES)
    task = load(SEARCH)
    data = task.model_dump(mode="json", exclude_defaults=True)
    assert Task.model_validate(data) == task
    data["database"]["records"][0]["food"] = "THAI"
    with pytest.raises(ValidationError, match="exactly one of that slot's values"):
        Task.model_validate(data)


def test_real_databases_give_their_own_counts(shared):
    trains = shared / "data/multiwoz/train_db.json"
    task = task_from({"slots": ["departure", "day"], "database": {"file": str(trains)}})
    assert weights(task, "departure") == Counter(
        train["departure"] for train in json.loads(trains.read_text())
    )

    laptops = shared / "data/pydial/Laptops11-dbase.db"
    task = task_from({"slots": ["family"], "database": {"file": str(laptops)}})
    with closing(sqlite3.connect(f"{laptops.as_uri()}?mode=ro", uri=True)) as connection:
        assert weights(task, "family") == dict(
            connection.execute("SELECT family, count(*) FROM Laptops11 GROUP BY 1")
        )


CARDS = (
    "Name,food,card\nA,thai,4111111111111111\nB,thai,5555555555554444\nA,thai,4111111111111111\nC,greek,\n"
)


def matches_for_thai(policy):
    return policy.start(known={"food": "thai"}).records


@pytest.mark.parametrize("is_inline", [False, True])
@pytest.mark.parametrize(
    ("show", "records"),
    [
        ([], [{"food": "thai"}] * 2),
        (["name"], [{"name": "A", "food": "thai"}, {"name": "B", "food": "thai"}]),
    ],
)
def test_other_columns_are_kept_only_if_shown(write, tmp_path, is_inline, show, records):
    source = {"file": str(write("places.csv", CARDS))}
    source = {"records": list(csv.DictReader(CARDS.splitlines()))} if is_inline else source
    task = task_from({"slots": ["food"], "database": source | {"show": show}})
    assert weights(task, "food") == {"thai": 2, "greek": 1}
    sayagain.policy_for(task).save(tmp_path / "policy.json")
    sayagain.fit(task, write("heard.csv", "said,heard\nthai,thai\ngreek,thai\n")).save(
        tmp_path / "fitted.yaml"
    )
    for name in ("policy.json", "fitted.yaml"):
        assert "card" not in (text := (tmp_path / name).read_text()) and "41111111" not in text
        assert matches_for_thai(sayagain.load_policy(tmp_path / name)) == records


def test_a_shown_column_must_be_in_some_table(write, load, refusal):
    write("a.json", json.dumps({"x": [{"ram": 8, "battery": "long"}], "y": [{"ram": 16}]}))
    text = "slots: [ram]\ndatabase: {file: a.json, table: [x, y], table_column: kind, show: [ram, %s]}"
    assert load(text % "battery").database.records == (
        {"kind": "x", "ram": "8", "battery": "long"},
        {"kind": "y", "ram": "16"},
    )
    assert "show: there is no column 'batery'; did you mean 'battery'?" in refusal(text % "batery").cause


def test_a_task_that_was_fitted_before_show_keeps_its_columns(load):
    text = "slots: [food]\nfitted: {version: '1', logs: [], settings: {}}\ndatabase:\n  records: [%s]\n"
    text %= "{name: A, food: thai}"
    assert load(text).database.records == ({"name": "A", "food": "thai"},)
    assert load(text + "  show: []").database.records == ({"food": "thai"},)


LAPTOPS = "model,memory,price\n%s\nAir,8,999\nPro,16,1999.50\n"
LAPTOP_SEARCH = "slots: [memory, price]\ndatabase: {file: a.csv}"


@pytest.mark.parametrize("row", [",GB,EUR", "-,(GB),[per item]", "Units,GB,$", "(name),GB,", ",,in €/month"])
def test_a_row_of_units_is_no_record(write, load, row):
    write("a.csv", LAPTOPS % row)
    assert [record["memory"] for record in load(LAPTOP_SEARCH).database.records] == ["8", "16"]


@pytest.mark.parametrize(
    "row",
    [
        ",gigs,quid",
        "its name,GB,EUR",
        "-,(gigs),[per item]",
        ",GB,2024",
        ",M,L",
        ",ML,",
        "(Untitled),,",
        "Manufacturer,RAM in GB,Price in EUR",
        "Maker,RAM,Cost",
        "Maker,,List price",
        "Maker,RAM (GB),",
    ],
)
def test_a_row_that_may_be_units_is_refused(write, refusal, row):
    write("a.csv", LAPTOPS % row)
    error = refusal(LAPTOP_SEARCH)
    assert error.line == 2 and "units" in error.cause


@pytest.mark.parametrize(
    "row", ["Mini,unknown,on request", "Mini,M,", ",none,499", "(Le) Mini (2),,", "Mini,(none),(tbc)"]
)
def test_a_first_record_may_have_words_among_numbers(write, load, row):
    write("a.csv", LAPTOPS % row)
    assert len(load(LAPTOP_SEARCH).database.records) == 3


@pytest.mark.parametrize(
    ("rows", "memory"),
    [
        (",GB,inch\nDell,8 GB,15 in\nHP,16 GB,13 in", ["8 GB", "16 GB"]),
        (",GB,\nDell,8,\nHP,,\nAcer,n/a,\nAsus,n/a,", ["8", "", "n/a", "n/a"]),
        (",GB,\nDell,8,\nbrand,memory,screen\n,GB,\nHP,16,\nAcer,4,", ["8", "16", "4"]),
        ("HP,,\n3M,8,\nDell,16,\nAcer,4,", ["", "8", "16", "4"]),
    ],
)
def test_units_are_told_from_a_record_by_the_cells_below(write, load, rows, memory):
    write("a.csv", f"brand,memory,screen\n{rows}\n")
    records = load("slots: [brand, memory]\ndatabase: {file: a.csv}").database.records
    assert [record["memory"] for record in records] == memory


@pytest.mark.parametrize("rows", ["M,L\n32,30\n34,32", "S,\n8,red\n10,blue", ",GB\nA,8\nB,fixed\nC,fixed"])
def test_a_first_row_that_may_be_sizes_is_refused(write, refusal, rows):
    write("a.csv", f"size,other\n{rows}\n")
    error = refusal("slots: [size, other]\ndatabase: {file: a.csv}")
    assert error.line == 2 and "units" in error.cause
