"""Importing other platforms' calls. The calls are model-written, in each platform's published shape."""

import asyncio
import json
import os
import stat
from dataclasses import asdict
from datetime import UTC, datetime
from random import Random

import openpyxl
import pytest

import sayagain
from sayagain.errors import InputError
from sayagain.fitting.importing import import_calls
from sayagain.inputs import limits
from sayagain.task.load import task_from

TOWNS = ["Bolton", "Dalton", "Leeds", "York", "Perth", "Dover"]
SLOTS = {"town": {"values": TOWNS}, "zip": {"type": "digits", "length": 5, "label": "ZIP code"}}
START = datetime(2030, 5, 2, 1, 30, tzinfo=UTC)
NUMBER, CARD = "+16175550142", "4539148803436467"
AGENT, CALLER, KEYS, TOOL = "agent", "caller", "keys", "tool"
TALK = [
    (AGENT, "Thanks for calling."),
    (AGENT, "Which town is it?"),
    (CALLER, "bolt on"),
    (TOOL, "a note for the model"),
    (AGENT, "Did you say Bolton?"),
    (CALLER, "yes"),
    (AGENT, "And your ZIP code?"),
    (CALLER, "oh two one"),
    (TOOL, "a note for the model"),
    (CALLER, "oh eight"),
    (AGENT, "Please enter your ZIP code."),
    (KEYS, "02108"),
    (AGENT, "Goodbye."),
]
TURNS = [
    {"act": "ask", "asks": ["town"], "caller": "bolt on"},
    {"act": "confirm", "confirms": {"town": "Bolton"}, "caller": "yes"},
    {"act": "ask", "asks": ["zip"], "caller": "oh two one oh eight"},
]
TRUTH = "call_id,town,zip,notes\nc1,Bolton,02108,private\n"
ASKED = [(AGENT, "Which town is it?"), (CALLER, "Bolton")]


def retell(talk=TALK, id="c1", **keys):
    woven = []
    for source, text in talk:
        if source == KEYS:
            woven += [{"role": "dtmf", "digit": digit} for digit in text]
        elif source == TOOL:
            woven += [
                {"role": "tool_call_invocation", "tool_call_id": "t", "name": "find", "arguments": "{}"}
            ]
            woven += [{"role": "tool_call_result", "tool_call_id": "t", "content": text}]
        else:
            woven += [{"role": "agent" if source == AGENT else "user", "content": text, "words": []}]
    return {
        "call_id": id,
        "call_type": "phone_call",
        "call_status": "ended",
        "agent_id": "a1",
        "agent_version": 1,
        "direction": "inbound",
        "from_number": NUMBER,
        "to_number": "+16175550100",
        "start_timestamp": int(START.timestamp() * 1000),
        "transcript_object": [each for each in woven if "words" in each],
        "transcript_with_tool_calls": woven,
    } | keys


def vapi(talk=TALK, id="c1", **keys):
    times = {"time": START.timestamp() * 1000, "endTime": START.timestamp() * 1000, "secondsFromStart": 0}
    messages = [{"role": "system", "message": "Ask for the town."}]
    for source, text, *own in talk:
        if source == TOOL:
            messages += [{"role": "tool_calls", "message": "", "toolCalls": [{"id": "t"}]}]
            result = {"toolCallId": "t", "name": "find", "result": text, "metadata": {"type": ["any"]}}
            messages += [{"role": "tool_call_result", **result}]
        else:
            text = f"User's Keypad Entry: {text}" if source == KEYS else text
            messages += [{"role": "bot" if source == AGENT else "user", "message": text} | dict(*own)]
    return {
        "id": id,
        "orgId": "o1",
        "type": "inboundPhoneCall",
        "createdAt": "2030-05-02T01:30:00.000Z",
        "updatedAt": "2030-05-02T01:35:00.000Z",
        "customer": {"number": NUMBER},
        "artifact": {"messages": [times | each for each in messages]},
    } | keys


def vapi_report(call):
    at_its_start = {key: item for key, item in call.items() if key != "artifact"}
    report = {"type": "end-of-call-report", "endedReason": "customer-ended-call", "analysis": {}}
    return {"message": report | {"call": at_its_start, "artifact": call["artifact"]}}


def history(talk=TALK):
    items = [{"id": "i", "type": "agent_handoff", "new_agent_id": "desk"}]
    for source, text, *own in talk:
        if source == TOOL:
            items += [{"type": "function_call_output", "call_id": "t", "output": text, "is_error": False}]
        else:
            text = f"User has entered digits:\n<dtmf_inputs>{text}</dtmf_inputs>" if source == KEYS else text
            role = "assistant" if source == AGENT else "user"
            items += [{"type": "message", "role": role, "content": [text], "interrupted": False} | dict(*own)]
    return {"items": [each | {"created_at": START.timestamp()} for each in items]}


def livekit(talk=TALK, id="c1", room="lobby"):
    return {"job_id": id, "room_id": "RM_1", "room": room, "events": [], "chat_history": history(talk)}


def pipecat(talk=TALK):
    roles = {AGENT: "assistant", CALLER: "user", KEYS: "user", TOOL: "tool"}
    return [
        {"role": roles[source], "content": "DTMF: " * (source == KEYS) + text, "timestamp": START.isoformat()}
        for source, text in talk
    ]


def as_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


@pytest.fixture(scope="module")
def task():
    return task_from({"slots": SLOTS})


@pytest.fixture
def imported(task, write, tmp_path):
    """Import one export, and give the log's calls and the count of each remark."""

    def run(export, truth=TRUTH, task=task, name="c1.json", **options):
        path = write(name, export if isinstance(export, str | bytes) else json.dumps(export, indent=1))
        result = import_calls(task, path, write("truth.csv", truth), tmp_path / "log.jsonl", **options)
        calls = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
        assert (result.calls, result.turns) == (len(calls), sum(len(call["turns"]) for call in calls))
        return calls, {remark.what.removeprefix("skipped: "): remark.count for remark in result.skipped}

    return run


SHAPES = {
    "a Retell call": retell(),
    "a Retell list": [retell()],
    "a Retell page": {"items": [retell()], "has_more": False},
    "a Retell webhook": {"event": "call_ended", "call": retell()},
    "a Vapi call": vapi(),
    "a Vapi call with its own messages": vapi(artifact=None, messages=vapi()["artifact"]["messages"]),
    "a Vapi page": {"results": [vapi()], "metadata": {"totalItems": 1}},
    "a Vapi webhook": vapi_report(vapi()),
    "a Vapi message": vapi_report(vapi())["message"],
    "a LiveKit report": livekit(),
    "a LiveKit report known by its room": livekit(id="AJ_1", room="c1"),
    "a LiveKit history": history(),
    "a LiveKit history's items": history()["items"],
    "Pipecat messages": pipecat(),
    "Pipecat messages with an ID": [{"session_id": "c1", "messages": pipecat()}],
    "Pipecat roles in capitals": [each | {"role": each["role"].upper()} for each in pipecat()],
    "Pipecat messages in lines": as_lines(pipecat()),
    "Windows' text": json.dumps(retell(), indent=1).replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_call(imported, shape):
    (call,), remarks = imported(SHAPES[shape])
    call.pop("speaker", None)
    assert call == {"today": "2030-05-02", "truth": {"town": "Bolton", "zip": "02108"}, "turns": TURNS}
    assert remarks == {"a reply was keyed in": 1}


def test_a_platform_can_be_named(imported):
    call = {"id": "c1", "messages": vapi()["artifact"]["messages"]}
    assert imported(call, platform="Vapi")[0][0]["turns"] == TURNS
    with pytest.raises(InputError, match="shape of a call from retell, not vapi"):
        imported(retell(), platform="vapi")
    with pytest.raises(InputError, match="did you mean 'retell'"):
        imported(retell(), platform="retel")


def test_a_reply_has_the_lowest_score_of_its_pieces(imported):
    words = {"metadata": {"wordLevelConfidence": [{"confidence": "0.5"}, {"confidence": 1.0}]}}
    talk = [ASKED[0], (CALLER, "bolt", {"confidence": 0.9}), (CALLER, "on", words)]
    assert imported(vapi(talk))[0][0]["turns"][0]["caller"] == [["bolt on", 0.75]]
    talk = [ASKED[0], (CALLER, "York", {"transcript_confidence": 0.4})]
    talk += [ASKED[0], (CALLER, "Bolton", {"transcript_confidence": 0.0})]
    assert [turn["caller"] for turn in imported(livekit(talk))[0][0]["turns"]] == [[["York", 0.4]], "Bolton"]


def test_what_was_not_said_between_the_two_is_left_out(imported):
    aside = {"role": "agent", "content": "Mm-hmm.", "metadata": {"is_backchannel": True}}
    call = retell([ASKED[0], (CALLER, "bolt"), (CALLER, "on"), *ASKED])
    call["transcript_with_tool_calls"].insert(3, {"role": "transfer_target", "content": "Front desk."})
    call["transcript_with_tool_calls"].insert(2, aside)
    sms = (CALLER, "see you", {"metadata": {"type": "sms"}})
    filtered = (CALLER, "[FILTERED]", {"isFiltered": True, "originalMessage": "bolt on"})
    tagged = (AGENT, '<expr type="expression" label="Leeds"/>Which town is it?')
    cut_off = [tagged, (CALLER, "bolt"), (AGENT, "Could you", {"interrupted": True}), (CALLER, "on")]
    marked = [(CALLER, "Greet the caller."), (AGENT, "● <<warm>> Which ^^town^^? [[pause 2]]")]
    marked += [(CALLER, "bolt"), (AGENT, "◐"), (CALLER, "on")]
    for export in (call, vapi([ASKED[0], sms, filtered]), livekit(cut_off), pipecat(marked)):
        assert imported(export)[0][0]["turns"] == TURNS[:1]


def test_a_question_asked_again_follows_a_silence(imported):
    talk = [*ASKED, (AGENT, "And your ZIP code?"), (AGENT, "Are you still there?"), (CALLER, "02108")]
    turns = imported(retell(talk))[0][0]["turns"]
    assert [(*turn["asks"], turn["caller"]) for turn in turns[1:]] == [("zip", ""), ("zip", "02108")]
    talk = [*ASKED, (AGENT, "And your ZIP code? Are you still there?"), (CALLER, "02108")]
    assert imported(retell(talk))[0][0]["turns"][1]["asks"] == ["zip"]


ZIP, WHOLE_ZIP = "What is your ZIP code?", "oh two one oh eight"
CUT = "the agent may have spoken before a reply was over"
SPOKEN_OVER, UNPLACED = "the caller spoke before a prompt was over", "a turn's prompt could not be placed"
MASKED, KEYED = "a prompt or a reply is masked", "a reply was keyed in"


def in_turn(*texts):
    """Begin a call with a turn that is kept, and go on with the agent and the caller by turns."""
    return [*ASKED, *(((AGENT, CALLER)[number % 2], text) for number, text in enumerate(texts) if text)]


@pytest.mark.parametrize(
    ("texts", "replies", "causes"),
    [
        ((ZIP, "oh two one", "Mm-hmm.", "oh eight"), [WHOLE_ZIP], []),
        ((ZIP, "oh two", "Okay, go on.", "one", "Got it.", "oh eight"), [WHOLE_ZIP], []),
        ((ZIP, "oh two one", "And the rest?", "oh eight"), [], [CUT, UNPLACED]),
        ((ZIP, "oh two one", "0 2 1?", "oh eight"), [], [CUT, UNPLACED]),
        ((ZIP, "oh two one", "Let me look that up.", "oh eight"), [], [CUT, UNPLACED]),
        ((ZIP, WHOLE_ZIP, "Thanks, I have updated your ZIP code.", "thank you"), [WHOLE_ZIP], [UNPLACED]),
        ((ZIP, WHOLE_ZIP, "Great.", "thanks"), [WHOLE_ZIP], [UNPLACED]),
        ((ZIP, WHOLE_ZIP, "Anything else?", "no"), [WHOLE_ZIP], [UNPLACED]),
        (("Did you say Bolton?", "um", "Take your time.", "yes"), ["um yes"], []),
        (("Which town", "uh huh", "are you in?", "Bolton"), ["Bolton"], []),
        (("Which town?", "uh huh", "Are you in?", "Bolton"), [], [SPOKEN_OVER, UNPLACED]),
        (("Which town", "who is this", "are you in?", "Bolton"), [], [SPOKEN_OVER, UNPLACED]),
        (("Which town", "okay", "Which town is it?", "Bolton"), ["Bolton"], [SPOKEN_OVER]),
        (("Which town?", "okay", "Which town is it?", "Bolton"), ["okay", "Bolton"], []),
        (("did you say Bolton", "yes", "what is your zip code", WHOLE_ZIP), ["yes", WHOLE_ZIP], []),
        (("Which town are you in?", "", "I mean, which town is on your bill?", "York"), ["York"], []),
        ((ZIP, "", "Are you still there?", "yes"), [""], ["a reply only says that the caller is there"]),
        (("Thanks. Which town?", "", "Which town?", "York"), ["", "York"], []),
    ],
)
def test_speech_in_pieces_is_joined_or_left_out(imported, texts, replies, causes):
    (call,), remarks = imported(vapi(in_turn(*texts)))
    assert [turn["caller"] for turn in call["turns"]] == ["Bolton", *replies]
    assert remarks == dict.fromkeys(causes, 1)


@pytest.mark.parametrize("export", [livekit, pipecat])
@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ((ZIP, "***"), MASKED),
        ((ZIP, "oh two", "", "***"), MASKED),
        (("***", "no"), MASKED),
        ((ZIP, "", "***", "yes"), MASKED),
        ((ZIP, "02108#"), KEYED),
        ((ZIP, "03*02108"), KEYED),
    ],
)
def test_an_adapters_masks_and_keys_are_not_speech(imported, export, texts, cause):
    (call,), remarks = imported(export(in_turn(*texts)))
    assert [turn["caller"] for turn in call["turns"]] == ["Bolton"]
    assert remarks == {cause: 1}


def test_exports_and_logs_are_read_in_the_code_page_of_the_tasks_language(imported, write):
    task = task_from({"language": "pl", "word_lists": "en", "slots": {"town": {"values": ["Łódź", "Płock"]}}})
    export = json.dumps(retell([ASKED[0], (CALLER, "Łódź")]), ensure_ascii=False).encode("cp1250")
    (call,), _ = imported(export, "call,town\nc1,Łódź\n".encode(), task)
    assert call["turns"][0]["caller"] == "Łódź"
    result = sayagain.fit(task, write("old.jsonl", json.dumps(call, ensure_ascii=False).encode("cp1250")))
    assert result.skipped == [] and result.used[0].records == 1


def test_calls_and_rows_that_do_not_pair_up_are_counted(imported):
    events = [retell([], call_status="ongoing"), retell(), retell(ASKED), retell(id="c2"), retell([], "c3")]
    export = as_lines({"event": "call_ended", "call": call} for call in events) + '{"event": "call_'
    calls, remarks = imported(export, TRUTH + "c1,Bolton,02108,\nc3,York,,\nc4,York,,\n,York,,\n")
    assert [call["turns"] for call in calls] == [TURNS]
    assert remarks == {
        "the line is cut off": 1,
        "a call is there twice": 2,
        "a call has no row": 1,
        "a call has no transcript of the caller": 1,
        "a row has no call": 1,
        "a row is there twice": 1,
        "a row has no ID": 1,
        "a reply was keyed in": 1,
    }


def test_a_room_that_held_two_calls_is_no_id(imported):
    reports = [livekit(ASKED, "a"), livekit(TALK, "b"), livekit(ASKED, "c", room="annex")]
    calls, remarks = imported(reports, "room,town\nlobby,Leeds\nannex,Bolton\n")
    assert [call["truth"] for call in calls] == [{"town": "Bolton"}]
    assert remarks == {"different calls have the same row": 2}


def test_a_folder_is_read_and_files_stand_for_ids(task, tmp_path):
    files = {"c1/history.json": history(), "c2/history.json": history(), "c3.json": pipecat()}
    files |= {"old/c3.json": pipecat(), ".hidden.json": 7, "none.json": []}
    files["truth.json"] = [{"file": name, "town": "Bolton"} for name in ("c1", "c2", "c3.json")]
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    for _ in range(2):  # the second time, the log is in the folder
        result = import_calls(task, tmp_path, tmp_path / "truth.json", tmp_path / "log.jsonl")
        counts = {remark.what: remark.count for remark in result.skipped}
        assert result.calls == 3
        assert counts["skipped: a call is there twice"] == counts["skipped: a file has no call"] == 1


def test_a_speaker_is_the_same_for_a_number_but_does_not_depend_on_it(imported):
    def speakers(first, second):
        keys = [{"from_number": first}, {"direction": "outbound", "to_number": first}]
        keys += [{"from_number": second}, {"from_number": "anonymous"}]
        calls = [retell(ASKED, f"c{number}", **own) for number, own in enumerate(keys)]
        truth = "id,town\n" + "".join(f"c{number},Bolton\n" for number in range(4))
        return [call.get("speaker") for call in imported(calls, truth)[0]]

    one, again, other, hidden = names = speakers(NUMBER, "+16175550199")
    assert one == again != other and hidden is None
    assert speakers("+442079460000", "+442079460001") == names


def test_the_day_is_the_callers_or_the_tables(imported):
    assert imported(vapi(), timezone="America/Chicago")[0][0]["today"] == "2030-05-01"
    assert imported(vapi(), "call,town,today\nc1,York,3 June 2030\n")[0][0]["today"] == "2030-06-03"
    with pytest.raises(InputError, match="no time zone 'Chicago'"):
        imported(vapi(), timezone="Chicago")


@pytest.mark.parametrize(("sheet", "state"), [("new", "visible"), (None, "hidden")])
def test_the_column_of_ids_is_chosen_in_the_sheet_that_is_read(task, write, tmp_path, sheet, state):
    book = openpyxl.Workbook()
    for name, column in (("old", "call_id"), ("new", "id")):
        for row in ([column, "town"], ["c1", "Bolton"]):
            (book[name] if name in book else book.create_sheet(name)).append(row)
    book["old"].sheet_state = state
    book.save(tmp_path / "truth.xlsx")
    export = write("c1.json", json.dumps(retell(ASKED)))
    assert import_calls(task, export, tmp_path / "truth.xlsx", tmp_path / "log.jsonl", sheet=sheet).calls == 1


def test_cells_are_read_as_a_spreadsheet_wrote_them(imported):
    slots = SLOTS | {
        "home": {"type": "postcode"},
        "born": {"type": "date", "range": ["1920-01-01", "2020-12-31"]},
        "deposit": {"type": "money", "currency": "USD"},
        "reason": {"type": "text"},
    }
    truth = "Bookings\n\nRef;Town;ZIP code;home;born;deposit;reason\n"
    truth += "c1;bolton;2108;2109;04/03/1980;$1,200.05;private\nc2;Zwolle;lost;;25/03/1980;2,500;\n"
    export, task = [retell(ASKED), retell(ASKED, "c2")], task_from({"slots": slots})
    calls, remarks = imported(export, truth, task, id_column="ref")
    assert [call["truth"] for call in calls] == [
        {"town": "Bolton", "zip": "02108", "home": "02109", "born": "1980-03-04", "deposit": "1200.05"},
        {"town": "?", "born": "1980-03-25", "deposit": "2500.00"},
    ]
    assert remarks == {
        "counted as wanting a value of 'town' that is not listed": 1,
        "used without a cell that is not one value of 'zip'": 1,
    }
    for column, cell in (("born", "04/03/1980"), ("deposit", "2,500")):
        with pytest.raises(InputError, match=f"in the column for '{column}', it is not clear") as error:
            imported(export, f"call;{column}\nc1;{cell}\n", task)
        assert cell not in error.value.cause


@pytest.fixture(scope="module")
def private_task():
    secrets = {
        "card": {"type": "digits", "length": 16, "check": "luhn", "label": "card number"},
        "pin": {"type": "digits", "length": 4, "sensitive": True, "label": "PIN"},
        "illness": {"values": ["asthma", "diabetes"], "sensitive": True},
        "holder": {"type": "name", "sensitive": True, "label": "cardholder"},
    }
    return task_from({"slots": SLOTS | secrets})


ORDINARY = [*TALK[:10], (AGENT, "And your ZIP code?"), (CALLER, "oh two one oh nine")]
SECRETS = f"call,town,zip,card,pin,illness,holder\nc1,Bolton,02108,{CARD},7391,asthma,Ottoline Vane\n"


@pytest.mark.parametrize("truth", [SECRETS, TRUTH], ids=["in the table", "not in the table"])
@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("What is your card number?", CARD),
        ("What is your PIN? Could you say it again?", "seven three"),
        (f"I have {CARD}. Is that right?", "yes"),
        ("Bolton, and the PIN 7391, correct?", "yes"),
        ("Lovely weather, isn't it?", CARD),
        ("How can I help you?", "I want to pay with 4539 1488 0343 6467"),
        ("Which town is it?", "Bolton, and forty five thirty nine, um, fourteen double eight"),
        ("Which town is it?", "Bolton, and I have asthma"),
        ("Which town is it?", "Ottoline Vane"),
        ("Which town is it?", "Bolton, the cardholder is Ottoline"),
        ("And your ZIP code?", "seven three nine one"),
        ("And your ZIP code?", "four five three nine one four eight eight oh three"),
        ("And your ZIP code?", "02108 7391"),
        ("Did you say Bolton?", "yes and my pin is seventy three"),
        ("I have the ZIP code 02108. Is that right?", "no 7391"),
        ("Which town is it?", "well " * 300 + "asthma"),
    ],
)
def test_no_sensitive_value_reaches_the_log(imported, private_task, truth, prompt, reply):
    (call,), _ = imported(retell([*ORDINARY, (AGENT, prompt), (CALLER, reply)]), truth, private_task)
    assert call["truth"] == {"town": "Bolton", "zip": "02108"}
    assert call["turns"] == [*TURNS, {"act": "ask", "asks": ["zip"], "caller": "oh two one oh nine"}]


def test_a_known_secret_is_found_where_it_looks_like_another_value(imported, private_task):
    talk = [*ASKED, (AGENT, "And your ZIP code?"), (CALLER, "four five three nine one")]
    talk += [(AGENT, "I have the ZIP code 45391. Is that right?"), (CALLER, "no")]
    talk += [(AGENT, "Which town is it?"), (CALLER, "Bolton, v a n e")]
    (call,), remarks = imported(retell(talk), SECRETS, private_task)
    assert len(call["turns"]) == 1 and remarks == {"a turn may hold a sensitive value": 3}
    (call,), _ = imported(retell(ASKED), "call,town,zip,pin\nc1,Bolton,7391,7391\n", private_task)
    assert call["truth"] == {"town": "Bolton"}


def test_the_log_is_private_and_replaces_only_a_log(task, imported, write, tmp_path):
    log = tmp_path / "log.jsonl"
    for _ in range(2):
        imported(retell())
        assert stat.S_IMODE(log.stat().st_mode) == 0o600
        log.chmod(0o644)
    before = log.read_text()
    with pytest.raises(InputError, match="no call can be imported: 1 record skipped: a call has no row"):
        imported(retell(id="c9"))
    assert log.read_text() == before
    export, truth = write("calls.json", json.dumps(retell())), tmp_path / "truth.csv"
    (tmp_path / "link.jsonl").symlink_to(export)
    for output in (export, truth, tmp_path / "link.jsonl"):
        with pytest.raises(InputError, match="one of the inputs"):
            import_calls(task, export, truth, output)
    with pytest.raises(InputError, match="not a transcript log"):
        import_calls(task, tmp_path, truth, export)
    assert json.loads(export.read_text()) == retell()


def test_a_failed_write_leaves_nothing(imported, tmp_path, monkeypatch):
    def full(_):
        raise OSError("no space left")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="no space"):
        imported(retell())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c1.json", "truth.csv"]


@pytest.mark.parametrize(
    ("export", "truth", "message"),
    [
        ('{"call_id": "c1",\n "transcript": SECRET}', TRUTH, "c1.json, line 2: not valid JSON at column 16"),
        ("[" * 100_000, TRUTH, "nested too deeply"),
        ("[" * 50 + "]" * 50, TRUTH, "nested too deeply"),
        ([retell(), "SECRET"], TRUTH, r"c1.json, line 1: list\[2\]: expected a call"),
        ({"SECRET": "SECRET"}, TRUTH, "not a call as LiveKit, Pipecat, Vapi or Retell"),
        ({"truth": {}, "turns": []}, TRUTH, "a transcript log already"),
        (retell(transcript_object="SECRET"), TRUTH, "transcript_object: expected a list"),
        (retell(start_timestamp="SECRET"), TRUTH, "start_timestamp: "),
        (vapi(createdAt="0001-01-01T00:00:00Z"), TRUTH, "createdAt: expected a time between"),
        (
            as_lines([vapi(), vapi(artifact={"messages": ["SECRET"]})]),
            TRUTH,
            r"line 2: artifact.messages\[1\]",
        ),
        ([history(), history()], TRUTH, "call 1 has no ID"),
        (retell(ASKED * 1001), TRUTH, "more than the limit of 2,000 messages"),
        (retell(), "c1,SECRET,02108\n", "truth.csv: no header has a column 'call_id'"),
        (retell(), "call,SECRET\nc1,SECRET\n", "line 1: no column is named for a slot"),
        (retell(), TRUTH + "c1,SECRET,02108,\n", "line 3: row 2 is for the same call, and differs in 'town'"),
        (retell(), "call,town,today\nc1,York,SECRET\n", "line 2: today: expected a date"),
    ],
    ids=range(16),
)
def test_bad_input_is_named_and_not_repeated(imported, tmp_path, export, truth, message):
    with pytest.raises(InputError, match=message) as error:
        imported(export, truth)
    assert "SECRET" not in str(error.value) and not (tmp_path / "log.jsonl").exists()


def test_too_large_a_file_is_refused_before_any_is_read(task, write, tmp_path):
    os.truncate(large := write("large.json", ""), limits.TABLE_BYTES + 1)
    with pytest.raises(InputError, match=r"large\.json: the file is larger than the limit of 256 MB"):
        import_calls(task, [write("bad.json", "?"), large], write("truth.csv", TRUTH), tmp_path / "log.jsonl")


def test_a_fit_finds_the_losses_in_imported_calls_and_counts_each_once(task, imported, tmp_path):
    random, calls, truth = Random(0), [], "call,town\n"
    for number in range(300):
        town, is_lost = random.choice(TOWNS), random.random() < 0.3
        talk = [
            ASKED[0],
            (CALLER, "hmm" if is_lost else town),
            (AGENT, f"Did you say {town}?"),
            (CALLER, "yes"),
        ]
        keys = {"from_number": f"+1617555{number % 100:04}", "start_timestamp": 1.9e12 + number * 1e7}
        calls.insert(0, retell(talk, f"c{number}", **keys))  # newest first, as a list comes
        truth += f"c{number},{town}\n"
    imported(calls[100:], truth)
    first = sayagain.fit(task, tmp_path / "log.jsonl")
    assert first.skipped == [] and (first.used[0].records, first.used[0].callers) == (200, 100)
    assert first.task.slots["town"].error_rate == pytest.approx(0.3, abs=0.07)
    imported(calls, truth)
    assert sayagain.fit(first.task, tmp_path / "log.jsonl").used[0].records == 100


def test_fit_reads_every_turn_of_a_whole_call(imported, tmp_path):
    talk = [
        ("Hello, this is the clinic. How can I help you?", "I need a checkup"),
        ("What is your name?", "Maria Garcia"),
        ("Could you spell that?", "m a r i a g a r c i a"),
        ("Thanks. What is your date of birth?", "March fourth nineteen eighty"),
        ("I have March 4, 1980. What is your phone number?", "six one seven five five five oh one four two"),
        ("I have 617 555 0142. Is that right?", "yes"),
        ("What day and time would you like?", "tomorrow at nine thirty"),
        ("That is May 3, 2030 at 9:30 am, correct?", "yes"),
    ]
    truth = "call,name,birth date,phone,insured,services,day,time\n"
    truth += "c1,Maria Garcia,4 Mar 1980,(617) 555-0142,TRUE,checkup; vaccine,2030-05-03,9:30 AM\n"
    export = vapi([piece for prompt, reply in talk for piece in ((AGENT, prompt), (CALLER, reply))])
    (call,), remarks = imported(export, truth, "clinic")
    assert remarks == {} and len(call["truth"]) == 7
    acts = "greet ask spell ask ask_confirm confirm ask_open read_back"
    assert [turn["act"] for turn in call["turns"]] == acts.split()
    assert sayagain.fit("clinic", tmp_path / "log.jsonl").skipped == []


def test_the_command(run, write, tmp_path):
    write("task.yaml", json.dumps({"slots": SLOTS}))
    write("calls.jsonl", as_lines([retell(), vapi(id="c2")]))
    arguments = ["import", "task.yaml", "calls.jsonl", "--truth", write("truth.csv", TRUTH), "-o"]
    assert run(*arguments, "log.jsonl").stdout.splitlines() == [
        "1 record skipped: a call has no row (calls.jsonl, call 2)",
        "1 record skipped: a reply was keyed in (calls.jsonl, call 1, turn 4)",
        "Wrote log.jsonl: 1 call with 3 turns.",
    ]
    assert json.loads(run(*arguments, "log.jsonl", "--json").stdout)["turns"] == 3
    refused = run(*arguments, "task.yaml")
    assert refused.returncode == 2 and "one of the inputs" in refused.stderr


@pytest.mark.extras
def test_what_livekit_itself_writes(imported):
    from livekit.agents import AgentSession, llm
    from livekit.agents.voice.report import SessionReport

    async def options():
        return AgentSession(vad=None).options

    context = llm.ChatContext([llm.AgentHandoff(new_agent_id="desk")])
    context.add_message(role="system", content="Ask for the town.")
    for source, text in TALK[:10]:
        if source == TOOL:
            context.items.append(llm.FunctionCall(call_id="t", name="find", arguments="{}"))
            context.items.append(llm.FunctionCallOutput(call_id="t", output=text, is_error=False))
        elif source == AGENT:
            context.items.append(llm.ChatMessage(role="assistant", content=[text]))
        else:
            context.items.append(llm.ChatMessage(role="user", content=[text], transcript_confidence=0.8))
    context.items.insert(-1, llm.ChatMessage(role="assistant", content=["So"], interrupted=True))
    report = SessionReport("c1", "RM_1", "lobby", asyncio.run(options()), [], context)
    scored = [turn | {"caller": [[turn["caller"], 0.8]]} for turn in TURNS]
    assert imported(context.to_dict())[0][0]["turns"] == scored
    (call,), _ = imported(report.to_dict(), name="report.json")
    assert call["turns"] == scored
    assert call["today"] == str(datetime.fromtimestamp(context.items[0].created_at, UTC).date())


@pytest.mark.extras
def test_what_pipecat_itself_writes(imported):
    from pipecat.audio.dtmf.types import KeypadEntry
    from pipecat.frames.frames import InputDTMFFrame, TranscriptionFrame
    from pipecat.processors.aggregators import llm_response_universal as events
    from pipecat.processors.aggregators.dtmf_aggregator import DTMFAggregator
    from pipecat.processors.aggregators.llm_context import LLMContext
    from pipecat.tests.utils import run_test
    from pipecat.turns.user_turn_completion_mixin import USER_TURN_COMPLETE_MARKER

    presses = [InputDTMFFrame(KeypadEntry(key)) for key in "02108#"]
    frames, _ = asyncio.run(run_test(DTMFAggregator(), frames_to_send=presses))
    keyed = next(frame.text for frame in frames if isinstance(frame, TranscriptionFrame))
    context, transcript = LLMContext([{"role": "system", "content": "Ask for the town."}]), []
    for source, text in TALK:
        if source == TOOL:
            context.add_message({"role": "assistant", "content": None, "tool_calls": [{"id": "t"}]})
            context.add_message({"role": "tool", "tool_call_id": "t", "content": text})
        elif source == AGENT:
            context.add_message({"role": "assistant", "content": f"{USER_TURN_COMPLETE_MARKER} {text}"})
            message = events.AssistantTurnStoppedMessage(text, False, START.isoformat())
            transcript.append({"role": "assistant", **asdict(message)})
        else:
            text = keyed if source == KEYS else text
            context.add_message({"role": "user", "content": [{"type": "text", "text": text}]})
            transcript.append(
                {"role": "user", **asdict(events.UserTurnStoppedMessage(text, START.isoformat()))}
            )
    for export in (context.get_messages(), transcript):
        (call,), remarks = imported(export)
        assert call["turns"] == TURNS and remarks == {"a reply was keyed in": 1}
