"""A client's mistake gets a 422 with its reason, and a fault of the server's a 500 that quotes nobody."""

import json

import pytest
from fastapi.testclient import TestClient

import sayagain
from sayagain.integrations.http import create_app
from sayagain.integrations.messages import Health
from sayagain.runtime.call import Call

CARD = "4012888888881881"
TOWNS = {"values": ["Leeds", "York"]}


@pytest.fixture(scope="module")
def post():
    task = {
        "slots": {"a": TOWNS, "b": TOWNS, "day": {"type": "date"}, "note": {"type": "text"}},
        "distinct": [["a", "b"]],
    }
    client = TestClient(create_app(sayagain.policy_for(task), secret="sixteen letters or more"))
    state = client.post("/start", json={"known": {"a": "York"}}).json()["state"]

    def send(path, message):
        body = json.dumps(message if path == "/start" else message | {"state": state})
        return client.post(path, content=body, headers={"content-type": "application/json"})

    return send


@pytest.mark.parametrize("fault", [int, lambda text: Health(task=text)])
def test_a_value_error_inside_is_the_servers_fault(post, monkeypatch, caplog, fault):
    monkeypatch.setattr(Call, "hear", lambda self, text, score: fault(text))
    response = post("/hear", {"text": f"it is {CARD}"})
    assert response.status_code == 500 and "Error" in caplog.text
    assert CARD not in response.text + caplog.text


@pytest.mark.parametrize(
    ("path", "message", "reason"),
    [
        ("/start", {"known": {"x": "York"}}, "no slot"),
        ("/start", {"known": {"a": "Bath"}}, "not a value"),
        ("/start", {"known": {"a": "York", "b": "York"}}, "the same value"),
        ("/start", {"candidates": {"day": ["x"]}}, "no list"),
        ("/start", {"options": {"a": []}}, "no options"),
        ("/start", {"options": {"a": ["\ud800"]}}, "surrogate"),
        ("/start", {"known": {"note": "\ud800"}}, "surrogate"),
        ("/start", {"today": "1800-01-01"}, "today must be"),
        ("/hear_values", {"trust": {"b": 2}}, "from 0 to 1"),
        ("/offer", {"slot": "a", "values": ["Leeds"]}, "is known"),
        ("/offer", {"slot": "day", "values": ["x"]}, "not a value"),
        ("/reject", {"slot": "b"}, "holds no value"),
        ("/reject", {"slot": "a", "say": "\ud800"}, "surrogate"),
    ],
)
def test_a_clients_mistake_is_explained(post, path, message, reason):
    response = post(path, message)
    assert response.status_code == 422 and reason in response.json()["detail"]
