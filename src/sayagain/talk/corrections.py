"""What a reply says about the values that the agent holds: restating, replacing or blaming them."""

from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.lists import TIED
from sayagain.language.meaning import UNHEARD, Mention
from sayagain.language.utterance import Context, Cue, Utterance, doubted, mention_of, values_of
from sayagain.talk.clauses import clause_at, clauses_of
from sayagain.talk.ruling_out import is_negated
from sayagain.task.schema import Task

INSISTED = 0.5
"""The trust in "no, Dalton" when Dalton was read: it may be the same mishearing once more."""


def reconciled(reply: Reply, said: Utterance, cues: list[Cue], task: Task, context: Context) -> Reply:
    """Make the answer and the mentions agree about what was read to the caller."""
    reads, answer = context.move.reads, reply.answer
    blamed = _blamed(said, cues, reply, context)
    singled_out = [] if [*reads] == blamed else blamed  # else it is a plain no
    mentions = [*reply.mentions, *(one for slot in singled_out for one in _denial(slot, context))]

    def repeats(mention: Mention) -> bool:
        parts = reads.get(mention.slot, ())
        return mention.part < len(parts) and parts[mention.part] == mention.hypotheses[0][0]

    if blamed and reads.keys().isdisjoint(blamed):
        answer = None  # their "wrong" was not about what was read out
    elif blamed:
        answer = False
    if answer and reply.request not in (None, "question", "person"):
        answer = None  # "Okay, what?"
    if answer is None and not context.move.options and _takes_back(said, mentions, context):
        answer = False
    if answer and context.move.act in ("confirm", "read_back"):
        answer = _what_is_left_of_a_yes(said, cues, mentions, context)
    for slot in reads:
        denials = [mention for mention in mentions if mention.slot == slot and mention.denied]
        if denials and all(map(repeats, denials)):
            answer = False
    mentions = _with_whole_denials(mentions, task, context)
    offered = [mention for mention in mentions if mention.slot in reads and not mention.denied]
    parts_read = len(context.move.piece or ()) or sum(map(len, reads.values()))
    insists = answer is False and context.move.act != "relax" and all(map(repeats, offered))
    insists &= not any(one.attempt for one in offered)  # "no, Reed" leaves Reid, which the kind will find
    others = [mention for mention in mentions if mention not in offered]
    if insists and len(offered) >= parts_read > 0:
        if len(offered) == 1 and len(offered[0].hypotheses) > 1 and offered[0].trust == TIED:
            # "No, Reed" after "Reed, R E E D?" means the one that sounds the same.
            mentions = [*others, offered[0].among(values_of(offered[0])[1:])]
        else:
            answer, mentions = None, [*others, *doubted(tuple(offered), INSISTED)]
    elif insists and len(reads) > 1 and all(task.slots[one.slot].is_closed_list for one in offered):
        # "No, I said Dalton" after several values: something is wrong, but these words do not say what.
        mentions = others
    restates = answer is None and bool(offered) and all(map(repeats, offered))
    return replace(reply, answer=answer, mentions=tuple(mentions), restates=restates)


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


def _what_is_left_of_a_yes(
    said: Utterance, cues: list[Cue], mentions: list[Mention], context: Context
) -> bool | None:
    """Return the answer of a caller who said yes, but may have replaced a value or meant only some."""
    reads, clauses = context.move.reads, clauses_of(said)
    named = [one for one in mentions if one.slot in reads and not one.denied]
    if any(reads[one.slot][one.part] not in values_of(one) for one in named):
        if said.finds("correction") or any(clause.has(said, "contrast") for clause in clauses):
            return False  # "Yes, but at four."
        return True if said.finds("yes") else None  # "Bolton is fine."
    about = {one.slot for one in named} | {
        slot
        for cue in cues
        if cue.names and clause_at(clauses, cue.start).mood == "statement"
        for slot in cue.slots & reads.keys()
    }
    return None if about and about != reads.keys() and not said.finds("yes") else True  # "The day is right."


def _blamed(said: Utterance, cues: list[Cue], reply: Reply, context: Context) -> list[str]:
    """Return the slots that the caller names as wrong, with no other value: "the time is wrong"."""
    move, clauses = context.move, clauses_of(said)
    if move.act == "relax":
        return []
    given = {mention.slot for mention in reply.mentions}
    nouns = [cue for cue in cues if cue.names and len(cue.slots) == 1]
    blamed = []
    for cue in nouns:
        (slot,), clause = cue.slots, clause_at(clauses, cue.start)
        is_held = UNHEARD not in move.reads.get(slot, context.held.get(slot, (UNHEARD,)))
        if not is_held or slot in given or slot in move.asks or clause.mood == "inquiry":
            continue
        verdict = _verdict_on(said, cue, clause.words)
        is_bare = verdict is None and reply.answer is False and not given and not said.finds("agree")
        if verdict is False or (is_bare and slot in move.reads):  # "No, the time."
            blamed.append(slot)
    return list(dict.fromkeys(blamed))


def _verdict_on(said: Utterance, cue: Cue, clause: range) -> bool | None:
    """Return whether the words nearest to a slot's name call it right or wrong, if they do either."""
    turns = [index for index in clause if said.has("contrast", index)]
    start = max([clause.start, *(index + 1 for index in turns if index < cue.start)])
    stop = min([clause.stop, *(index for index in turns if index >= cue.end)])
    # An adjective just before the name decides; then what follows it, and then what comes earlier.
    for index in (cue.start - 1, *range(cue.end, stop), *range(cue.start - 2, start - 1, -1)):
        owner = said.owners[index] if index >= start else None
        if owner and (owner.role == "agree" or (owner.role == "yes" and index >= cue.end)):
            return not is_negated(said, owner.start)
        if index >= start and (said.role(index) == "wrong" or said.has("change", index)):
            return is_negated(said, index)
    negations = [index for index in range(start, stop) if said.role(index) == "negation"]
    is_bare = all(not said.is_stray(index) or said.has("suits", index) for index in range(start, stop))
    return False if negations and is_bare else None  # "Not that day."


def _denial(slot: str, context: Context) -> list[Mention]:
    parts = context.move.reads.get(slot) or context.held[slot]
    return [replace(mention_of(slot, index, part), denied=True) for index, part in enumerate(parts)]


def _with_whole_denials(mentions: list[Mention], task: Task, context: Context) -> list[Mention]:
    """Keep the denial of a number or a date only where it tells which held value is wrong, and then whole."""
    kept = [one for one in mentions if not one.denied or len(task.slots[one.slot].parts) == 1]
    held = {**context.held, **context.move.reads}
    for slot in dict.fromkeys(one.slot for one in mentions if one not in kept):
        parts = held.get(slot, (UNHEARD,))
        if UNHEARD not in parts and [slot] != [*context.move.reads] and slot not in context.move.asks:
            if all(one.denied and parts[one.part] in values_of(one) for one in mentions if one.slot == slot):
                kept += _denial(slot, context)
    return kept
