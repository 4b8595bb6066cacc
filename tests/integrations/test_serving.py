"""A server keeps its calls through replaced files, restarts and faults, and keeps callers' data to itself."""

import base64
import json
import signal
import socket
import subprocess
import sys
import time
import zlib
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

import sayagain
from sayagain.integrations.http import create_app
from sayagain.runtime.call import Call
from sayagain.runtime.log import CallLog, LogReader

from .servers import environment, serving

SECRET, TOKEN = "sixteen letters or more", "a-token-of-some-length"
CARD = "4012888888881881"
HEADER = "id,name,zip,notes\n"
PEOPLE = "p1,Maria Garcia,02108,diabetes\np2,Wendell Okonkwo,60614,asthma\n"
PAYMENT = {
    "slots": {
        "name": {"type": "name"},
        "zip": {"type": "postcode"},
        "reason": {"type": "text"},
        "card": {"type": "digits", "length": 16, "check": "luhn", "must_confirm": True},
    },
    "identify": {"file": "people.csv", "match": ["name", "zip"]},
    "order": "fixed",
    "actions": ["ask", "confirm", "keypad"],
}


def visit(*doctors, **keys):
    slots = {"doctor": {"values": list(doctors), "must_confirm": True}}
    return sayagain.policy_for({"slots": slots, "actions": ["ask", "confirm"], **keys})


def talk(client, *replies, body=None, **start):
    body = body or client.post("/start", json=start).json()
    for text in replies:
        response = client.post("/hear", json={"state": body["state"], "text": text})
        assert response.status_code == 200, response.text
        body = response.json()
    return body


def look_twice(client):
    return [[arm.refresh() for _ in range(2)] for arm in client.app.state.arms.by_name.values()]


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


@pytest.fixture(autouse=True)
def no_upkeep(monkeypatch):
    """Tests in this process say when files are looked at."""
    monkeypatch.setattr("sayagain.integrations.serving.Upkeep.start", lambda self: None)


def test_whatever_policy_replaces_a_file_takes_its_calls_over(tmp_path):
    visit("Adams", "Baker").save(path := tmp_path / "policy.json")
    client = TestClient(create_app(path, secret=SECRET))
    body = talk(client, "Baker")
    visit("Abbott", "Adams", "Baker").save(path)
    assert look_twice(client) == [[None, True]]
    assert talk(client, "Abbott", "yes")["values"] == {"doctor": "Abbott"}
    for server in (client, TestClient(create_app(path, secret=SECRET))):
        assert talk(server, "yes", body=body)["values"] == {"doctor": "Baker"}
    elsewhere = TestClient(create_app(path.rename(tmp_path / "other.json"), secret=SECRET))
    assert elsewhere.post("/hear", json={"state": body["state"], "text": "yes"}).status_code == 400


@pytest.mark.parametrize("spoil", [lambda path: path.write_text("{"), Path.unlink])
def test_a_bad_policy_is_reported_and_the_old_one_kept(tmp_path, spoil):
    visit("Adams").save(path := tmp_path / "policy.json")
    client = TestClient(create_app(path, secret=SECRET))
    spoil(path)
    assert look_twice(client) == [[None, False]] and client.get("/health").json()["problems"] == ["bad_file"]
    assert talk(client, "Adams", "yes")["outcome"] == "completed"
    visit("Baker").save(path)
    assert look_twice(client) == [[None, True]] and client.get("/health").json()["problems"] == []


@pytest.mark.parametrize(("rows", "identity"), [("p9,Maria Garcia,02108,\n", "p9"), ("", "p1")])
def test_a_replaced_directory_is_met_in_mid_call_unless_it_is_bad(tmp_path, rows, identity):
    (people := tmp_path / "people.csv").write_text(HEADER + PEOPLE)
    (tmp_path / "task.yaml").write_text(json.dumps(PAYMENT))
    client = TestClient(create_app(tmp_path, secret=SECRET))
    body = talk(client, "Maria Garcia")
    people.write_text(HEADER + rows)
    look_twice(client)
    assert talk(client, "02108", body=body)["identity"] == identity


def test_calls_are_split_and_each_stays_with_its_policy(tmp_path):
    for name in "ab":
        visit("Adams", prompts={"finish": f"From {name}."}).save(tmp_path / f"{name}.json")
    log = CallLog(tmp_path / "calls.jsonl")
    client = TestClient(
        create_app(tmp_path / "a.json", against=tmp_path / "b.json", share=0.25, log=log, secret=SECRET)
    )
    begun = [talk(client, "Adams", speaker=str(number % 100)) for number in range(200)]
    arms = [body["arm"] for body in begun]
    assert arms[:100] == arms[100:] and 12 <= arms[:100].count("b") <= 38  # three deviations
    assert [talk(client, "yes", body=body)["prompt"]["text"] for body in begun] == [
        f"From {arm}." for arm in arms
    ]
    assert len({call.fingerprint for call in LogReader(log.path)}) == 2
    winner = TestClient(create_app(tmp_path / "b.json", secret=SECRET))
    assert {talk(winner, "yes", body=body)["prompt"]["text"] for body in begun[:20]} == {"From b."}


def test_a_retried_turn_is_logged_and_counted_once_and_misses_keep_their_words(tmp_path):
    client = TestClient(create_app(visit("Adams"), log=(log := CallLog(tmp_path / "log")), secret=SECRET))
    body = talk(client, "wibble wobble", "Adams")
    assert talk(client, "yes", body=body)["id"] == talk(client, "yes", body=body)["id"]
    client.post("/hear", json={"state": "x", "text": "yes"})
    (line,) = log.path.read_text().splitlines()
    counts = samples(client)
    assert "wibble wobble" in line and counts["sayagain_calls_ended_total", "a", "completed"] == 1
    assert (counts["sayagain_turns_total", "a", "understood"], counts["sayagain_refusals_total", "400"]) == (
        2,
        1,
    )


def test_an_unwritable_log_shows_in_the_health_check_and_fails_no_call(tmp_path):
    client = TestClient(create_app(visit("Adams"), log=(log := CallLog(tmp_path / "log")), secret=SECRET))
    log.path.unlink()
    log.path.mkdir()
    assert talk(client, "Adams", "yes")["values"] == {"doctor": "Adams"}
    assert client.get("/health").json()["problems"] == ["log_unwritable"]
    assert samples(client)["sayagain_log_waiting",] == 1


def test_a_token_guards_all_but_the_health_check():
    client = TestClient(create_app(visit("Adams"), secret=SECRET, token=TOKEN))
    for header in ("", TOKEN, "Bearer ", f"Bearer {TOKEN}x", f"Basic {TOKEN}", b"Bearer \xe9"):
        assert client.post("/start", headers={"authorization": header}).status_code == 401
    assert [client.get(path).status_code for path in ("/metrics", "/health")] == [401, 200]
    assert client.post("/start", headers={"authorization": f"bearer {TOKEN}"}).status_code == 200


@pytest.mark.parametrize("token", ["", "short"])
def test_serving_beyond_loopback_is_refused_without_a_good_token(tmp_path, token):
    command = [sys.executable, "-m", "sayagain", "serve", "trains", "--host", "0.0.0.0", "--port", "0"]
    done = subprocess.run(
        command, env=environment(tmp_path, SAYAGAIN_TOKEN=token), capture_output=True, timeout=60
    )
    assert done.returncode == 2 and b"SAYAGAIN_TOKEN" in done.stderr


def test_an_unforeseen_error_shows_no_data(monkeypatch, caplog):
    client = TestClient(create_app(visit("Adams"), secret=SECRET))
    monkeypatch.setattr(Call, "hear", lambda self, text, score: {}[text])
    response = client.post("/hear", json={"state": talk(client)["state"], "text": CARD})
    assert (
        response.status_code == 500 and "KeyError" in caplog.text and CARD not in caplog.text + response.text
    )


def test_sigterm_ends_a_server_that_has_stalled_clients(tmp_path):
    visit("Adams").save(tmp_path / "policy.json")
    with (
        serving(tmp_path) as client,
        socket.create_connection(("127.0.0.1", client.base_url.port)) as stalled,
    ):
        stalled.sendall(b'POST /start HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\n{"today"')
        talk(client, "Adams")
        client.process.send_signal(signal.SIGTERM)
        assert client.process.wait(60) in (0, -signal.SIGTERM)
    assert "Traceback" not in (tmp_path / "errors.txt").read_text()


@pytest.mark.long
def test_no_call_is_lost_under_load_with_a_new_policy_and_a_restart():
    script = Path(__file__).parents[2] / "benchmarks/serving.py"
    result = json.loads(subprocess.check_output([sys.executable, script, "--calls", "96"], timeout=600))
    faults = [result[key] for key in ("not completed rightly", "lost", "doubled")]
    assert (result["calls"], faults) == (96, [0, 0, 0])


def test_no_file_or_error_holds_a_card_number_or_the_directory(tmp_path):
    (inputs := tmp_path / "in").mkdir()
    (inputs / "people.csv").write_text(HEADER + PEOPLE)
    (inputs / "task.yaml").write_text(json.dumps(PAYMENT))
    sayagain.policy_for(inputs).save(tmp_path / "policy.json")
    spoken = "four oh one two " + "eight " * 8 + "one eight eight one"
    replies, shown = ["Maria Garcia", "02108", f"to pay with {spoken}"], []
    with serving(tmp_path, "policy.json", "--directory", "in/people.csv", "--log", "calls.jsonl") as client:
        body = talk(client, *replies)
        while body["outcome"] is None:
            body = talk(client, "yes" if body["prompt"]["confirms"] else spoken, body=body)
        assert (body["values"]["card"], body["identity"]) == (CARD, "p1")
        sealed = base64.urlsafe_b64decode(body["state"].partition(".")[0])
        assert b"sayagain" not in sealed and len(zlib.compress(sealed)) >= len(sealed)
        talk(client, CARD, CARD[:5], "operator", known={"card": CARD})
        state = talk(client)["state"]
        for path, message in [
            ("/start", {"known": {"card": CARD[:-1] + "2"}}),
            ("/start", {"known": {"zip": CARD}}),
            ("/start", {"options": {"card": [CARD + "1"]}}),
            ("/start", {"today": CARD}),
            ("/hear_values", {"state": state, "answer": [CARD, 1]}),
            ("/hear", {"state": state, "text": {"card": CARD}}),
        ]:
            response = client.post(path, json=message)
            assert response.status_code == 422
            shown.append(response.text)
        (inputs / "people.csv").write_text(PEOPLE)
        while not client.get("/health").json()["problems"]:
            time.sleep(0.1)
        shown += [client.get("/metrics").text, client.get("/health").text]
    assert len(list(LogReader(tmp_path / "calls.jsonl"))) == 2
    written = [path for path in tmp_path.rglob("*") if path.is_file() and path.parent != inputs]
    text = "".join([*shown, *(path.read_text(errors="replace") for path in written)]).casefold()
    squeezed = "".join(filter(str.isalnum, text))
    assert not [
        each
        for each in (CARD[:8], CARD[8:], "eighteight", "okonkwo", "asthma", "diabetes")
        if each in squeezed
    ]


def test_a_call_that_an_edit_leaves_no_value_for_is_transferred_and_logged_once(tmp_path):
    visit("Adams", "Baker").save(path := tmp_path / "policy.json")
    client = TestClient(create_app(path, secret=SECRET, log=(log := CallLog(tmp_path / "log"))))
    body = talk(client, candidates={"doctor": ["Baker"]})
    visit("Adams").save(path)
    look_twice(client)
    assert [talk(client, "Baker", body=body)["outcome"] for _ in range(2)] == ["transferred"] * 2
    assert len(log.path.read_text().splitlines()) == 1
