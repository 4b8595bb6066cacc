"""Yes and no, and requests for a repeat or a person."""

from dataclasses import replace
from typing import Literal

from sayagain.dialog.exchange import Reply
from sayagain.language.lists import TIED
from sayagain.language.meaning import UNHEARD, Mention
from sayagain.language.utterance import Context, Cue, Find, Utterance, doubted, mention_of
from sayagain.task.schema import Task

INSISTED = 0.5
"""The trust in "no, Dalton" when Dalton was read: it may be the same mishearing once more."""


def answer_in(said: Utterance, context: Context) -> bool | None:
    """Return the caller's yes or no, or None if there is none or the prompt put nothing to them."""
    move = context.move
    if not move.reads and not move.options:
        return None
    stances = [_stance(said, find) for find in said.finds("yes", "agree", "no", "wrong", "neither")]
    stated = [stance for stance in stances if stance is not None]
    if False in stated:
        # "Yes, no, wait" ends on a no. "No, that's right" could be either.
        return None if stated[-1] and not said.finds("value") else False
    if said.finds("negation") and not (
        stances or said.strays() or said.finds("value", "any", "person", "unsure", "repeat")
    ):
        return False  # "It isn't."
    if move.act == "relax" and said.finds("any"):
        return True
    hesitant = said.finds("unsure", "restart", "repeat", "negation") or (
        said.finds("correction") and not said.finds("yes")
    )
    if said.finds("negation") and said.finds("yes") and (said.finds("value") or move.asks):
        hesitant = False
    return True if stated and not move.options and not hesitant and not _objects(said) else None


def _objects(said: Utterance) -> bool:
    """Tell whether a yes is taken back, as in "yes, but it's Manchester" where that is not listed."""
    objects = any(said.has("objection", index) for index in range(1, len(said)))
    return objects and said.strays() > 0 and not said.finds("value")


def _stance(said: Utterance, find: Find) -> bool | None:
    negated = _follows_negation(said, find)
    if find.role == "wrong":
        return None if negated else False
    if find.role in ("no", "neither"):
        # "There is no parking" is not a refusal.
        qualifies = said.is_stray(find.end) and not said.pause_before(find.end)
        return None if qualifies and any(said.role(index) is None for index in range(find.start)) else False
    if negated:
        return None if said.has("certain", find.start) else False
    if find.role == "yes":
        return True
    questions = find.end == len(said) and said.text.rstrip().endswith("?") and find.start > 0
    return None if said.strays() or questions else True


def _follows_negation(said: Utterance, find: Find) -> bool:
    for index in range(find.start - 1, max(-1, find.start - 5), -1):
        if said.pause_before(index + 1) or said.role(index) not in (None, "filler", "negation"):
            return False
        if said.role(index) == "negation":
            return True
    return False


def request_in(said: Utterance) -> Literal["repeat", "person"] | None:
    strays = said.strays()
    vague = [
        Find(index, index + 1)
        for index in range(len(said))
        if said.has("somebody", index) and said.is_stray(index)
    ]
    for find in [*said.finds("person"), *vague]:
        to_talk = any(said.has("contact", index) for index in range(len(said)))
        # "The agent told me Leeds" asks for nobody.
        plain = strays <= 1 and (not said.finds("value") or said.pause_before(find.end))
        if not _follows_negation(said, find) and (plain or to_talk or find.end - find.start > 1):
            return "person"
    if said.finds("value"):
        return None
    if said.finds("repeat") and strays <= 3:
        return "repeat"
    spoken = tuple(word for index, word in enumerate(said.words) if said.role(index) != "filler")
    return "repeat" if spoken in said.lexicon.grammar["puzzled"].meanings else None


def _takes_back(said: Utterance, mentions: list[Mention], context: Context) -> bool:
    """Tell whether the caller corrects a held value, as in "no, it ends in nine" or "actually, York"."""
    held = context.move.reads or context.held
    differs = any(
        not one.denied
        and one.slot in held
        and held[one.slot][one.part] not in (UNHEARD, one.hypotheses[0][0])
        for one in mentions
        if one.trust >= INSISTED
    )
    return differs and any(find.start == 0 for find in said.finds("no", "wrong", "correction"))


def reconciled(reply: Reply, said: Utterance, cues: list[Cue], task: Task, context: Context) -> Reply:
    """Make the answer and the mentions agree about what was read to the caller."""
    reads, answer = context.move.reads, reply.answer
    mentions = [*reply.mentions, *_blamed(said, cues, reply, context)]

    def repeats(mention: Mention) -> bool:
        parts = reads.get(mention.slot, ())
        return mention.part < len(parts) and parts[mention.part] == mention.hypotheses[0][0]

    if answer is None and not context.move.options and _takes_back(said, mentions, context):
        answer = False
    for slot in reads:
        denials = [mention for mention in mentions if mention.slot == slot and mention.denied]
        if denials and all(map(repeats, denials)):
            answer = False
    # Denying a number does not deny each of its digits.
    mentions = [one for one in mentions if not one.denied or task.slots[one.slot].is_closed_list]
    offered = [mention for mention in mentions if mention.slot in reads and not mention.denied]
    parts_read = len(context.move.piece or ()) or sum(map(len, reads.values()))
    insists = answer is False and context.move.act != "relax" and all(map(repeats, offered))
    others = [mention for mention in mentions if mention not in offered]
    if insists and len(offered) >= parts_read > 0:
        if len(offered) == 1 and len(offered[0].hypotheses) > 1 and offered[0].trust == TIED:
            # "No, Reed" after "Reed, R E E D?" means the one that sounds the same.
            mentions = [*others, replace(offered[0], hypotheses=offered[0].hypotheses[1:])]
        else:
            answer, mentions = None, [*others, *doubted(tuple(offered), INSISTED)]
    elif insists and len(reads) > 1 and all(task.slots[one.slot].is_closed_list for one in offered):
        # "No, I said Dalton" after several values: something is wrong, but these words do not say what.
        mentions = others
    return replace(reply, answer=answer, mentions=tuple(mentions))


def _blamed(said: Utterance, cues: list[Cue], reply: Reply, context: Context) -> list[Mention]:
    """Return a denial of the value read for a slot that the caller blames: "the destination is wrong"."""
    reads = context.move.reads
    named = {slot for cue in cues if cue.names and len(cue.slots) == 1 for slot in cue.slots if slot in reads}
    if reply.answer is not False or len(reads) < 2 or len(named) != 1 or reply.mentions:
        return []
    if any(_stance(said, find) for find in said.finds("agree")):  # "no, the origin is fine"
        return []
    return [replace(mention_of(slot, 0, reads[slot][0]), denied=True) for slot in named]
