"""A call as lines of text."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import UNHEARD, Mention
from sayagain.runtime.call import Call
from sayagain.runtime.masking import masked_values
from sayagain.runtime.records import CallRecord
from sayagain.runtime.values import HostValue

_HYPOTHESES_SHOWN = 3
_SEVERAL = re.compile(r'\[("[^"\\\x00-\x1f]*"(, (?=")|(?=])))*]')
"""How a record holds the values of a slot that takes several."""
_REQUESTS = {
    "repeat": "asks to hear it again",
    "person": "asks for a person",
    "wait": "asks for a moment",
    "question": "asks a question",
    "options": "asks for the options",
    "skip": "asks to skip it",
    "restart": "asks to start again",
    "cancel": "cancels the call",
}


def transcript(call: CallRecord) -> Iterator[str]:
    if call.goal is not None:
        yield f"Wants:   {values_text(call.goal)}"
    for turn in call.turns:
        yield f"Agent:   {turn.prompt}"
        yield f"  why:   {turn.reason}"
        if turn.said:
            yield f"Caller:  {said_text(turn.said)}"
        if turn.heard.transcripts:
            yield f'  words: "{turn.heard.transcripts[0][0]}"'
        yield f"  heard: {reply_text(turn.heard)}"
    outcome = (
        call.outcome
        if call.success is None or call.outcome != "completed"
        else "success"
        if call.success
        else "wrong"
    )
    reward = "" if call.reward is None else f", reward {call.reward:.1f}"
    yield f"Ended:   {outcome} after {len(call.turns)} turns{reward}. {call.reason}"
    yield f"Values:  {values_text(call.values) or 'none'}"


def ending_lines(call: Call, hidden: Collection[str]) -> Iterator[str]:
    """Say what a live call came to, with the `hidden` slots masked."""
    yield f"The call was {call.outcome}. Values: {values_text(masked_values(call.values, hidden)) or 'none'}"
    if call.course.identification:
        yield f"Identified as: {call.identity or 'nobody'}"
    if changes := masked_values(call.changes, hidden):
        yield f"The caller objected to known values, and gave: {values_text(changes)}"
    for record in call.records:
        cells = {column: cell for column, cell in record.items() if cell}
        yield f"Found: {values_text(masked_values(cells, hidden))}"


def beliefs_text(beliefs: Mapping[str, list[tuple[HostValue, float]]]) -> Iterator[str]:
    for name, entries in beliefs.items():
        if shown := [f"{value_text(value)} {chance:.0%}" for value, chance in entries[:3] if chance >= 0.005]:
            yield f"  {name}: {', '.join(shown)}"


def values_text(values: Mapping[str, HostValue]) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in values.items())


def value_text(value: HostValue) -> str:
    if isinstance(value, str) and _SEVERAL.fullmatch(value):
        value = json.loads(value)
    if isinstance(value, list):
        return ", ".join(value) or "(none)"
    return "(any)" if value is None else "(not on the list)" if value == UNHEARD else value


def said_text(reply: Reply, separator: str = "; ") -> str:
    return reply_text(reply, separator, "(names no value)")


def reply_text(reply: Reply, separator: str = "; ", empty: str = "(no match)") -> str:
    if reply.silent:
        return "(silence)"
    pieces = [] if reply.answer is None else [_scored("yes" if reply.answer else "no", reply.answer_score)]
    for (name, denied), group in groupby(reply.mentions, lambda mention: (mention.slot, mention.denied)):
        pieces.append(f"{name} {'is not' if denied else '='} {_mentioned(list(group))}")
    if reply.request:
        pieces.append(f"({_REQUESTS[reply.request]})")
    return separator.join(pieces) or empty


def _mentioned(mentions: list[Mention]) -> str:
    if len(mentions) > 1:
        return " ".join(value_text(mention.hypotheses[0][0]) for mention in mentions).strip()
    texts = [_scored(value_text(value), score) for value, score in mentions[0].hypotheses]
    if len(texts) > _HYPOTHESES_SHOWN + 1:
        texts[_HYPOTHESES_SHOWN:] = [f"{len(texts) - _HYPOTHESES_SHOWN} more"]
    return " or ".join(texts)


def _scored(text: str, score: float | None) -> str:
    return text if score is None else f"{text} ({score:.2f})"
