import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import sayagain
from sayagain.policy.strategy import Strategy
from sayagain.runtime.log import CallLog, LogReader, log_line, replace_log
from sayagain.runtime.policy import Policy


@pytest.fixture(scope="module")
def calls():
    return list(sayagain.simulate("pharmacy", "read-back", dialogs=20, seed=4))


@pytest.fixture
def careful(learned):
    policy = learned("pharmacy")
    return Policy(policy.task, policy.channels, Strategy(name="always-confirm"))


def test_simulated_calls_are_those_that_evaluate_scores(calls):
    scores = sayagain.evaluate("pharmacy", "read-back", dialogs=20, seed=4, workers=1)
    assert sum(call.reward for call in calls) / 20 == pytest.approx(scores.reward.mean, abs=1e-3)
    assert all(call.success == (call.outcome == "completed" and call.values == call.goal) for call in calls)


def test_a_log_from_many_threads_reads_back_whole(calls, tmp_path):
    log = CallLog(tmp_path / "calls.jsonl")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(log.write, calls * 5))
    assert sorted(map(log_line, read := list(LogReader(log.path)))) == sorted(map(log_line, calls * 5))
    assert all(call in calls for call in read)


@pytest.mark.parametrize("kept", [1, 9, 100, 501, -2])
def test_a_cut_off_line_is_reported_and_harms_no_other(calls, tmp_path, kept):
    path = tmp_path / "calls.jsonl"
    path.write_text(log_line(calls[0]) + log_line(calls[1])[:kept])
    reader = LogReader(path)
    assert (list(reader), reader.cut_off) == (calls[:1], [2])
    CallLog(path).write(calls[2])
    assert (list(reader), reader.cut_off) == ([calls[0], calls[2]], [2])


def test_a_log_as_an_editor_saves_it(calls, tmp_path):
    path = tmp_path / "calls.jsonl"
    path.write_text("\n".join(map(log_line, calls)), encoding="utf-8-sig", newline="\r\n")
    assert list(LogReader(path)) == calls


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version":1', '"version":2', "newer"),
        ('"outcome":"', '"outcome":"x', "outcome"),
        ("{", "said,", "not JSON"),
    ],
)
def test_a_bad_line_is_named(calls, tmp_path, old, new, cause):
    path = tmp_path / "calls.jsonl"
    path.write_text(log_line(calls[0]) + log_line(calls[1]).replace(old, new, 1))
    with pytest.raises(sayagain.InputError, match=f"line 2.*{cause}"):
        list(LogReader(path))


def test_other_files_and_live_calls_are_not_overwritten(careful, calls, tmp_path):
    (task := tmp_path / "task.yaml").write_text("slots: [a]")
    careful.start(log=(live := CallLog(tmp_path / "live.jsonl"))).hang_up()
    for write in (
        lambda: CallLog(task),
        lambda: replace_log(task, calls),
        lambda: replace_log(live.path, calls),
    ):
        with pytest.raises(sayagain.InputError):
            write()
    assert task.read_text() == "slots: [a]" and len(list(LogReader(live.path))) == 1


REPLIES = [
    '"}\n<b>',
    "four one seven zero five two two",
    "yes",
    "March 3 1984, it's for 4170522",
    "yes",
    "metformin",
    "yes",
]


def phone(policy, log):
    call = policy.start(log=log, speaker="caller 7")
    for text in REPLIES:
        call.hear(text, 0.9)
    assert call.outcome == "completed"
    assert policy.resume(call.save(), log=log).outcome == "completed"
    (logged,) = LogReader(log.path)
    return logged


def test_a_live_call_is_logged_once(careful, tmp_path):
    logged = phone(careful, CallLog(tmp_path / "calls.jsonl"))
    assert [turn.heard.transcripts[0][0] for turn in logged.turns] == REPLIES
    assert logged.values == {"prescription": "4170522", "birth_date": "1984-03-03", "drug": "metformin"}
    assert (logged.confirmed, logged.speaker, logged.goal) == (tuple(logged.values), "caller 7", None)


def test_a_masked_slot_leaks_nothing(careful, tmp_path):
    logged = phone(careful, log := CallLog(tmp_path / "calls.jsonl", mask=["prescription", "drug"]))
    text = log.path.read_text()
    assert not [secret for secret in ("4170522", "4 1 7", "four one", '"7"', "metformin") if secret in text]
    assert logged.values["birth_date"] == "1984-03-03"


def test_a_masked_value_does_not_leak_through_a_slot_that_took_it(field, tmp_path):
    log = CallLog(tmp_path / "calls.jsonl", mask=["destination"])
    call = Policy(field.task, field.channels, Strategy(name="always-confirm")).start(log=log)
    for text in ("Perth", "no, Leeds", "yes", "Perth", "yes"):
        call.hear(text)
    call.hang_up()
    assert call.values["destination"] == "Perth" and "Perth" not in log.path.read_text()


def test_a_misspelled_mask_is_refused(careful, tmp_path):
    with pytest.raises(ValueError, match="did you mean"):
        careful.start(log=CallLog(tmp_path / "calls.jsonl", mask=["prescripton"]))


def test_the_simulate_command(run, tmp_path):
    done = run(
        "simulate", "trains", "--policy", "read-back", "--words", "--dialogs", 7, "--log", "a.jsonl", "--json"
    )
    assert json.loads(done.stdout)["dialogs"] == len(list(LogReader(tmp_path / "a.jsonl"))) == 7


def test_chat_on_a_terminal_that_cannot_encode_a_value(learned, run, tmp_path, monkeypatch):
    policy = learned("voyage.yaml")
    Policy(policy.task, policy.channels, Strategy(name="always-confirm")).save(tmp_path / "policy.json")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = run("chat", "policy.json", "--beliefs", "--known", "jour=lundi", stdin="Orleans @0.8\n#1\n")
    assert done.returncode == 0 and "abandoned. Values: d?part = Orl?ans, jour = lundi" in done.stdout


def test_a_log_that_exists_or_was_rotated_is_made_private(careful, tmp_path):
    (path := tmp_path / "calls.jsonl").touch()
    path.chmod(0o664)
    log = CallLog(path)
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o644)
    careful.start(log=log).hang_up()
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_log_that_cannot_be_written_fails_no_call_and_catches_up(careful, tmp_path, caplog):
    log = CallLog(tmp_path / "calls.jsonl")
    log.path.unlink()
    log.path.mkdir()
    for _ in range(2):
        call = careful.start(log=log)
        for text in REPLIES:
            call.hear(text)
        assert call.values["drug"] == "metformin"
    assert (log.waiting, len(caplog.records)) == (2, 1)
    log.path.rmdir()
    careful.start(log=log).hang_up()
    assert [call.outcome for call in LogReader(log.path)] == ["completed", "completed", "abandoned"]


def test_a_retried_last_turn_is_written_once_by_any_process(careful, tmp_path):
    path, call = tmp_path / "calls.jsonl", careful.start()
    for text in REPLIES[:-1]:
        call.hear(text)
    for log in (CallLog(path), CallLog(path)):
        for _ in range(2):
            careful.resume(call.save(), log=log).hear("yes")
    sayagain.update(careful, careful.task).resume(call.save(), log=log).hear("yes")
    assert len(path.read_text().splitlines()) == 1
    careful.resume(call.save(), log=log).hang_up()  # by a client that never got the answer
    assert [each.outcome for each in LogReader(path)] == ["abandoned"]


def test_calls_that_are_alike_are_all_kept(careful, tmp_path):
    log = CallLog(tmp_path / "calls.jsonl")
    for _ in range(3):
        careful.start(log=log).hang_up()
    assert len(list(LogReader(log.path))) == 3


def test_a_log_that_was_trimmed_by_bytes_is_still_one(calls, tmp_path):
    path = tmp_path / "calls.jsonl"
    path.write_text("".join(map(log_line, calls[:3]))[200:])
    CallLog(path).write(calls[3])
    reader = LogReader(path)
    assert (list(reader), reader.cut_off) == (calls[1:4], [1])


def test_chat_shows_no_sensitive_value_but_in_its_prompts(run, tmp_path):
    slots = {"note": {"type": "text"}, "card": {"type": "digits", "length": 16, "check": "luhn"}}
    (tmp_path / "task.yaml").write_text(json.dumps({"slots": slots, "order": "fixed", "actions": ["ask"]}))
    done = run("chat", "task.yaml", "--beliefs", stdin="bill 4012 8888 8888 1881\n#4012888888881881\n")
    shown = [line for line in done.stdout.splitlines() if not line.startswith("Agent:")]
    assert "completed" in done.stdout and "8888" not in "".join(shown).replace(" ", "")
    assert "8888" not in run("chat", "task.yaml", "--known", "card:4012888888881881").stderr
