"""Working out, from the words of another agent's prompt, what it asked for and what it read out."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from sayagain.fitting.naming import Naming
from sayagain.fitting.wording import Wording
from sayagain.language.lexicon import Words
from sayagain.language.meaning import Move, PartValues
from sayagain.language.utterance import Find, Utterance
from sayagain.slots.slot import Slot
from sayagain.talk.cues import pointed_at

_BETWEEN_SENTENCES = re.compile(
    r"(?<=[?!])\s+|(?<=\w{4}\.)\s+|(?<=\d\.)\s+|(?:(?<= [a-z]{2}\.)|(?<= [a-z]{3}\.))\s+(?=[A-Z])"
)
"""The full stop of "Dr." or "p.m." ends no sentence, and that of "got it." does."""
_LONGEST_ECHO = 4
"""A question of so few words that holds a value is a check: "Leeds, then?"."""
_OWN_NOUN, _OWN_WORDING, _OF_ITS_TYPE = 3, 2, 1
"""The points that a slot gets for a word that names it, is in its question or cues, or suits its type."""


class _Named(NamedTuple):
    """The values in a text, and how they are spoken of."""

    values: dict[str, list[PartValues]]
    is_partial: bool
    """It also has a value that is not whole, or whose slot is not clear."""
    is_denied: bool
    """A value is in a clause such as "we don't deliver to York"."""
    is_remarked_on: bool
    """A value is in a clause that says something else too, such as "we have a shop in York"."""


class Placer:
    """Finds the move that a prompt makes, which is called placing it."""

    def __init__(self, naming: Naming) -> None:
        self._naming, self._slots = naming, naming.task.slots
        self._lexicon = naming.task.lexicon
        self.wording = Wording(self._lexicon)
        self._points = {name: self._points_for(name, slot) for name, slot in self._slots.items()}
        self._general_words = self._lexicon.carriers.union(
            self.wording.words_of("arranging", "request", "lead_in", "check", "approval", "spell", "both")
        )
        self._task_words = self._general_words.union(*self._points.values())

    def move(self, prompt: str, previous: Move | None, today: date) -> Move | None:
        """Return the move that a prompt makes, or None if its words do not show it."""
        wording = self.wording
        sentences = _BETWEEN_SENTENCES.split(wording.without_examples(prompt))
        question = self._question_among(sentences)
        words, last_slots = (
            self._lexicon.words(question),
            (*previous.asks, *previous.reads) if previous else (),
        )
        asks, named = self._asked(words), self._values_named(" ".join(sentences), today, *last_slots)
        reads = {name: values[0] for name, values in named.values.items() if len(values) == 1}
        in_question = self._values_named(question, today, *last_slots).values.keys() & named.values.keys()
        if wording.has("greet", words) and not asks:
            return Move("greet")
        if wording.has("spell", words):
            return Move("spell", slots) if len(slots := asks or last_slots) == 1 else None
        is_open = wording.is_open(question)
        if options := [name for name in named.values if name in in_question and name not in reads]:
            is_choice = is_open or (wording.has("either", words) and question.endswith("?"))
            return Move("ask", (options[0],)) if is_choice and not named.is_denied else None
        is_echo = bool(in_question) and len(words) <= _LONGEST_ECHO
        is_check = wording.is_check(words)
        if reads and not is_open and (is_check or is_echo or wording.has("approval", words)):
            # A "no" may be meant for whatever else was said.
            is_unclear = named.is_partial or named.is_denied or len(reads) < len(named.values)
            return None if is_unclear or (named.is_remarked_on and not is_check) else move_about((), reads)
        if asks and (is_open or self._asks_without_saying_so(question, asks)):
            reads = {name: reads[name] for name in reads if name not in (*asks, *in_question)}
            return None if reads and (named.is_denied or named.is_remarked_on) else move_about(asks, reads)
        return previous if wording.asks_again(prompt) else None

    def takes_yes_or_no(self, move: Move) -> bool:
        """Tell whether a yes or a no could answer a move, as it could any that asks for no slot."""
        return all(self._slots[name].is_yes_or_no for name in move.asks)

    def _asks_without_saying_so(self, question: str, asks: tuple[str, ...]) -> bool:
        """Tell "And your ZIP code?" from "Is it a new ZIP code?" and from "I have your ZIP code."."""
        if self.wording.takes_yes_or_no(question):
            return len(asks) == 1 and self._slots[asks[0]].is_yes_or_no
        own = [word for name in asks for word in self._points[name]]
        return question.endswith("?") or self.wording.is_bare(question, own)

    def _question_among(self, sentences: list[str]) -> str:
        """Pick the last question, or else the last sentence that asks for something."""
        questions = [each for each in sentences if each.endswith("?")]
        return (questions or [*filter(self.wording.is_open, sentences)] or sentences)[-1]

    def value_read(self, prompt: str, today: date, slot: str) -> PartValues | None:
        """Return the one value that a prompt names for a slot, if there is just one."""
        values = self._values_named(prompt, today, slot).values.get(slot, [])
        return values[0] if len(values) == 1 else None

    def _values_named(self, text: str, today: date, *likely: str) -> _Named:
        """List each slot's whole values in a text. A shared one goes by its cue, or else by `likely`."""
        said, cues = self._naming.exact_words(text, today)
        finds, named = said.finds("value"), defaultdict[str, list[PartValues]](list)
        is_partial, around = _has_unread_date(said), set[int]()
        for find, cued in zip(finds, pointed_at(said, finds, cues), strict=True):
            readings = find.readings
            # With no year, "May 3" is a whole day to come, but only a part of a date of birth.
            whole = [name for name in readings if len(readings[name]) == len(self._slots[name].parts)]
            name, *others = (
                cued or readings.keys() & named.keys() or readings.keys() & likely or whole or readings
            )
            if find.indirect or (find.everyday and not cued and name not in (*likely, *named)):
                continue
            if others or name not in whole:
                is_partial = is_partial or not find.everyday
                continue
            parts = tuple(mention.hypotheses[0][0] for mention in readings[name])
            named[name] += [] if parts in named[name] else [parts]
            around.update(_clause(said, find))
        return _Named(
            named,
            is_partial,
            any(said.role(index) in ("no", "negation") for index in around),
            any(said.is_stray(index) and said.words[index] not in self._task_words for index in around),
        )

    def _asked(self, words: Words) -> tuple[str, ...]:
        """Return the slot that a question's words point at most, or several that it names with "and"."""
        matched = {
            name: {word: points[word] for word in words if word in points}
            for name, points in self._points.items()
        }
        nouns = {name: {word for word in own if own[word] == _OWN_NOUN} for name, own in matched.items()}
        named = [
            name
            for name in nouns
            if nouns[name].difference(*(nouns[other] for other in nouns if other != name))
        ]
        if len(named) > 1 and self.wording.has("both", words[1:]):
            return tuple(named) if all(self._is_about(name, words, named) for name in named) else ()
        scores = {name: sum(own.values()) for name, own in matched.items()}
        for name, slot in self._slots.items():
            scores[name] += matched[name].keys() >= set(self._lexicon.words(slot.label_for(name)))
            # "From" and "to" are in most sentences, and point at a slot only at the end of a question.
            if words[-1:] in map(self._lexicon.words, slot.cue_words(name, self._lexicon)):
                scores[name] += _OWN_WORDING
        best = tuple(name for name, score in scores.items() if score == max(scores.values()) > 0)
        return best if len(best) == 1 and self._is_about(best[0], words, best) else ()

    def _is_about(self, name: str, words: Words, asked: Sequence[str]) -> bool:
        """Tell whether a question that points at a slot is not about another thing of the same kind."""
        points, birth = self._points[name], self.wording.words_of("birth")
        own = {word for each in asked for word in self._points[each]}
        if not birth.isdisjoint(words) and birth.isdisjoint(own):
            return False
        # Any talk has "day", "time" and "when", so these count only in a question with no other subject.
        of_its_type = self.wording.words_of(self._slots[name].type)
        if not of_its_type or not (of_its_type | birth).issuperset(points.keys() & words):
            return True
        said, _ = self._naming.exact_words(" ".join(words))
        known = self._general_words | own | self.wording.words_of("date", "time")
        return all(word in known or said.role(index) for index, word in enumerate(said.words))

    def _points_for(self, name: str, slot: Slot) -> dict[str, int]:
        """Return the words that suggest a slot, each with its points."""
        lexicon = self._lexicon
        asking = [slot.ask] if isinstance(slot.ask, str) else slot.ask or ()
        general = lexicon.carriers | self.wording.words_of("asking", "request")
        worded = {word for text in (*asking, *slot.cue_words(name, lexicon)) for word in lexicon.words(text)}
        titles = [lexicon.words(text) for text in (name, slot.label_for(name), *slot.cues)]
        prepositions = {word for cues in lexicon.default_cues.values() for word in cues}
        nouns = {word for words in slot.nouns(name, lexicon) for word in words}
        nouns |= {word for words in titles for word in words if word not in general or word == words[-1]}
        points = dict.fromkeys(worded - general, _OWN_WORDING)
        points |= dict.fromkeys(nouns - prepositions, _OWN_NOUN)
        # "Date" points at every date, but a date of birth is asked for in its own words.
        of_its_type = self.wording.words_of(slot.type)
        is_birth = any(words[0] in nouns for words in lexicon.grammar["born"].meanings)
        if is_birth:
            points |= dict.fromkeys(self.wording.words_of("birth"), _OWN_NOUN)
        return points | {
            word: 0 if is_birth else _OF_ITS_TYPE for word in of_its_type if (word,) not in titles
        }


def _clause(said: Utterance, find: Find) -> range:
    start = next(index for index in range(find.start, -1, -1) if said.pause_before(index))
    return range(start, next(index for index in range(find.end, len(said) + 1) if said.pause_before(index)))


def _has_unread_date(said: Utterance) -> bool:
    """Tell whether a month and a figure were read as no slot's value, as a day that is out of range is."""
    return any(
        said.lookup("month", index)
        and not said.role(index)
        and any(word[0].isdigit() for word in said.words[max(index - 2, 0) : index + 2])
        for index in range(len(said))
    )


def move_about(asks: tuple[str, ...], reads: Mapping[str, PartValues]) -> Move | None:
    """Return the move that asks for some slots and reads out others, or None if no act does."""
    if not asks:
        return Move("confirm" if len(reads) == 1 else "read_back", reads=reads)
    if not reads:
        return Move("ask_open" if len(asks) > 1 else "ask", asks)
    if len(asks) > 1 or asks[0] in reads:
        return None
    return Move("ask_confirm", asks, dict([[*reads.items()][-1]]))
