"""Replies in a call whose lists are narrowed. The tracker must get only the values that are left."""

from collections.abc import Iterator
from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, Mention, Move
from sayagain.language.utterance import values_of
from sayagain.runtime.scope import Scope

DOUBT = 0.5
"""The factor on the trust in a candidate that was not the first thing heard, or may be another slot's."""


def narrowed(reply: Reply, move: Move, scope: Scope) -> Reply:
    """Take out the values that are not candidates. Naming one is a "no" to the value read out."""
    if not (scope.lists or scope.lost_siblings):
        return reply
    mentions = tuple(kept for mention in reply.mentions for kept in _kept(mention, move, scope))
    refuses = any(each.denied and each.slot in scope.lists for each in set(mentions) - set(reply.mentions))
    return replace(reply, mentions=mentions, answer=None if refuses and reply.answer else reply.answer)


def _kept(mention: Mention, move: Move, scope: Scope) -> Iterator[Mention]:
    if not mention.marked and mention.slot in scope.lost_siblings:
        mention = replace(mention, trust=mention.trust * DOUBT)
    if mention.slot not in scope.lists:
        yield mention
        return
    if mention.trust < FAINT:  # among so few values, even a guess would look like a finding
        return
    values = {*scope.lists[mention.slot], None}
    inside = mention.among(values)
    kept = [value for value in values_of(mention) if value in values]
    if kept and kept[0] == mention.hypotheses[0][0]:
        yield inside
    elif mention.denied:
        return
    elif mention.slot in move.reads and all((value,) == move.reads[mention.slot] for value in kept):
        yield replace(mention, hypotheses=((move.reads[mention.slot][0], None),), shares=(), denied=True)
    elif kept:
        yield replace(inside, trust=mention.trust * DOUBT)
