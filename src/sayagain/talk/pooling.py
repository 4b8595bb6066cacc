"""Weighing what a caller just said for an open slot together with their earlier attempts."""

from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, INEXACT, MOST_SHARES, Attempt, Mention
from sayagain.language.nearness import EditModel
from sayagain.language.utterance import Context
from sayagain.slots.open import NEGLIGIBLE, OpenSlot, Weighed
from sayagain.talk.nbest import ONE_RANK_DOWN, rounded
from sayagain.task.schema import Task

_CHANGE_IF_ASKED, _CHANGE_IF_OBJECTING = 0.003, 0.2
"""The assumed chance that an attempt is at another value than the last, and no new try at the same."""
_MAY_BE_ANOTHER_SLOTS = 0.7
"""The most trust in words that could as well be for another slot."""


def pooled(reply: Reply, task: Task, context: Context, edit_model: EditModel) -> Reply:
    """Give each open slot's mention the likely values by all attempts, and drop those that have none."""
    mentions, seen = [], set()
    for mention in reply.mentions:
        slot = task.slots[mention.slot]
        if not isinstance(slot, OpenSlot):
            mentions.append(mention)
        elif mention.denied or (mention.attempt is None and _is_an_option(mention, context)):
            if slot.standard(mention.hypotheses[0][0] or "") is not None:
                mentions.append(replace(mention, attempt=None, hypotheses=mention.hypotheses[:1], shares=()))
        elif mention.slot not in seen and mention.trust >= FAINT:
            seen.add(mention.slot)
            mentions += _with_earlier_attempts(slot, mention, reply.answer, context, edit_model)
    return replace(reply, mentions=tuple(mentions))


def _with_earlier_attempts(
    slot: OpenSlot, mention: Mention, answer: bool | None, context: Context, edit_model: EditModel
) -> list[Mention]:
    attempt = replace(mention.attempt or _attempt_of_values(mention), is_keyed=mention.method == "keypad")
    trust = mention.trust if mention.marked else min(mention.trust, _MAY_BE_ANOTHER_SLOTS)
    mention, score = replace(mention, marked=True, trust=trust), mention.hypotheses[0][1]
    if context.move.options and mention.slot in context.move.asks and answer is not False:
        if pick := _pick(slot.weigh([replace(attempt, change=1.0)], edit_model), mention, context):
            return [pick]
    earlier = context.attempts.get(mention.slot, ()) if attempt.change < 1 else ()
    is_another_try = answer or (answer is None and context.in_focus(mention.slot))
    change = _CHANGE_IF_ASKED if is_another_try else _CHANGE_IF_OBJECTING
    attempt = replace(attempt, change=change if earlier else 1.0)
    weighed = slot.weigh([*earlier, attempt], edit_model)
    attempt = replace(attempt, doubtful=weighed.doubtful, is_partial=bool(weighed.begun))
    if weighed.begun:
        return [replace(mention, hypotheses=((weighed.begun, score),), shares=(), attempt=attempt)]
    ranked = sorted(weighed.shares.items(), key=lambda item: -item[1])[:MOST_SHARES]
    ranked = [(value, share) for value, share in ranked if share >= NEGLIGIBLE]
    if not ranked:
        return []
    # Words that may not have been meant leave room for other values. Up to INEXACT, a yes is needed anyway.
    meant = min(trust / INEXACT, 1.0)
    hypotheses = tuple((value, None if place else score) for place, (value, _) in enumerate(ranked))
    shares = tuple(rounded(meant * share) for _, share in ranked)
    return [replace(mention, hypotheses=hypotheses, shares=shares, attempt=attempt)]


def _attempt_of_values(mention: Mention) -> Attempt:
    """Make an attempt of a host's own N-best list."""
    texts = tuple(value or "" for value, _ in mention.hypotheses)
    return Attempt(texts, tuple(ONE_RANK_DOWN ** (2 * place) for place in range(len(texts))))


def _is_an_option(mention: Mention, context: Context) -> bool:
    return mention.slot in context.move.asks and (mention.hypotheses[0][0],) in context.move.options


def _pick(weighed: Weighed, mention: Mention, context: Context) -> Mention | None:
    """Return the option that the caller said again, trusted as far as the words tell it from the other."""
    shares = {value: weighed.shares.get(value or "", 0.0) for (value,) in context.move.options}
    value = max(shares, key=shares.__getitem__)
    if shares[value] < max(weighed.shares.values(), default=1.0) / 2:
        return None
    lead = max((2 * shares[value] - sum(shares.values())) / sum(shares.values()), FAINT)
    return Mention(mention.slot, ((value, mention.hypotheses[0][1]),), trust=mention.trust * lead)
