"""From a call's messages to exchanges, each a prompt that is placed and the whole reply to it."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from sayagain.fitting.exports.shared import Message
from sayagain.fitting.placing import Placer
from sayagain.inputs import limits
from sayagain.inputs.text import tidy
from sayagain.language.meaning import Move

_FALSE_START = 3
"""An agent that is cut off within so many words has asked nothing, and the caller's reply goes on."""


class Exchange(NamedTuple):
    prompt: str
    move: Move | None
    reply: str = ""
    """Empty is silence."""
    score: float | None = None
    is_keyed: bool = False


def exchanges(messages: Iterable[Message], placer: Placer, today: date) -> Iterator[Exchange]:
    """Pair prompts with replies. Words before any prompt, and a last prompt with no reply, are left out."""
    prompt, move = "", None
    for is_agent, group in groupby(filter(_counts, messages), lambda each: each.source == "agent"):
        pieces = list(group)
        if is_agent:
            prompt = ""
            for piece in pieces:
                # No export marks a silence, but an agent that repeats its question has met one.
                if prompt.endswith("?") and (asked := _placed(prompt, move, placer, today)):
                    if _placed(piece.text, asked, placer, today) == asked and asked.asks:
                        yield Exchange(prompt, asked)
                        prompt, move = "", asked
                prompt = tidy(f"{prompt} {piece.text}")[-limits.PROMPT_LENGTH :]
        elif prompt:
            move = _placed(prompt, move, placer, today)
            yield _answered(prompt, move, pieces)


def _counts(message: Message) -> bool:
    words = len(message.text.split())
    is_false_start = message.interrupted and words <= _FALSE_START and "?" not in message.text
    return message.source == "keypad" or (words > 0 and not is_false_start)


def _placed(prompt: str, previous: Move | None, placer: Placer, today: date) -> Move | None:
    """Place a prompt. In "Your ZIP code? Could you spell it?" the second question is about the first."""
    if earlier := prompt.rstrip("? ").rpartition("?")[0]:
        previous = placer.move(f"{earlier}?", previous, today)
    return placer.move(prompt, previous, today)


def _answered(prompt: str, move: Move | None, pieces: Sequence[Message]) -> Exchange:
    """Join a reply's pieces. It is as doubtful as the worst of them."""
    return Exchange(
        prompt,
        move,
        tidy(" ".join(piece.text for piece in pieces)),
        min((piece.score for piece in pieces if piece.score is not None), default=None),
        any(piece.source == "keypad" for piece in pieces),
    )
