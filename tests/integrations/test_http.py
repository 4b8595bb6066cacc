from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from fastapi.testclient import TestClient

from sayagain.integrations.guards import LARGEST_BODY
from sayagain.integrations.http import create_app
from sayagain.policy.strategy import Strategy
from sayagain.runtime.log import CallLog, LogReader
from sayagain.runtime.policy import Policy

from .servers import serving

SECRET = "sixteen letters or more"


@pytest.fixture
def client(trained, tmp_path):
    return TestClient(create_app(trained.policy, secret=SECRET, log=CallLog(tmp_path / "calls.jsonl")))


def script(policy, number):
    """One call's replies, and what a `Call` of its own made of each."""
    random, call, turns = Random(number), policy.start(known={"day": "Friday", "class": "first"}), []
    while call.outcome is None and len(turns) < 4:
        one, other = (each.value for each in random.sample(policy.task.slots["origin"].values, 2))
        reply = {
            "text": random.choice([one, f"from {one} to {other}", "yes", "no"]),
            "confidence": random.random(),
        }
        call.hear(**reply)
        turns.append((reply, (call.prompt.text, call.outcome, call.values)))
    return turns


@pytest.mark.long
def test_200_interleaved_calls_across_a_restart(trained, tmp_path):
    trained.policy.save(tmp_path / "policy.json")
    scripts, states = [script(trained.policy, number) for number in range(200)], {}

    def advance(client, number, turn):
        if turn == 0:
            states[number] = client.post(
                "/start", json={"known": {"day": "Friday", "class": "first"}}
            ).json()["state"]
        for reply, expected in scripts[number][turn : turn + 1]:
            body = client.post("/hear", json={"state": states[number], **reply}).json()
            assert (body["prompt"]["text"], body["outcome"], body["values"]) == expected
            states[number] = body["state"]

    for turns in ([0, 1], [2, 3]):
        with serving(tmp_path) as client, ThreadPoolExecutor(8) as pool:
            for turn in turns:
                list(pool.map(advance, [client] * 200, range(200), [turn] * 200))


def test_altered_and_foreign_states(client, trained):
    state, policy = client.post("/start").json()["state"], trained.policy
    others = (
        create_app(policy, secret=SECRET + "!"),
        create_app(Policy(policy.task, policy.channels, Strategy(name="other")), secret=SECRET),
    )
    foreign = [TestClient(app).post("/start").json()["state"] for app in others]
    altered = [
        state[:at] + ("A" if state[at] != "A" else "B") + state[at + 1 :] for at in range(0, len(state), 23)
    ]
    for bad in [*foreign, *altered, state[:-1], "", "é.é"]:
        assert client.post("/hear", json={"state": bad, "text": "yes"}).status_code == 400


def test_each_kind_of_input_and_the_end(client, tmp_path):
    body = client.post("/start", json={"candidates": {"origin": ["Leeds", "York"]}, "speaker": "c1"}).json()
    assert client.post("/understand", json={"state": body["state"], "text": None}).json() == {
        "kind": "silence",
        "request": None,
    }
    for path, message, kind in [
        ("/hear", {"text": [["from Leeds", 0.4], ["from York", 0.3]]}, "understood"),
        ("/hear_values", {"values": {"day": [["Monday", 0.9]]}}, "understood"),
        ("/press", {"keys": "999"}, "no_match"),
        ("/hang_up", {}, None),
    ]:
        body = client.post(path, json={"state": body["state"], **message}).json()
        assert body["kind"] == kind
    assert (body["outcome"], body["beliefs"]["origin"][0][0]) == ("abandoned", "Leeds")
    assert client.post("/hear", json={"state": body["state"], "text": "yes"}).status_code == 409
    assert [(call.speaker, len(call.turns)) for call in LogReader(tmp_path / "calls.jsonl")] == [("c1", 3)]


@pytest.mark.parametrize(
    "body",
    [
        '{"known": {"origin": "<b>\\ud800"}}',
        '{"known": {"x": "y"}}',
        '{"today": NaN}',
        "{",
        "[" * 9999,
        '{"other": 1}',
    ],
)
def test_bad_input_gets_a_reason_in_json(client, body):
    response = client.post("/start", content=body, headers={"content-type": "application/json"})
    assert response.status_code in (400, 422) and isinstance(response.json()["detail"], str)


def test_the_body_limit_needs_no_declared_length(client):
    pieces = (b" " * 1024 for _ in range(LARGEST_BODY // 1024 + 1))
    assert (
        client.post("/start", content=pieces, headers={"content-type": "application/json"}).status_code == 413
    )


def test_the_api_is_described(client):
    assert client.get("/docs").status_code == 200
    assert {"/start", "/hear", "/press", "/hang_up"} <= set(client.get("/openapi.json").json()["paths"])
