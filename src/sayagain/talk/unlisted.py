"""Words beside an answer that nothing explains: "Did you say Leeds?" "Yes, Manchester."

No word list can tell every such name or objection from chatter. A yes that is lost costs a turn, and a false
one a wrong value, so the doubtful cases count against the yes.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sayagain.dialog.exchange import Reply
from sayagain.language.lists import Listed
from sayagain.language.meaning import Move
from sayagain.language.utterance import Cue, Utterance, mention_of
from sayagain.talk.clauses import Clause, clause_at, clauses_of, unaccounted

_LONGEST_NAME = 4
"""In words."""
_FEW_WORDS = 2
"""As many words as lead up to a name in "it's the" or "I want"."""


class Leftovers(NamedTuple):
    """What the unexplained words of a reply to a check may be."""

    unlisted: bool = False
    """They look like a value that the list lacks, in place of the one read out."""
    unknown: bool = False
    """Some are no chatter, so they may be an objection."""


def leftovers_in(said: Utterance, lists: Sequence[Listed], cues: list[Cue], move: Move) -> Leftovers:
    """Judge the words that are left over in a reply to a confirmation or a read-back.

    Call this before near matches are sought, since a name that is merely like the value may be another.
    """
    if move.act not in ("confirm", "read_back"):
        return Leftovers()
    restated = {
        slot
        for find in said.finds("value")
        for slot, reading in find.readings.items()
        if move.reads.get(slot) == (reading[0].hypotheses[0][0],)
    }
    read = [(slot, listed) for listed in lists for slot in listed.slots if slot in move.reads]
    open_slots = {slot for slot, _ in read} - restated
    clauses = clauses_of(said)
    cued = {cue.end for cue in cues if not cue.slots.isdisjoint(open_slots)}
    runs = [
        run
        for run in _runs(said, clauses)
        if _may_be_offered(said, run, clause_at(clauses, run.start), cued)
        and not any(_may_be(said, run, listed, move.reads[slot][0]) for slot, listed in read)
    ]
    # A caller who has said outright that the value is right may go on to chat, but not to name another.
    agreeing = said.finds("yes", "agree")
    is_outright = said.finds("yes") and (len(agreeing) > 1 or agreeing[0].end - agreeing[0].start > 1)
    if is_outright:
        runs = [run for run in runs if _stands_out(said, run, clause_at(clauses, run.start), cued)]
    unknown = [index for run in runs for index in unaccounted(said, run, "framing")]
    # After a bare yes, even everyday words may go against it: "yeah, I'm going home".
    is_remark = bool(unknown) and not is_outright and not said.finds("value")
    return Leftovers(
        bool(open_slots) and any(_looks_like_a_name(said, run, runs, cued) for run in runs),
        is_remark or not said.lexicon.common.issuperset(said.words[index] for index in unknown),
    )


def with_leftovers(reply: Reply, leftovers: Leftovers, move: Move) -> Reply:
    """Drop a yes beside words that may go against it, and let a no with an unlisted name deny the value."""
    if reply.answer and any(leftovers):
        return replace(reply, answer=None)
    if reply.answer is False and leftovers.unlisted and len(move.reads) == 1 and not reply.mentions:
        ((slot, parts),) = move.reads.items()
        return replace(reply, mentions=(replace(mention_of(slot, 0, parts[0]), denied=True),))
    return reply


def _runs(said: Utterance, clauses: list[Clause]) -> list[range]:
    """Return the runs of unexplained words, without the usual chatter. "Stoke on Trent" is one run."""
    runs: list[range] = []
    for clause in clauses:
        for index in unaccounted(said, clause.words, "chatter", "change"):
            joins = runs and runs[-1].start in clause.words and said.skip("name_link", runs[-1].stop)
            start = runs.pop().start if joins == index else index
            runs.append(range(start, index + 1))
    return runs


def _may_be_offered(said: Utterance, run: range, clause: Clause, cued: set[int]) -> bool:
    """Tell whether words may bear on the answer. In "can I smoke?" they do not, but a name may."""
    if clause.mood != "proposal":
        return clause.mood == "statement"
    if _is_marked(said, run, clause, cued):
        return True
    is_last = all(said.role(index) == "filler" for index in range(run.stop, clause.words.stop))
    return is_last and said.follows("choosing", run.start)


def _is_marked(said: Utterance, run: range, clause: Clause, cued: set[int]) -> bool:
    """Tell whether a cue or a capital marks some words as a name."""
    return run.start in cued or (run.start > clause.words.start and said.tokens[run.start].written.istitle())


def _stands_out(said: Utterance, run: range, clause: Clause, cued: set[int]) -> bool:
    """Tell whether some words are marked as a name, or are nearly all that their clause has to say."""
    others = sum(said.role(index) is None and index not in run for index in clause.words)
    return others <= _FEW_WORDS or _is_marked(said, run, clause, cued)


def _looks_like_a_name(said: Utterance, run: range, leftovers: list[range], cued: set[int]) -> bool:
    tokens = said.tokens[run.start : run.stop]
    opens_a_sentence = run.start == 0 or any(mark in tokens[0].gap for mark in ".?!")
    if any(token.written.istitle() for token in tokens[opens_a_sentence:]):
        return True
    if len(run) > _LONGEST_NAME or said.follows("personal", run.start):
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
