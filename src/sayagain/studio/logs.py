"""A call log on the page: how it compares with the prediction, and the calls that failed."""

from collections import deque
from collections.abc import Collection
from pathlib import Path

from sayagain.evaluation.monitoring import Monitoring
from sayagain.inputs.text import count_of
from sayagain.report.monitoring import METHOD, drift_tables, drift_verdict
from sayagain.report.page import Block, Bullets, Details, Heading, Note, Table
from sayagain.report.transcript import reply_text, said_text, values_text
from sayagain.runtime.log import LogReader
from sayagain.runtime.masking import masked
from sayagain.runtime.records import CallRecord, TurnRecord

_MOST_SHOWN = 50
_ENDINGS = {"completed": "A wrong value", "transferred": "Transferred", "abandoned": "The caller hung up"}


def drift_blocks(result: Monitoring) -> list[Block]:
    remarks = [Bullets([f"{each}." for each in result.remarks])] if result.remarks else []
    figures, *others = drift_tables(result) or [Table((), ())]
    return [
        drift_verdict(result),
        *remarks,
        Details("Logged and predicted", [figures, Note(METHOD)]),
        *others,
    ]


def failed_call_blocks(log: Path, hidden: Collection[str]) -> list[Block]:
    """Show the latest calls that were not completed, or are known to have a wrong value."""
    reader, calls, failures = LogReader(log), 0, 0
    latest = deque[tuple[int, CallRecord]](maxlen=_MOST_SHOWN)
    for call in reader:
        calls += 1
        if call.outcome != "completed" or call.success is False:
            failures += 1
            latest.appendleft((reader.line, call))
    some = f" The latest {len(latest)} are shown." * (failures > len(latest))
    return [
        Heading("Calls that failed"),
        f"{failures:,} of {calls:,} failed.{some}",
        *(_call(line, masked(call, hidden)) for line, call in latest),
        Note("A wrong value counts only where the log says what was right, which a live call's does not."),
    ]


def _call(line: int, call: CallRecord) -> Details:
    rows = [
        (f"{number}. {turn.prompt}\n{turn.reason}", _words(turn), reply_text(turn.heard, "\n"))
        for number, turn in enumerate(call.turns, 1)
    ]
    faults = {number: fault for number, turn in enumerate(call.turns) if (fault := _fault(turn))}
    wanted = [f"The caller wanted {values_text(call.goal)}."] if call.goal else []
    ending, turns = _ENDINGS[call.outcome or "abandoned"], count_of(len(rows), "turn")
    return Details(
        f"{ending}: {turns}, on {call.today}, at line {line:,}",
        [
            *wanted,
            Table(("agent, and its reason", "caller said", "heard"), rows, faults=faults),
            f"{call.reason} Values: {values_text(call.values) or 'none'}.",
        ],
    )


def _words(turn: TurnRecord) -> str:
    if turn.heard.transcripts:
        return f"“{turn.heard.transcripts[0][0]}”"
    return said_text(turn.said, "\n") if turn.said else ""


def _fault(turn: TurnRecord) -> str:
    if turn.heard.kind == "no_match" and turn.move.act != "greet":
        return "Not understood."
    return "The caller said no to it." if turn.move.reads and turn.heard.answer is False else ""
