"""A caller's objections to values that the host vouches for. The host is told, and the values stay."""

from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import UNHEARD
from sayagain.language.utterance import values_of
from sayagain.runtime.engine import Engine
from sayagain.runtime.values import Values

_MEANT = 0.5
"""A mention that is trusted less is likelier to be a stray word than an objection."""


def with_changes(reply: Reply, engine: Engine, values: Values) -> Reply:
    """Fill in a reply's `changes`."""
    changes: dict[str, str | None] = {}
    for slot in engine.names.slots_in(engine.belief.call.known):
        held = engine.names.held(engine.belief, slot)
        own = [one for one in reply.mentions if one.slot == slot and one.marked and one.trust >= _MEANT]
        given = {one.part: one for one in own if not (one.denied or (one.attempt and one.attempt.is_partial))}
        if any(held[part] not in values_of(one) for part, one in given.items()):
            parts = tuple(given[at].hypotheses[0][0] if at in given else each for at, each in enumerate(held))
            changes[slot] = None if UNHEARD in parts else values.text(slot, parts)
        elif replace(reply, mentions=tuple(own)).refuses({slot: held}):
            changes[slot] = None
    if not changes:
        return reply
    # The no of "no, my number has changed" is not about the values that were read out.
    is_about_them = all(one.slot in changes for one in reply.mentions)
    return replace(
        reply, changes=changes, answer=None if is_about_them and reply.answer is False else reply.answer
    )
