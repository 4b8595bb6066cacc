"""The lists that `measure` tries: yes and no, each slot's values, and the parts of numbers and dates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import compress
from string import digits

from sayagain.dialog.exchange import Reply
from sayagain.inputs.listed import Value
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import FAINT, UNHEARD, Move
from sayagain.language.utterance import Context
from sayagain.models.priors import wanted_values
from sayagain.models.recognizer import spoken_values
from sayagain.slots.list import ListSlot
from sayagain.slots.slot import Slot
from sayagain.speech.grammar import Grammar, Phrase, one_of
from sayagain.speech.recognizer import Hypothesis
from sayagain.speech.wording import Wording, as_spoken
from sayagain.talk.listener import Listener
from sayagain.task.schema import Task

_ANSWERS = {True: "yes", False: "no"}
_LONGEST_IN_FULL = 60
"""Of a part with more values, such as a year, only those that the slot allows are tried."""


@dataclass(frozen=True, eq=False)
class SpokenList:
    """Values, with the prompt that they answer."""

    slot: str
    """Empty for yes and no."""
    values: tuple[Value, ...]
    words: Mapping[str, str]
    """What a voice is given to say for each value."""
    move: Move
    grammar: Grammar
    listener: Listener

    def heard(self, n_best: Sequence[Hypothesis]) -> str:
        """Return the value that a live call would take from the transcripts, or the empty text."""
        reply = self.listener.understand(n_best, Context(self.move, {}, date.today()))
        if not self.slot:
            return "" if reply.answer is None else _ANSWERS[reply.answer]
        for mention in reply.mentions:
            if mention.slot == self.slot and not mention.denied and mention.trust >= FAINT:
                return mention.hypotheses[0][0] or self.values[-1].value  # "Don't care" is last.
        return ""


def spoken_lists(task: Task) -> Iterator[SpokenList]:
    """Yield the lists to measure for a task, with yes and no first."""
    wording, listener = Wording(task), Listener(task)
    name, slot = next(iter(task.slots.items()))
    move = Move("confirm", reads={name: (UNHEARD,) * len(slot.parts)})
    words = {word: wording.sentence(move, Reply(answer)) for answer, word in _ANSWERS.items()}
    yield SpokenList(
        "", tuple(Value(value=word) for word in words), words, move, wording.grammar(move), listener
    )
    for name, slot in task.slots.items():
        move = Move("ask", (name,))
        if slot.is_closed_list:
            values = spoken_values(task, slot, slot.parts[0])
            words = {value.value: as_spoken(value) for value in values}
            yield SpokenList(name, values, words, move, wording.grammar(move), listener)
        elif not slot.is_open:  # a grammar cannot listen for a value that is on no list
            yield from _parts(task, name, slot)


def _parts(task: Task, name: str, slot: Slot) -> Iterator[SpokenList]:
    """Yield a list for each different part of a slot, whose values are said and listened for alone."""
    lexicon = task.lexicon
    lists: list[tuple[str, ...]] = []
    for part, prior in zip(slot.parts, wanted_values(task, name, date.today()).priors, strict=True):
        texts = [value.value for value in spoken_values(task, slot, part)]
        lists.append(tuple(texts if len(texts) <= _LONGEST_IN_FULL else compress(texts, prior)))
    for part_texts in dict.fromkeys(lists):
        values = tuple(Value(value=text, synonyms=_written_as(text, lexicon)) for text in part_texts)
        words = {text: lexicon.digit_names[int(text)] if text in set(digits) else text for text in part_texts}
        alone = Task(
            language=task.language, word_lists=task.word_lists, slots={name: ListSlot(values=values)}
        )
        grammar = Grammar(one_of(*map(Phrase, words.values())), task.language)
        yield SpokenList(name, values, words, Move("ask", (name,)), grammar, Listener(alone))


def _written_as(text: str, lexicon: Lexicon) -> tuple[str, ...]:
    """Return what recognizers write for a letter or a digit that they take for a word."""
    names = lexicon.tables["like_digit"] if text.isdigit() else lexicon.letter_names
    return tuple(" ".join(words) for words, meaning in names.meanings.items() if str(meaning) == text)
