import base64
import http.client
import json
import re
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from sayagain.studio.server import LARGEST_REQUEST

JSON = {"Content-Type": "application/json"}


def request(server, method, path, body=None, **headers):
    connection = http.client.HTTPConnection(*server.server_address)
    connection.request(
        method, path, body, JSON | {name.replace("_", "-"): text for name, text in headers.items()}
    )
    with connection.getresponse() as response:
        return response.status, response.read().decode()


@pytest.fixture
def ask(server):
    return lambda action, **given: json.loads(
        request(server, "POST", server.prefix + action, json.dumps(given))[1]
    )


@pytest.fixture
def outside(tmp_path, task_file):
    """A table beside the task's folder, with a link to it from inside."""
    (table := tmp_path / "secret.csv").write_text("name\nZebedee\nYolanda\n")
    task_file.with_name("link.csv").symlink_to(table)
    return table


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.com"},
        {"Host": "example.com:{port}", "Origin": "http://example.com:{port}"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_another_origin_or_host_is_refused(server, task_file, headers):
    headers = {name: text.format(port=server.server_port) for name, text in headers.items()}
    before, saving = (
        task_file.read_bytes(),
        json.dumps({"text": "x", "revision": server.studio.folder.revision()}),
    )
    assert request(server, "GET", server.prefix, **headers)[0] == 403
    assert request(server, "POST", server.prefix + "save", saving, **headers)[0] == 403
    assert task_file.read_bytes() == before and request(server, "GET", server.prefix)[0] == 200


def test_only_the_pages_own_paths_and_requests_are_answered(server):
    assert server.server_address[0] == "127.0.0.1"
    assert [request(server, "GET", path)[0] for path in ("/", "/main.js", f"/{'a' * 22}/")] == [403] * 3
    for name in ("task.yaml", "../secret.csv", "../server.py", "%2e%2e/x", "report"):
        assert request(server, "GET", server.prefix + name)[0] == 404
    assert request(server, "POST", server.prefix + "_task", "{}")[0] == 404
    assert request(server, "POST", server.prefix + "open", "{}", Content_Type="text/plain")[0] == 400
    assert request(server, "POST", server.prefix + "open", Content_Length=str(LARGEST_REQUEST + 1))[0] == 413
    for body in ("[", "[]", '{"text": 1}', '{"self": 1}', '{"text": "\\ud800"}'):
        assert "failed" not in json.loads(request(server, "POST", server.prefix + "check", body)[1])["error"]


@pytest.mark.parametrize("name", ["../secret.csv", "{path}", "link.csv"])
def test_a_path_outside_the_folder_is_refused(ask, outside, name):
    name, text = name.format(path=outside), ask("open")["text"]
    replies = [
        ask("columns", text=text, file=name),
        ask("import_column", text=text, slot="x", source={"file": name}, alone=False),
        ask("failed_calls", text=text, log=name, policy=""),
        ask("drift", text=text, log="calls.jsonl", policy=name),
    ]
    for task in (
        f"slots: {{name: {{values: {{file: {name}}}}}}}",
        f"slots: [name]\ndatabase: {{file: {name}}}",
        f"slots: {{name: {{type: name}}}}\nidentify: {{file: {name}, match: [name], at_least: 1}}",
        "slots: {name: {type: name}}\nword_lists: ..",
    ):
        replies += [ask(action, text=task) for action in ("check", "start_call", "train")]
        replies += [ask(action, text=task, page="", number=1) for action in ("figures", "suggestions")]
    assert all("outside the task's folder" in reply.get("error", str(reply)) for reply in replies)
    assert "Zebedee" not in str(replies) and "link.csv" not in ask("files")["tables"]


def test_nothing_is_written_outside_the_folder_or_over_another_file(ask, task_file, outside, tmp_path):
    text, table = ask("open")["text"], base64.b64encode(b"town\nLeeds\n").decode()
    for name in ("../new.csv", str(tmp_path / "new.csv"), "link.csv", "run.py", "task.yaml", ".csv"):
        assert "error" in ask("upload", text=text, name=name, content=table)
    assert "error" in ask("upload", text=text, name="damaged.xlsx", content=table)
    assert [ask("upload", text=text, name="patients.csv", content=table)["file"] for _ in "ab"] == [
        "patients-2.csv"
    ] * 2
    task_file.with_name("out").symlink_to(tmp_path)
    assert "outside" in ask("train", text=text)["error"]
    files = {path.name for path in (*tmp_path.iterdir(), *task_file.parent.iterdir())}
    assert files == {"task", "secret.csv", "task.yaml", "patients.csv", "patients-2.csv", "link.csv", "out"}
    assert "Zebedee" in outside.read_text()


def test_saving_keeps_windows_line_ends_and_accents(ask, task_file):
    task_file.write_bytes("# Café\r\nslots: {day: {type: date}}\r\n".encode("cp1252"))
    opened = ask("open")
    text = ask("set_field", text=opened["text"], field='["name"]', typed="thé")["text"]
    assert ask("save", text=text, revision=opened["revision"])["revision"] == ask("revision")["revision"]
    assert task_file.read_bytes() == "# Café\r\nslots: {day: {type: date}}\r\nname: thé\r\n".encode()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a table",
        "- a",
        "slots: 3",
        "slots: [a, {b: c}]",
        "slots: {a: [b]}",
        "slots: {a: {type: [b], values: [[], {}]}}",
        "a: [",
    ],
)
def test_a_file_that_is_no_task_opens_with_its_fault(ask, task_file, text):
    task_file.write_text(text or "# Nothing yet.")
    assert ask("open")["fault"]["message"]


def test_a_fault_in_a_list_shows_at_the_slot_that_names_it(ask, task_file):
    task_file.with_name("towns.csv").write_text("town,weight\nLeeds,1\n")
    reply = ask("check", text="slots:\n  a: {type: date}\n  b: {values: {file: towns.csv, column: city}}")
    assert reply["fault"]["line"] == 3 and reply["fault"]["message"].startswith(
        "towns.csv, line 1: there is no column"
    )
    assert re.search(r'data-field="[^"]*;, 1[^"]*" aria-invalid="true"', reply["form"])


def test_a_sensitive_value_is_not_shown_in_a_call(ask):
    call = ask("start_call", text="slots: {pin: {type: digits, length: 4, sensitive: true}}\nactions: [ask]")[
        "call"
    ]
    assert not re.search(
        "4.?7.?1.?9", ask("reply", call=call, kind="words", transcripts=[["4719", None]])["html"]
    )


def test_the_command_copies_an_example_prints_its_address_and_stops_quietly(tmp_path):
    command = [sys.executable, "-m", "sayagain", "studio", "--no-browser"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as studio:
        try:
            address = next(found[0] for line in studio.stdout if (found := re.search(r"http://\S+", line)))
            assert b"task.yaml" in build_opener(ProxyHandler({})).open(address).read()
        finally:
            studio.send_signal(signal.SIGINT)
        assert (studio.stderr.read(), studio.wait()) == ("", 0)
    assert (tmp_path / "clinic/patients.csv").is_file()


def test_a_values_id_is_in_sight_and_goes_only_where_it_is_typed(ask):
    text, field = "slots: {to: {values: [{value: Newark, id: EWR}, Reno]}}", '["slots", 0, "values"]'
    assert "Newark {id: EWR}\nReno" in ask("check", text=text)["form"]
    for typed, expected in {
        "Chicago\nReno": "[Chicago, Reno]",
        "Newark NJ {id: EWR}\nRheno": "[{value: Newark NJ, id: EWR}, Rheno]",
    }.items():
        assert expected in ask("set_field", text=text, field=field, typed=typed)["text"]
    for slip in ("Newark {id: EWR} NJ", "Newark {id: EWR", "{id: EWR}", "Newark {id: [EWR}"):
        assert "was not taken" in ask("set_field", text=text, field=field, typed=slip)["error"]


def test_a_slot_is_renamed_wherever_it_is_named(ask):
    text = """\
slots:
  a: {values: &both [x, y]}  # first
  b: {values: *both}
  c: {type: date, when: {a: x}}
distinct: [[a, b]]
prompts:
  finish: So {a} to {b}
"""
    renamed = ask("set_field", text=text, field='["slots", 0]', typed="start")
    assert renamed["fault"] is None
    assert renamed["text"].replace('"', "") == re.sub(r"\ba\b", "start", text)


def test_a_column_is_not_imported_into_a_slot_that_takes_no_list(ask):
    source = {"file": "patients.csv", "column": "zip"}
    reply = ask("import_column", text=ask("open")["text"], slot="ZIP", source=source, alone=False)
    assert "takes no list" in reply["error"]


def test_a_renamed_slot_that_the_file_of_people_lacks_is_a_fault(ask):
    reply = ask("set_field", text=ask("open")["text"], field='["slots", 1]', typed="dob")
    assert "patients.csv, line 1: there is no column 'dob'" in reply["fault"]["message"]
