"""From a call's messages to exchanges, each a prompt that is placed and the whole reply to it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby, zip_longest
from typing import NamedTuple

from sayagain.fitting.exports.shared import Message
from sayagain.fitting.placing import Placer
from sayagain.fitting.wording import Wording
from sayagain.inputs import limits
from sayagain.inputs.text import tidy
from sayagain.language.meaning import Move
from sayagain.runtime.masking import MASK

_FALSE_START = 3
"""An agent that is cut off within so many words has asked nothing, and the caller's reply goes on."""
_SENTENCE_END = re.compile(r"(?:[?!]|(?<!\.)\.)[\"'”» ]*$")
_SPOKEN_OVER = "the caller spoke before a prompt was over"
_CUT = "the agent may have spoken before a reply was over"


class Exchange(NamedTuple):
    prompt: str
    move: Move | None
    reply: str = ""
    """Empty is silence."""
    score: float | None = None
    is_keyed: bool = False
    doubt: str = ""
    """Why the reply cannot be taken for the whole answer to the prompt, if it cannot."""


class _Turn(NamedTuple):
    """The agent's messages in a row, and the caller's that follow them."""

    prompt: list[Message]
    reply: list[Message]


def exchanges(messages: Iterable[Message], placer: Placer, today: date) -> list[Exchange]:
    """Pair prompts with replies. Words before any prompt, and a last prompt with no reply, are left out."""
    turns = _joined(_turns(messages), placer.wording)
    found = [*_paired(turns, placer, today)]
    is_punctuated = any(_is_finished(each.prompt) for each in found)
    return [
        each._replace(doubt=each.doubt or _doubt(each, following, is_punctuated, placer))
        for each, following in zip_longest(found, found[1:])
    ]


def _turns(messages: Iterable[Message]) -> list[_Turn]:
    turns: list[_Turn] = []
    for is_agent, group in groupby(filter(_is_kept, messages), lambda each: each.source == "agent"):
        if is_agent:
            turns.append(_Turn([*group], []))
        elif turns:
            turns[-1].reply.extend(group)
    return turns


def _joined(turns: Sequence[_Turn], wording: Wording) -> list[_Turn]:
    """Put together what one side said around the other's "mm-hmm"."""
    joined = [*turns[:1]]
    for turn in turns[1:]:
        last, prompt = joined[-1], _text(turn.prompt)
        reply = _text(last.reply)
        if (
            _runs_on(last.prompt[-1].text, prompt)
            and wording.is_backchannel(reply)
            and not _is_keyed(last.reply)
        ):
            joined[-1] = _Turn(last.prompt + turn.prompt, turn.reply)
        elif (
            turn.reply
            and "?" not in prompt
            and wording.is_backchannel(prompt)
            and _adds_to(reply, _text(turn.reply), wording)
        ):
            last.reply.extend(turn.reply)
        else:
            joined.append(turn)
    return joined


def _paired(turns: Iterable[_Turn], placer: Placer, today: date) -> Iterator[Exchange]:
    move = None
    for turn in turns:
        prompt, was_heard_out = "", False
        for piece in turn.prompt:
            # No export marks a silence, but an agent that repeats its question has met one.
            if was_heard_out and placer.wording.repeats(piece.text, prompt):
                asked = _placed(prompt, move, placer, today)
                if asked and asked.asks and _placed(piece.text, asked, placer, today) == asked:
                    yield Exchange(prompt, asked)
                    prompt, move = "", asked
            prompt = tidy(f"{prompt} {piece.text}")[-limits.PROMPT_LENGTH :]
            was_heard_out = prompt.endswith("?") and not piece.interrupted
        if turn.reply:
            move = _placed(prompt, move, placer, today)
            yield _answered(prompt, move, turn.reply)


def _doubt(exchange: Exchange, following: Exchange | None, is_punctuated: bool, placer: Placer) -> str:
    """Say why a reply may not be the whole answer, as when the next exchange only continues this one."""
    move, wording = exchange.move, placer.wording
    if move is None or not exchange.reply:
        return ""
    is_no_answer = not placer.takes_yes_or_no(move) and wording.is_backchannel(exchange.reply)
    if is_no_answer and is_punctuated and not _is_finished(exchange.prompt):
        return _SPOKEN_OVER
    is_assent = is_no_answer and not wording.is_hesitation(exchange.reply)
    if is_assent and wording.asks_again(exchange.prompt):
        return "a reply only says that the caller is there"
    if following is None or _is_masked(following.prompt):
        return ""
    if _runs_on(exchange.prompt, following.prompt):
        return _SPOKEN_OVER
    if following.move:
        return ""
    if is_assent:
        return _SPOKEN_OVER
    between = following.prompt
    asks_nothing_new = "?" not in between or wording.is_backchannel(between) or wording.invites_more(between)
    return _CUT if asks_nothing_new and _adds_to(exchange.reply, following.reply, wording) else ""


def _adds_to(reply: str, more: str, wording: Wording) -> bool:
    """Tell whether a caller's next words may belong to their reply, as a "thank you" does not."""
    return not wording.is_backchannel(more) or wording.is_hesitation(reply)


def _is_finished(text: str) -> bool:
    return _SENTENCE_END.search(text) is not None


def _runs_on(first: str, second: str) -> bool:
    """Tell whether two texts are one sentence. With no punctuation at all, there is no telling."""
    return not _is_finished(first) and not _is_masked(first) and second[:1].islower() and _is_finished(second)


def _is_masked(text: str) -> bool:
    return MASK in text.split()


def _is_keyed(pieces: Iterable[Message]) -> bool:
    return any(piece.source == "keypad" for piece in pieces)


def _text(pieces: Iterable[Message]) -> str:
    return tidy(" ".join(piece.text for piece in pieces))


def _is_kept(message: Message) -> bool:
    """Tell whether a message is neither empty nor a false start of the agent's."""
    words = len(message.text.split())
    is_false_start = message.interrupted and words <= _FALSE_START and "?" not in message.text
    return message.source == "keypad" or (words > 0 and not is_false_start)


def _placed(prompt: str, previous: Move | None, placer: Placer, today: date) -> Move | None:
    """Place a prompt. In "Your ZIP code? Could you spell it?" the second question is about the first."""
    if _is_masked(prompt):
        return None
    if earlier := prompt.rstrip("? ").rpartition("?")[0]:
        previous = placer.move(f"{earlier}?", previous, today)
    return placer.move(prompt, previous, today)


def _answered(prompt: str, move: Move | None, pieces: Sequence[Message]) -> Exchange:
    """Join a reply's pieces. It is as doubtful as the worst of them."""
    reply = _text(pieces)
    return Exchange(
        prompt,
        move,
        reply,
        min((piece.score for piece in pieces if piece.score is not None), default=None),
        _is_keyed(pieces),
        "a prompt or a reply is masked" if _is_masked(f"{prompt} {reply}") else "",
    )
