"""What a simulated caller says to express a reply (Young, section 6)."""

from collections.abc import Sequence
from itertools import groupby
from random import Random

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import BLANK, Mention, Move
from sayagain.language.speaking import CallerSpeaker
from sayagain.slots.open import OpenSlot
from sayagain.talk.namesakes import offered_namesakes
from sayagain.task.schema import Task


def caller_sentence(task: Task, move: Move, reply: Reply, rng: Random) -> str:
    """Put a reply into one of many wordings. Silence is the empty text, and keypad entry is the keys."""
    return _Caller(task, move, rng).say(reply)


def unlisted_value(task: Task, rng: Random) -> str:
    """Draw a name for something that a caller wants and no list is likely to have."""
    return CallerSpeaker(task.lexicon, rng).wording("unlisted")


class _Caller(CallerSpeaker):
    def __init__(self, task: Task, move: Move, rng: Random) -> None:
        super().__init__(task.lexicon, rng)
        self.task, self.move, self.lexicon = task, move, self.speaker.lexicon

    def say(self, reply: Reply) -> str:
        if reply.silent:
            return ""
        if reply.request or reply.kind == "no_match":
            return self.wording(reply.request or "no_match")
        for mention in reply.mentions:
            slot = self.task.slots[mention.slot]
            if isinstance(slot, OpenSlot) and slot.takes_any_words and mention.slot in self.move.asks:
                return mention.hypotheses[0][0] or ""
        groups = [list(group) for _, group in groupby(reply.mentions, lambda one: (one.slot, one.denied))]
        if groups and groups[0][0].method == "keypad":
            return self.keys(groups[0])
        clauses = [self.clause(group, alone=len(groups) == 1, answer=reply.answer) for group in groups]
        values = self.wording("joiner").join(clauses)
        if len(groups) == 1 and self.is_bare(groups[0], reply.answer) and self.is_whole(groups[0]):
            values = self.wording("opening" if reply.answer is None else "after_answer", values)
        if reply.answer is None:
            return values
        answer = self.wording("yes" if reply.answer else "neither" if self.move.options else "no")
        return f"{answer}, {values}" if values else answer

    def is_bare(self, mentions: Sequence[Mention], answer: bool | None) -> bool:
        """Tell whether the words are a plain value, and the prompt leaves no doubt about its slot."""
        first, move = mentions[0], self.move
        about = list(move.reads if answer is False and move.reads else move.asks or move.reads)
        return about == [first.slot] and not first.denied and first.hypotheses[0][0] is not None

    def is_whole(self, mentions: Sequence[Mention]) -> bool:
        slot = self.task.slots[mentions[0].slot]
        return slot.is_closed_list or len(mentions) == len(slot.parts)

    def clause(self, mentions: Sequence[Mention], alone: bool, answer: bool | None) -> str:
        first = mentions[0]
        slot = self.task.slots[first.slot]
        label = slot.label_for(first.slot)
        if first.hypotheses[0][0] is None:
            asked = alone and self.move.asks == (first.slot,) and not self.move.reads
            return self.wording("any" if asked else "any_labelled", label=label)
        text = self.value(mentions)
        if first.marked and not (alone and self.is_bare(mentions, answer)):
            cues = slot.cue_words(first.slot, self.lexicon)[:1]
            if cues and self.is_whole(mentions):
                text = self.wording("cued", cue=cues[0], value=text)
            elif not first.denied:
                text = self.wording("labelled", label=label, value=text)
        return self.wording("denied", text) if first.denied else text

    def value(self, mentions: Sequence[Mention]) -> str:
        slot = self.task.slots[mentions[0].slot]
        said = {mention.part: mention.hypotheses[0][0] or BLANK for mention in mentions}
        for namesake in offered_namesakes(self.task.slots, self.move):
            if namesake.detail and (mentions[0].slot, said[0]) == (self.move.asks[0], namesake.value):
                return namesake.detail
        if slot.is_closed_list and mentions[0].method == "spell":
            return self.spelling(said[0])
        if isinstance(slot, OpenSlot) and mentions[0].method == "spell":
            return slot.spell_value(said[0], self.speaker)
        return slot.caller_words(said, self.move.piece, self)

    def keys(self, mentions: Sequence[Mention]) -> str:
        pieces = [mention.hypotheses[0][0] or BLANK for mention in sorted(mentions, key=lambda one: one.part)]
        return self.task.slots[mentions[0].slot].caller_keys(pieces, self.lexicon)
