"""A reply with numbers in place of names, as kernels read it. `translate` converts to and from `Reply`."""

from typing import Annotated, NamedTuple

import numpy as np

from sayagain.acts import SPEECH
from sayagain.kernels import Array, Record, kernel
from sayagain.language.meaning import FAINT, INEXACT, MOST_SHARES
from sayagain.models.tables import LOST, Model

N_BEST = 5


class NumberedMention(Record):
    """An N-best list for one part of a slot."""

    part: int
    method: int
    marked: bool
    """If not, the part may as well be that of any slot with the same values."""
    denied: bool
    second_choice: bool
    """Understanding judged another slot likelier."""
    trust: float
    slot_confidence: float
    """The chance that it is for this slot, which is CL_NLU. `trust` includes it."""
    count: int
    is_near: bool
    """It is a near match, and so has `shares`. Otherwise it has at most N_BEST values."""
    is_pooled: bool
    """It is an open slot's, and its shares are from every attempt so far; see `dialog.attempts`."""
    values: Annotated[Array, int, MOST_SHARES]
    scores: Annotated[Array, float, MOST_SHARES]
    """NaN where there is none."""
    shares: Annotated[Array, float, MOST_SHARES]


class ReplyHead(Record):
    silent: bool
    restates: bool
    skips: bool
    """The caller declines to give the slot that the prompt is about."""
    answer: int
    """YES, NO or LOST."""
    answer_score: float
    count: int
    """How many mentions there are."""


class NumberedReply(NamedTuple):
    head: ReplyHead
    mentions: Array


def new_reply(model: Model) -> NumberedReply:
    """Make an empty reply, with room to affirm and to deny each part."""
    head = ReplyHead.new(answer=LOST, answer_score=np.nan)
    return NumberedReply(head, NumberedMention.zeros(2 * len(model.parts) + 1))


@kernel
def is_guess(mention: NumberedMention) -> bool:
    """Tell whether a mention is too doubtful to count as naming the value. It is still weighed."""
    return mention.second_choice or mention.trust < FAINT * mention.slot_confidence


@kernel
def is_exact(mention: NumberedMention) -> bool:
    """Tell whether the caller used the value's own words, and not a near match."""
    is_plain = not mention.is_near or (mention.is_pooled and mention.shares[0] > INEXACT)
    return is_plain and mention.trust > INEXACT * mention.slot_confidence


@kernel
def clarity_of(mention: NumberedMention) -> float:
    """Give the chance that the words mean the mention's first value, supposing that they mean a value."""
    return mention.shares[0] if mention.is_near else 1.0


@kernel
def clear(reply: NumberedReply) -> None:
    head = reply.head
    head.silent, head.skips, head.answer, head.answer_score, head.count = False, False, LOST, np.nan, 0


@kernel
def add_copy(reply: NumberedReply, original: NumberedMention) -> NumberedMention:
    """Append a copy of a mention and return it. It goes by field, since Numba copies a record by the byte."""
    copy = reply.mentions[reply.head.count]
    reply.head.count += 1
    copy.part, copy.method, copy.count = original.part, original.method, original.count
    copy.marked, copy.denied, copy.second_choice = original.marked, original.denied, original.second_choice
    copy.trust, copy.slot_confidence = original.trust, original.slot_confidence
    copy.is_near, copy.is_pooled = original.is_near, original.is_pooled
    for entry in range(original.count):
        copy.values[entry], copy.scores[entry] = original.values[entry], original.scores[entry]
        copy.shares[entry] = original.shares[entry]
    return copy


@kernel
def add_mention(reply: NumberedReply, part: int, value: int) -> NumberedMention:
    """Append a plain mention of one value, and return it to be adjusted."""
    mention = reply.mentions[reply.head.count]
    reply.head.count += 1
    mention.part, mention.method, mention.count = part, SPEECH, 1
    mention.marked, mention.denied, mention.second_choice = True, False, False
    mention.trust, mention.slot_confidence, mention.is_near, mention.is_pooled = 1.0, 1.0, False, False
    mention.values[0], mention.scores[0] = value, np.nan
    return mention
