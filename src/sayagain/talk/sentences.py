"""What a simulated caller says to express a reply (Young, section 6)."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from random import Random

from sayagain.dialog.exchange import Reply
from sayagain.language.cues import cues_of
from sayagain.language.lexicon import letters_of, lexicon_for
from sayagain.language.meaning import BLANK, UNHEARD, Mention, Move
from sayagain.language.speaking import Speaker, fill, label_of
from sayagain.task.schema import Task
from sayagain.wordlists import read_data


def caller_sentence(task: Task, move: Move, reply: Reply, rng: Random) -> str:
    """One of many wordings. Silence is the empty text, and keypad entry is the keys."""
    return _Caller(task, move, rng).say(reply)


def unlisted_value(task: Task, rng: Random) -> str:
    """A name for something that a caller wants and no list is likely to have."""
    return rng.choice(_language(task.language)[0]["unlisted"])


@cache
def _language(language: str) -> tuple[dict[str, list[str]], Speaker]:
    return read_data(language, "caller"), Speaker(language)


class _Caller:
    def __init__(self, task: Task, move: Move, rng: Random) -> None:
        self.task, self.move, self.rng = task, move, rng
        self.lexicon = lexicon_for(task.language)
        self.wordings, self.speaker = _language(task.language)

    def say(self, reply: Reply) -> str:
        if reply.silent:
            return ""
        if reply.request or reply.kind == "no_match":
            return self.wording(reply.request or "no_match")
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

    def wording(self, name: str, text: str = "", **fields: object) -> str:
        return fill(self.rng.choice(self.wordings[name]), {"": text, **fields})

    def is_bare(self, mentions: Sequence[Mention], answer: bool | None) -> bool:
        """Whether the prompt leaves no doubt about the slot, and the words are a plain value."""
        first, move = mentions[0], self.move
        about = list(move.reads if answer is False and move.reads else move.asks or move.reads)
        return about == [first.slot] and not first.denied and first.hypotheses[0][0] is not None

    def is_whole(self, mentions: Sequence[Mention]) -> bool:
        slot = self.task.slots[mentions[0].slot]
        return slot.is_closed_list or len(mentions) == len(slot.parts)

    def clause(self, mentions: Sequence[Mention], alone: bool, answer: bool | None) -> str:
        first = mentions[0]
        slot = self.task.slots[first.slot]
        label = label_of(first.slot, slot)
        if first.hypotheses[0][0] is None:
            asked = alone and self.move.asks == (first.slot,) and not self.move.reads
            return self.wording("any" if asked else "any_labelled", label=label)
        text = self.value(mentions)
        if first.marked and not (alone and self.is_bare(mentions, answer)):
            cues = cues_of(first.slot, slot, self.lexicon)[:1]
            if cues and self.is_whole(mentions):
                text = self.wording("cued", cue=cues[0], value=text)
            elif not first.denied:
                text = self.wording("labelled", label=label, value=text)
        return self.wording("denied", text) if first.denied else text

    def value(self, mentions: Sequence[Mention]) -> str:
        slot = self.task.slots[mentions[0].slot]
        said = {mention.part: mention.hypotheses[0][0] or BLANK for mention in mentions}
        if slot.is_closed_list:
            if mentions[0].method == "spell":
                return " ".join(map(self.letter, letters_of(self.lexicon.words(said[0])).upper()))
            synonyms = next((value.synonyms for value in slot.values if value.value == said[0]), ())
            return self.rng.choice(synonyms) if synonyms and self.rng.random() < 0.5 else said[0]
        parts = slot.parts
        if slot.type in ("date", "time"):
            text = self.speaker.value(slot, tuple(said.get(index, UNHEARD) for index in range(len(parts))))
            only = parts[mentions[0].part].name if len(said) == 1 and not self.move.piece else None
            return self.wording(only, text) if only in ("year", "day") else text
        text, first = self.characters([one for one in said.values() if one != BLANK]), min(said)
        has_gaps = max(said) - first >= len(said)  # as when the recognizer lost a digit
        if self.is_whole(mentions) or list(said) == list(self.move.piece or ()) or has_gaps:
            return text
        if first == 0 or (max(said) == len(parts) - 1 and BLANK not in parts[-1].values):
            return self.wording("ends" if first else "starts", text)
        return self.wording("position", position=first + 1, value=text)

    def characters(self, characters: Sequence[str]) -> str:
        if all(map(str.isdigit, characters)) and self.rng.random() < 0.4:
            return "".join(characters)
        names = self.lexicon.digit_names
        return " ".join(names[int(one)] if one.isdigit() else self.letter(one) for one in characters)

    def letter(self, letter: str) -> str:
        words = [" ".join(words) for words, one in self.lexicon.alphabet.meanings.items() if one == letter]
        return self.wording("letter", letter=letter, word=words[0]) if words else letter

    def keys(self, mentions: Sequence[Mention]) -> str:
        texts = [mention.hypotheses[0][0] or BLANK for mention in sorted(mentions, key=lambda one: one.part)]
        if self.task.slots[mentions[0].slot].type == "date" and len(texts) == 3:
            year, month, day = texts
            texts = [month, day, year] if self.lexicon.month_first else [day, month, year]
        return "".join(texts)
