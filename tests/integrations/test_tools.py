import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

import sayagain
from sayagain.integrations import tools as tools_module
from sayagain.integrations.tools import FormTools
from sayagain.runtime.log import CallLog, LogReader

TASK = {
    "slots": {
        "town": {"values": ["Leeds", "York"], "must_confirm": True},
        "time": {"type": "time", "must_confirm": True},
    },
    "order": "fixed",
    "actions": ["ask", "confirm"],
}
REPLIES = ["erm, to York please", "yes", "half past two", "that's right"]
FREE = {"time": ["09:00", "14:30"]}


@pytest.fixture
def tools(tmp_path):
    return FormTools(sayagain.policy_for(TASK), log=CallLog(tmp_path / "calls.jsonl"))


def test_the_official_client_completes_a_call(tmp_path):
    (tmp_path / "task.yaml").write_text(json.dumps(TASK))
    command = ["-m", "sayagain", "mcp", "task.yaml", "--log", "calls.jsonl"]
    server = StdioServerParameters(command=sys.executable, args=command, cwd=tmp_path)

    async def phone():
        with (tmp_path / "errors").open("w") as errors:
            async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
                await session.initialize()
                described = {tool.name: tool.description for tool in (await session.list_tools()).tools}
                assert "unchanged" in described["hear"] and "town, time" in described["start"]
                assert (await session.call_tool("hear", {"call": "none", "text": "yes"})).is_error
                await session.call_tool("start", {})  # and left open
                result = await session.call_tool("start", {"options": FREE})
                for text in REPLIES:
                    call = json.loads(result.content[0].text)["call"]
                    result = await session.call_tool("hear", {"call": call, "text": text})
                return result.structured_content

    with ThreadPoolExecutor(1) as pool:  # the browser's tests leave a loop running in this thread
        result = pool.submit(asyncio.run, phone()).result()
    assert (result["outcome"], result["values"]) == ("completed", {"town": "York", "time": "14:30"})
    assert [call.outcome for call in LogReader(tmp_path / "calls.jsonl")] == ["completed", "abandoned"]
    assert (tmp_path / "errors").read_text() == ""


def test_a_signal_ends_the_server_and_its_open_calls_are_logged(tmp_path):
    command = [sys.executable, "-m", "sayagain", "mcp", "trains", "--log", "calls.jsonl"]
    greeting = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        for number, (method, given) in enumerate(
            [("initialize", greeting), ("tools/call", {"name": "start"})]
        ):
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": given}
            server.stdin.write(json.dumps(message).encode() + b"\n")
            server.stdin.flush()
            assert "result" in json.loads(server.stdout.readline())
        server.terminate()
        server.wait(60)
    assert [call.outcome for call in LogReader(tmp_path / "calls.jsonl")] == ["abandoned"]


def test_keys_that_a_model_leaves_empty_are_left_out(tools):
    result = tools.run("start", {"known": None, "options": {"time": None, "town": []}, "today": ""})
    assert result["prompt"] == "What is the town?"


def test_a_call_by_plain_functions_whose_arguments_fit_their_schemas(tools):
    schemas = {each["name"]: each["parameters"] for each in json.loads(json.dumps(tools.schemas))}

    def run(name, **arguments):
        jsonschema.validate(arguments, schemas[name])
        return tools.run(name, json.dumps(arguments))

    call = run("start", known={"town": "Leeds", "time": ""}, today="2030-03-14")["call"]
    assert run("hear", call=call, text="Is there parking?")["request"] == "question"
    run("offer", call=call, slot="time", values=FREE["time"])
    run("hear", call=call, text="the earliest")
    assert run("hear", call=call, text="yes")["values"] == {"town": "Leeds", "time": "09:00"}
    assert run("reject", call=call, slot="time", say="It has gone.")["prompt"].startswith("It has gone.")
    assert "2:30" in run("press", call=call, keys="1430#")["prompt"]
    assert run("hang_up", call=call)["outcome"] == tools.call(call).outcome == "abandoned"


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("listen", {}, "no such tool"),
        ("hear", {}, "text: Field required"),
        ("hear", {"text": "York", "value": "York"}, "value: Extra"),
        ("press", {"keys": 930}, "keys: Input should be a valid string"),
        ("reject", {"slot": "towm"}, "did you mean"),
    ],
)
def test_a_models_mistake_is_explained_and_changes_nothing(tools, name, arguments, cause):
    call = tools.run("start")["call"]
    assert cause in tools.run(name, {"call": call, **arguments})["error"]
    assert "JSON" in tools.run("hear", "{")["error"] and tools.call(call).replies == 0


def test_the_call_that_is_idle_longest_makes_room(tools, tmp_path, monkeypatch):
    monkeypatch.setattr(tools_module, "MOST_CALLS", 2)
    first, second = (tools.run("start")["call"] for _ in range(2))
    tools.run("hear", {"call": first, "text": "York"})
    tools.run("start")
    assert ["error" in tools.run("hear", {"call": call, "text": "yes"}) for call in (first, second)] == [0, 1]
    assert len(list(LogReader(tmp_path / "calls.jsonl"))) == 1
