"""Finding the caller in a directory."""

import base64
import json
import re
import zlib
from datetime import date

import pytest
from fastapi.testclient import TestClient

import sayagain
from sayagain.integrations.http import create_app
from sayagain.report.training import training_page

from .callers import TODAY, agreeing, built_in, resumed

SLOTS = {
    "name": {"type": "name"},
    "born": {"type": "date", "range": ["today-110y", "today"], "label": "date of birth"},
    "zip": {"type": "postcode"},
    "visit": {"values": ["checkup", "vaccine"]},
}
COLUMNS = ("id", "name", "born", "zip")
ROWS = [
    ("P1", "Maria Garcia", "1980-03-16", "02108"),
    ("P2", "Mario Lopez", "1975-06-05", "02139"),
    ("P3", "Lucy Lopez", "1975-06-05", "02139"),
    ("P4", "John Smith", "1990-01-22", "10001"),
    ("P5", "John Smith", "1962-11-30", "10001"),
    ("P6", "Peter Hall", "2001-07-13", "94110"),
]
PEOPLE = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
MARIA = {"name": "Maria Garcia", "born": "March 16th 1980", "zip": "02108"}


def policy_with(slots=SLOTS, **identify):
    identify = {"match": ["name", "born", "zip"]} | identify
    return built_in(
        "ready-made", slots=slots, identify=identify, actions=["ask", "confirm", "choose", "spell"]
    )


def phone(answers, policy=None, people=PEOPLE, **start):
    """Give these answers and agree to every check. Return the call, and all that it showed on the way."""
    policy = policy or policy_with()
    directory, shown = policy.directory(people), []
    call = policy.start(directory=directory, today=TODAY, **start)
    while call.outcome is None:
        shown.append((call.prompt, call.reason, call.beliefs, call.values))
        slot = next(iter(call.prompt.asks), None)
        words = ({"visit": "checkup"} | answers).get(slot, "hm") if slot else "yes"
        call.hear(" ".join(words.upper()) if call.prompt.act == "spell" and slot == "name" else words)
        call = resumed(call, directory=directory)
    return call, [*shown, (call.prompt, call.reason, call.beliefs, call.values)]


def test_two_details_are_enough_and_the_third_is_not_asked_for_or_revealed():
    call, shown = phone(MARIA)
    assert (call.identity, call.outcome) == ("P1", "completed")
    assert call.values == {"name": "Maria Garcia", "born": "1980-03-16", "zip": None, "visit": "checkup"}
    assert [prompt.asks for prompt, *_ in shown[:3]] == [("name",), ("born",), ("visit",)]


@pytest.mark.parametrize(
    ("name", "born", "zip_code", "identity"),
    [
        ("Maria Garcia", "hm", "02108", "P1"),
        ("Maria Garcia", "March 6th 1980", "02108", "P1"),
        ("Maria Garcia", "October 21st 1952", "02108", None),  # her mother
        ("um", "July 13 2001", "94110", "P6"),
        ("Lucy Lopez", "June 5 1975", "02139", "P3"),
        ("um", "June 5 1975", "02139", None),  # either twin
        ("Anna Lopez", "June 5 1975", "02139", None),  # a triplet who is not on file
        ("Mary Hall", "July 3 1971", "94110", None),
        ("John Smith", "November 30 1962", "10001", "P5"),
        ("John Smith", "hm", "10001", None),  # father or son
        ("Maria Garcia", "March 15th 1980", "02109", None),
        ("Maria Garcia", "March 16th 1981", "02180", None),
        ("Peter Ball", "July 13 2001", "33101", None),
        ("Maria Garcia", "March 1980", "021", None),
        ("Maria Garcia", "yes", "yes", None),
    ],
)
def test_who_is_found(name, born, zip_code, identity):
    call, _ = phone({"name": name, "born": born, "zip": zip_code})
    assert (call.identity, call.outcome) == (identity, "completed" if identity else "transferred")


@pytest.mark.parametrize("unknown", ["transfer", "continue"])
def test_nothing_shows_whether_a_name_is_on_file(unknown):
    impostor, policy = (
        {"name": "Maria Garcia", "born": "May 1st 1950", "zip": "33101"},
        policy_with(unknown=unknown),
    )
    without_her = [PEOPLE[0] | {"name": "Tina Brown"}, *PEOPLE[1:]]
    (call, on_file), (_, not_on_file) = (phone(impostor, policy, people) for people in (PEOPLE, without_her))
    assert call.identity is None and on_file == not_on_file


def test_guesses_are_limited_even_if_the_caller_starts_over():
    policy = policy_with(unknown="continue")
    call = policy.start(directory=policy.directory(PEOPLE), today=TODAY)
    for day in range(12, 17):  # the last is right
        call.hear_values(request="restart")
        call.hear_values({"name": [("Maria Garcia", None)], "born": [(f"1980-03-{day}", None)]})
    assert call.identity is None


def test_a_value_from_the_host_tells_people_apart_but_bears_nothing_out():
    assert phone({"name": "Maria Garcia"}, known={"zip": "02108"})[0].identity is None
    assert phone(MARIA, known={"zip": "02108"})[0].identity == "P1"


def test_at_least_may_ask_for_every_detail():
    policy = policy_with(at_least=3)
    assert [phone(MARIA | {"zip": each}, policy)[0].identity for each in ("02108", "33101")] == ["P1", None]


def test_a_new_caller_goes_on_and_is_still_found_after_a_correction():
    policy = policy_with(unknown="continue")
    call, _ = phone({"name": "Tom Baker", "born": "May 2nd 1971", "zip": "02139"}, policy)
    assert (call.identity, call.outcome, call.values["zip"]) == (None, "completed", "02139")
    call = policy.start(directory=policy.directory(PEOPLE), today=TODAY)
    for words in ("Peter Hall", "July 30 2001", "10001", "no, I was born on July 13 2001"):
        call.hear(words)
    assert call.identity == "P6"


def test_a_detail_that_must_be_confirmed_is_still_collected():
    call, shown = phone(MARIA, policy_with(SLOTS | {"zip": {"type": "postcode", "must_confirm": True}}))
    assert call.identity == "P1" and {"zip": "02108"} in [prompt.confirms for prompt, *_ in shown]


def test_a_namesake_is_not_identified_without_the_detail_that_must_be_confirmed():
    policy = policy_with(SLOTS | {"born": SLOTS["born"] | {"must_confirm": True}})
    call = policy.start(directory=policy.directory(PEOPLE), today=TODAY)
    call.hear_values({"name": [("Peter Hall", None)], "zip": [("94110", None)]})
    assert call.identity is None
    assert agreeing(call, name="Peter Hall", born="October 21st 1968", zip="94110").outcome == "transferred"


def test_a_first_and_a_last_name_are_not_two_details():
    slots = {
        "first": {"type": "name", "part": "first"},
        "last": {"type": "name", "part": "last"},
        "zip": SLOTS["zip"],
    }
    policy, people = (
        policy_with(slots, match=list(slots)),
        [{"id": "P", "first": "Tom", "last": "Baker", "zip": "02114"}],
    )
    found = [
        phone({"first": "Tom", "last": "Baker", "zip": each}, policy, people)[0].identity
        for each in ("02114", "hm")
    ]
    assert found == ["P", None]


@pytest.mark.parametrize("by_host", [False, True])
def test_an_identity_does_not_outlast_an_objection_to_what_it_rested_on(by_host):
    policy = policy_with()
    directory = policy.directory(PEOPLE)
    call = policy.start(directory=directory, today=TODAY)
    for words in ("John Smith", "January 22nd 1990"):
        call.hear(words)
    assert call.identity == "P4"
    call.reject("born") if by_host else call.hear("no, my date of birth is May 5th 1955")
    call = resumed(call, directory=directory)
    assert (call.identity, call.changes) == (None, {})
    agreeing(call, name="John Smith", born="November 30 1962", zip="10001", visit="checkup")
    assert resumed(call).identity in (("P5",) if by_host else ("P5", None))


def test_a_detail_that_everybody_shares_is_asked_for_last():
    policy = policy_with({"zip": SLOTS["zip"]} | SLOTS)
    _, shown = phone(MARIA, policy, [person | {"zip": "02108"} for person in PEOPLE])
    assert ("zip",) not in [prompt.asks for prompt, *_ in shown]


def test_the_people_can_be_replaced_in_mid_call_and_a_caller_who_was_found_stays_found():
    policy = policy_with()
    directory = policy.directory(PEOPLE[1:])
    call = policy.start(directory=directory, today=TODAY)
    call.hear(MARIA["name"])
    with pytest.raises(ValueError, match="directory"):
        policy.resume(call.save())
    with pytest.raises(sayagain.InputError, match="born"):
        directory.replace([{"id": "X", "name": "No Birthday"}])
    assert len(directory) == 5
    directory.replace(PEOPLE)
    call.hear(MARIA["born"])
    directory.replace([])
    assert resumed(call, directory=directory).identity == resumed(call).identity == "P1"


def test_a_task_that_turns_strangers_away_needs_its_directory():
    with pytest.raises(ValueError, match="directory"):
        policy_with().start()
    assert agreeing(policy_with(unknown="continue").start(), visit="vaccine", **MARIA).outcome == "completed"


@pytest.mark.parametrize(
    "text",
    [
        "id,name,born,zip\nP1,Maria Garcia,1980-03-16,02108\n",
        'Patients\n\nID;Name;Born;ZIP\nP1;"GARCIA, Mrs. María Elena";16/03/1980;2108\n;;;\n',
        "zip\tborn\tname\tid\tnotes\n02108-1234\t3/16/1980\tmaria garcia\tP1\tx\n",
        "id,name,born,zip\nP1,Maria Garcia,1980-03-16 00:00:00,02108\n",
    ],
)
def test_a_table_is_read_as_people_save_it(write, text):
    assert phone(MARIA, policy_with(at_least=3), write("people.csv", text))[0].identity == "P1"


def test_rows_may_hold_dates_numbers_and_gaps():
    people = [{"id": 1.0, "name": "Maria Garcia", "born": date(1980, 3, 16), "zip": 2108.0}]
    people += [{"id": 2.0, "name": None, "born": float("nan"), "zip": ""}]
    assert phone(MARIA, policy_with(at_least=3), people)[0].identity == "1"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("P1,Maria Garcia,03/04/1980,02108", "day or the month"),
        ("P1,Maria Garcia,16/03/80,02108", "hold no date"),
        (",Maria Garcia,1980-03-16,02108", "needs an ID"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_without_repeating_it(write, rows, cause):
    with pytest.raises(sayagain.InputError, match=cause) as error:
        policy_with().directory(write("people.csv", f"id,name,born,zip\n{rows}\n"))
    assert "Maria" not in str(error.value) and "1980" not in str(error.value)


def test_nor_is_a_first_row_repeated_that_was_taken_for_the_header(write):
    with pytest.raises(sayagain.InputError, match="no column 'id'") as error:
        policy_with().directory(write("people.csv", "\n".join(map(",".join, ROWS))))
    assert "Maria" not in str(error.value)


def test_it_works_over_http():
    policy = policy_with()
    client = TestClient(
        create_app(policy, directory=policy.directory(PEOPLE), secret="sixteen letters or more")
    )
    progress, found = client.post("/start").json(), []
    for words in (MARIA["name"], MARIA["born"]):
        progress = client.post("/hear", json={"state": progress["state"], "text": words}).json()
        found.append(progress["identity"])
    assert found == [None, "P1"] and "02108" not in json.dumps(progress)


@pytest.mark.usefixtures("turns_remembered")
@pytest.mark.long
def test_training_gives_the_rates_and_nothing_stores_a_row(write, tmp_path, monkeypatch):
    monkeypatch.setattr("sayagain.evaluation.identification.CALLS", 60)  # there are only six people
    table = write("people.csv", "\n".join(map(",".join, [COLUMNS, *ROWS])))
    identify = {"file": str(table), "match": ["name", "born", "zip"]}
    training = sayagain.train({"slots": SLOTS, "identify": identify}, dialogs=1000)
    rates, page = training.identification, training_page(training).html()
    assert rates.found.mean > 0.8 and rates.wrong_matches.mean < 0.02
    assert (
        0 < rates.strangers_let_in.mean < 0.25
    )  # one is a twin, and passes for the other if no name is heard
    assert "strangers let in" in page and "weak proof of identity" in page

    log = sayagain.CallLog(tmp_path / "calls.jsonl")
    call = training.policy.start(directory=training.policy.directory(table), log=log)
    call.hear_values({"name": [("Maria Garcia", None)], "born": [("1980-03-16", None)]})
    call.hang_up()
    state = zlib.decompress(base64.urlsafe_b64decode(call.save()["call"])).decode()
    assert call.identity == "P1"
    for text in (training.policy.file_text(), page, log.path.read_text(), state):
        assert [
            cell
            for cell in ("02108", "people.csv", *ROWS[5][1:], "Lucy Lopez")
            if re.search(rf"(?<![\w.]){cell}", text)
        ] == []


def directory_file(tmp_path, column, cell, count=1):
    people = [person | {column: cell} for person in PEOPLE[-count:]]
    rows = [COLUMNS, *(person.values() for person in [*PEOPLE[:-count], *people])]
    (path := tmp_path / "people.csv").write_text("\n".join(map(",".join, rows)))
    return path


@pytest.mark.parametrize(("column", "cell"), [("name", "#N/A"), ("born", "#REF!"), ("zip", "2.1E+11")])
def test_a_lost_cell_in_a_directory_counts_as_empty(tmp_path, column, cell):
    with pytest.warns(UserWarning, match=f"line 7: 1 cells in the column '{column}' .* count as empty"):
        call, _ = phone(MARIA, people=directory_file(tmp_path, column, cell))
    assert call.identity == "P1"


@pytest.mark.parametrize(("column", "count"), [("id", 1), ("name", 4)])
def test_a_lost_id_or_a_mostly_lost_column_is_refused(tmp_path, column, count):
    with pytest.raises(sayagain.InputError, match=f"the column '{column}'.*the error #N/A"):
        policy_with().directory(directory_file(tmp_path, column, "#N/A", count))
