"""Words in an answer that look like a value which the list lacks: "Did you say Leeds?" "Yes, Manchester."

No word list can tell every such name from chatter. A yes that is lost costs a turn, and a false one a wrong
value, so the doubtful cases count as names.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from sayagain.dialog.exchange import Reply
from sayagain.language.lists import Listed
from sayagain.language.meaning import Move
from sayagain.language.utterance import Cue, Utterance, mention_of

LONGEST_NAME = 4


def names_unlisted(said: Utterance, lists: Sequence[Listed], cues: list[Cue], move: Move) -> bool:
    """Tell whether the caller seems to put other words in the place of a listed value that was read out.

    Call this before near matches are sought, since a name that is merely like the value may be another.
    """
    if move.act not in ("confirm", "read_back"):
        return False
    restated = {
        slot
        for find in said.finds("value")
        for slot, reading in find.readings.items()
        if move.reads.get(slot) == (reading[0].hypotheses[0][0],)
    }
    read = [(slot, listed) for listed in lists for slot in listed.slots if slot in move.reads]
    open_slots = {slot for slot, _ in read} - restated
    if not open_slots:
        return False
    leftovers = _leftovers(said)
    cued = {cue.end for cue in cues if not cue.slots.isdisjoint(open_slots)}
    return any(
        _looks_like_a_name(said, run, leftovers, cued)
        and not any(_may_be(said, run, listed, move.reads[slot][0]) for slot, listed in read)
        for run in leftovers
    )


def with_unlisted(reply: Reply, move: Move) -> Reply:
    """Adjust a reply that names something unlisted: drop its yes, or let its no deny the value read."""
    if reply.answer:
        return replace(reply, answer=None)
    (slot, parts), *others = move.reads.items()
    if reply.answer is False and not others and not reply.mentions:
        return replace(reply, mentions=(replace(mention_of(slot, 0, parts[0]), denied=True),))
    return reply


def _leftovers(said: Utterance) -> list[range]:
    """Return the runs of unexplained words, without the usual chatter. "Stoke on Trent" is one run."""
    left = [said.is_stray(index) and not said.has("chatter", index) for index in range(len(said))]
    runs: list[range] = []
    for is_left, group in groupby(range(len(said)), left.__getitem__):
        indices = list(group)
        start, stop = indices[0], indices[-1] + 1
        if is_left and runs and runs[-1].stop == start - 1 and said.has("name_link", start - 1):
            runs[-1] = range(runs[-1].start, stop)
        elif is_left:
            runs.append(range(start, stop))
    return runs


def _looks_like_a_name(said: Utterance, run: range, leftovers: list[range], cued: set[int]) -> bool:
    tokens = said.tokens[run.start : run.stop]
    opens_a_sentence = run.start == 0 or any(mark in tokens[0].gap for mark in ".?!")
    if any(token.written.istitle() for token in tokens[opens_a_sentence:]):
        return True
    if len(run) > LONGEST_NAME or said.lexicon.grammar["personal"].ends_at(said.words, run.start):
        return False
    if said.lexicon.common.issuperset(token.word for token in tokens):
        return len(run) <= 2 and len(leftovers) == 1 and not said.finds("value")
    rare = [one for one in leftovers if not said.lexicon.common.issuperset(said.words[one.start : one.stop])]
    return len(rare) == 1 or run.start in cued


def _may_be(said: Utterance, run: range, listed: Listed, value: str | None) -> bool:
    """Tell whether the words are some of the value's own, or are pronounced as it is."""
    words, vocabulary = said.words[run.start : run.stop], listed.vocabulary
    same = [*vocabulary.holding(said.lexicon.standard(words)), *vocabulary.pronounced_as(" ".join(words))]
    return value is not None and vocabulary.index_of.get(value) in same
