"""From the texts in a log to the names that `measured` uses for each part's values."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property

from rapidfuzz.distance import Levenshtein

from sayagain.acts import SPELL
from sayagain.dialog.exchange import Reply
from sayagain.dialog.translate import Names
from sayagain.fitting.observations import NO, NOTHING, YES
from sayagain.fitting.stand_ins import stand_in
from sayagain.inputs.text import fold
from sayagain.language.meaning import FAINT, Move, PartValues
from sayagain.language.utterance import Context, Cue, Utterance
from sayagain.models.recognizer import is_spoken, spoken_values
from sayagain.runtime.values import Values
from sayagain.slots.open import OpenSlot
from sayagain.talk.listener import Listener
from sayagain.task.schema import Task


class Naming:
    """A task, with the tables and the listener that every reader of its logs needs."""

    def __init__(self, task: Task) -> None:
        self.task, self.names = task, Names(task)
        self.values = Values(task)
        self.spoken = {
            name: [spoken_values(task, slot, part) for part in slot.parts]
            for name, slot in task.slots.items()
        }
        self.codes = {name for name, slot in task.slots.items() if is_spoken(slot, SPELL)}
        """The lists of codes, which are spelled just as they are said."""
        self.free_texts = {
            name for name, slot in task.slots.items() if isinstance(slot, OpenSlot) and slot.takes_any_words
        }
        """The slots that take whatever was heard, and so have no errors to fit."""
        digits = task.lexicon.digit_names
        self._lone: dict[str, dict[str, str]] = {}
        """By slot: the names of what may be said alone but is no whole value, such as one digit."""
        for name, slot in task.slots.items():
            parts = self.spoken[name]
            values = parts[0][len(slot.values) :] if slot.is_closed_list else sum(parts, ())
            lone = self._lone[name] = {fold(value.value): value.value for value in values}
            lone |= {word: str(digit) for digit, word in enumerate(digits) if str(digit) in lone}

    def name(self, slot: str, part: int, value: str | None) -> str:
        """Name a part's value. The blank after a short number, and anything that is no value, is NOTHING."""
        number, spoken = self.number(slot, part, value), self.spoken[slot][part]
        return spoken[number].value if number is not None and number < len(spoken) else NOTHING

    def number(self, slot: str, part: int, value: str | None) -> int | None:
        return self.names.numbers[self.names.parts[slot][part]].get(value)

    def named(self, slot: str, text: str) -> list[str]:
        """Name the parts of a whole value, or one part said alone. Return [] if the text is neither."""
        if lone := self._lone[slot].get(fold(text)):
            return [lone]
        parts = self.values.parts(slot, text) if text else None
        return [] if parts is None else self._all_named(slot, parts)

    def aligned(self, slot: str, said: list[str], heard: str) -> list[str]:
        """Return what was heard for each part said. A number may have come back longer or shorter."""
        named = self.named(slot, heard)
        if len(said) == 1 or not self.task.slots[slot].is_character_string:
            return named if len(named) == len(said) else [NOTHING] * len(said)
        named = named or [self._lone[slot].get(fold(each), NOTHING) for each in heard if each.isalnum()]
        if len(named) == len(said):
            return named
        aligned = [NOTHING] * len(said)
        for edit in Levenshtein.opcodes(said, named):
            if edit.tag in ("equal", "replace"):
                aligned[edit.src_start : edit.src_end] = named[edit.dest_start : edit.dest_end]
        return aligned

    def transcribed(self, slot: str, said: list[str], text: str) -> list[str]:
        """Return what was heard for each part said, given a transcript of the reply to a question."""
        if self.named(slot, text):
            return self.aligned(slot, said, text)
        heard = dict(self._heard_in(slot, self.understood(text, Move("ask", (slot,)))))
        if len(said) == 1:
            return list(heard.values()) if len(heard) == 1 else [NOTHING]
        return [heard.get(part, NOTHING) for part in range(len(said))]

    def stood_in(self, slot: str, said: str, heard: str, text: str) -> tuple[str, str] | None:
        """Name what was said and heard for an open slot by examples, or return None if `said` is no value."""
        if slot in self.free_texts or not (truth := self.values.parts(slot, said)):
            return None
        found = self.values.parts(slot, heard) if heard else None
        if text and not heard:
            mentions = self.understood(text, Move("ask", (slot,))).mentions
            found = next(
                ((one.hypotheses[0][0],) for one in mentions if one.slot == slot and one.shares), None
            )
        named = (
            stand_in(self.task.slots[slot], str(truth[0]), each[0]) if each else NOTHING
            for each in (truth, found)
        )
        return str(next(named)), str(next(named))

    def answer(self, text: str) -> str:
        """Name a cell that is yes or no, in English or in the task's language. Any other is NOTHING."""
        return self._answers.get(fold(text), NOTHING)

    def transcribed_answer(self, text: str) -> str:
        slot, parts = next(iter(self.names.parts.items()))
        move = Move("confirm", reads={slot: tuple(self.names.value(part, 0) for part in parts)})
        return answer_name(self.understood(text, move).answer)

    @cached_property
    def listener(self) -> Listener:
        return Listener(self.task)

    def understood(self, text: str, move: Move, today: date | None = None) -> Reply:
        """Return what a call would take from a text, as the reply to a move and with nothing said before."""
        return self.listener.understand([(text, None)], Context(move, {}, today or date.today()))

    def exact_words(self, text: str, today: date | None = None) -> tuple[Utterance, list[Cue]]:
        """Find the values and cues in a text, with no slot favored and no near matches."""
        return self.listener.exact_words(text, Context(Move("greet"), {}, today or date.today()))

    @cached_property
    def _answers(self) -> dict[str, str]:
        answers, lexicon = dict[str, str](), self.task.lexicon
        for name in (YES, NO):
            word = lexicon.prompts["pieces"][name]
            without_accents = " ".join(lexicon.words(word))
            answers |= dict.fromkeys((name, fold(word), without_accents), name)
        return answers

    def _all_named(self, slot: str, parts: PartValues) -> list[str]:
        return [self.name(slot, part, value) for part, value in enumerate(parts) if value != ""]

    def _heard_in(self, slot: str, reply: Reply) -> Iterator[tuple[int, str]]:
        for mention in reversed(reply.mentions):
            if mention.slot == slot and not mention.denied and mention.trust >= FAINT:
                yield mention.part, self.name(slot, mention.part, mention.hypotheses[0][0])


def answer_name(answer: bool | None) -> str:
    return NOTHING if answer is None else YES if answer else NO
