"""The options and the log of `sayagain chat`."""

import pytest
from typer.testing import CliRunner

from sayagain.cli import app
from sayagain.errors import InputError
from sayagain.runtime.call import Call
from sayagain.runtime.log import CallLog, LogReader


@pytest.fixture
def chat(tmp_path):
    task = tmp_path / "task.yaml"
    task.write_text('slots: {town: {values: ["Newton, South", Leeds, York]}}')
    arguments = ["chat", str(task), "--log", str(tmp_path / "calls.jsonl")]
    return lambda *more, typed="": CliRunner().invoke(app, [*arguments, *more], typed, catch_exceptions=False)


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ('"Newton, South",Leeds', ("Newton, South", "Leeds")),
        ('Leeds, "Newton, South"', ("Leeds", "Newton, South")),
        ("Leeds,York", ("Leeds", "York")),
    ],
)
def test_an_option_in_quotation_marks_may_hold_a_comma(chat, tmp_path, written, options):
    assert chat("--options", f"town={written}").exit_code == 0
    assert [call.options for call in LogReader(tmp_path / "calls.jsonl")] == [{"town": options}]


def test_an_unclosed_quotation_mark_is_refused(chat):
    with pytest.raises(InputError, match="--options"):
        chat("--options", 'town="Newton, South')


def test_the_log_is_closed_after_a_fault(chat, monkeypatch):
    closed = []
    monkeypatch.setattr(CallLog, "close", lambda log: closed.append(log))
    monkeypatch.setattr(Call, "hear", lambda call, text: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        chat(typed="Leeds\n")
    assert len(closed) == 1
