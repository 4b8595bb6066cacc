"""Working out, from the words of another agent's prompt, what it asked for and what it read out."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from sayagain.fitting.naming import Naming
from sayagain.language.lexicon import Phrases, Words
from sayagain.language.meaning import Move, PartValues
from sayagain.language.utterance import Context
from sayagain.slots.slot import Slot
from sayagain.talk.cues import pointed_at
from sayagain.wordlists import items_of

_BETWEEN_SENTENCES = re.compile(r"(?<=[?!])\s+|(?<=\w{4}\.)\s+|(?<=\d\.)\s+")
"""The full stop of a short word, as in "Dr." or "p.m.", ends no sentence."""
_LONGEST_ECHO = 4
"""A question of so few words that holds a value is a check: "Leeds, then?"."""
_OWN_NOUN, _OWN_WORDING, _OF_ITS_TYPE = 3, 2, 1
"""What a word of the question counts toward a slot."""


class Placer:
    def __init__(self, naming: Naming) -> None:
        self._naming, self._slots = naming, naming.task.slots
        self._lexicon = lexicon = naming.task.lexicon
        lists = lexicon.prompts["of_any_agent"]
        self._phrases = {
            name: Phrases((lexicon.words(phrase), name) for phrase in items_of(text))
            for name, text in lists.items()
        }
        self._examples = re.compile(
            rf"\b(?:{'|'.join(map(re.escape, items_of(lists['example'])))})[^?]*", re.IGNORECASE
        )
        self._signs = {name: self._signs_of(name, slot) for name, slot in self._slots.items()}

    def move(self, prompt: str, previous: Move | None, today: date) -> Move | None:
        """Return the move that a prompt makes, or None if its words do not show it."""
        sentences = _BETWEEN_SENTENCES.split(self._examples.sub("", prompt).strip())
        question = self._question_among(sentences)
        words, last_slots = (
            self._lexicon.words(question),
            (*previous.asks, *previous.reads) if previous else (),
        )
        asks, named = self._asked(words), self._values_named(" ".join(sentences), today, *last_slots)
        reads = {name: values[0] for name, values in named.items() if len(values) == 1}
        in_question = self._values_named(question, today, *last_slots).keys() & named.keys()
        if self._has("greet", words) and not asks:
            return Move("greet")
        if self._has("spell", words):
            return Move("spell", slots) if len(slots := asks or last_slots) == 1 else None
        if options := [name for name in named if name in in_question and name not in reads]:
            return Move("ask", (options[0],))  # "First or standard?"
        is_open = self._has("asking", words)
        is_echo = bool(in_question) and len(words) <= _LONGEST_ECHO
        if reads and not is_open and (is_echo or self._has("check", words)):
            return move_about((), reads)
        takes_yes_or_no = len(asks) == 1 and self._slots[asks[0]].is_yes_or_no
        if asks and (is_open or takes_yes_or_no or not self._phrases["yes_or_no"].at(words, 0)):
            return move_about(
                asks, {name: reads[name] for name in reads if name not in (*asks, *in_question)}
            )
        return previous if self._has("again", self._lexicon.words(prompt)) else None

    def _question_among(self, sentences: list[str]) -> str:
        """Pick the last question, or else the last sentence that asks for something."""
        questions = [each for each in sentences if each.endswith("?")]
        requests = [each for each in sentences if self._has("asking", self._lexicon.words(each))]
        return (questions or requests or sentences)[-1]

    def value_read(self, prompt: str, today: date, slot: str) -> PartValues | None:
        """Return the one value that a prompt names for a slot, if there is just one."""
        values = self._values_named(prompt, today, slot).get(slot, [])
        return values[0] if len(values) == 1 else None

    def _values_named(self, text: str, today: date, *likely: str) -> dict[str, list[PartValues]]:
        """List each slot's whole values in a text. A shared one goes by its cue, or else by `likely`."""
        said, cues = self._naming.listener.exact_words(text, Context(Move("greet"), {}, today))
        finds, named = said.finds("value"), defaultdict[str, list[PartValues]](list)
        for find, cued in zip(finds, pointed_at(said, finds, cues), strict=True):
            slots = (
                cued or find.readings.keys() & named.keys() or find.readings.keys() & likely or find.readings
            )
            name, *others = slots
            parts = tuple(mention.hypotheses[0][0] for mention in find.readings[name])
            is_meant = not find.indirect and (not find.everyday or cued or name in (*likely, *named))
            if is_meant and not others and len(parts) == len(self._slots[name].parts):
                named[name] += [] if parts in named[name] else [parts]
        return named

    def _asked(self, words: Words) -> tuple[str, ...]:
        """Return the slot that a question's words point at most, or several that it names with "and"."""
        matched = {
            name: {word: signs[word] for word in words if word in signs}
            for name, signs in self._signs.items()
        }
        nouns = {name: {word for word in own if own[word] == _OWN_NOUN} for name, own in matched.items()}
        named = [
            name
            for name in nouns
            if nouns[name].difference(*(nouns[other] for other in nouns if other != name))
        ]
        if len(named) > 1 and self._has("both", words[1:]):
            return tuple(named)
        scores = {name: sum(own.values()) for name, own in matched.items()}
        for name, slot in self._slots.items():
            scores[name] += matched[name].keys() >= set(self._lexicon.words(slot.label_for(name)))
            # "From" and "to" are in most sentences, and point at a slot only at the end of a question.
            if words[-1:] in map(self._lexicon.words, slot.cue_words(name, self._lexicon)):
                scores[name] += _OWN_WORDING
        best = tuple(name for name, score in scores.items() if score == max(scores.values()) > 0)
        return best if len(best) == 1 else ()

    def _signs_of(self, name: str, slot: Slot) -> dict[str, int]:
        """Give the words that point at a slot, each with what it counts."""
        lexicon = self._lexicon
        asking = [slot.ask] if isinstance(slot.ask, str) else slot.ask or ()
        general = lexicon.carriers.union(*self._phrases["asking"].meanings)
        worded = {word for text in (*asking, *slot.cue_words(name, lexicon)) for word in lexicon.words(text)}
        titles = [lexicon.words(text) for text in (name, slot.label_for(name), *slot.cues)]
        prepositions = {word for cues in lexicon.default_cues.values() for word in cues}
        nouns = {word for words in slot.nouns(name, lexicon) for word in words}
        nouns |= {word for words in titles for word in words if word not in general or word == words[-1]}
        signs = dict.fromkeys(worded - general, _OWN_WORDING) | dict.fromkeys(nouns - prepositions, _OWN_NOUN)
        # "Date" points at every date, but a date of birth is asked for in its own words.
        of_its_type = {word for words in self._phrases.get(slot.type, Phrases(())).meanings for word in words}
        is_birth = any(words[0] in nouns for words in lexicon.grammar["born"].meanings)
        return signs | {
            word: 0 if is_birth else _OF_ITS_TYPE for word in of_its_type if (word,) not in titles
        }

    def _has(self, kind: str, words: Words) -> bool:
        return any(self._phrases[kind].at(words, start) for start in range(len(words)))


def move_about(asks: tuple[str, ...], reads: Mapping[str, PartValues]) -> Move | None:
    """Return the move that asks for some slots and reads out others, or None if no act does."""
    if not asks:
        return Move("confirm" if len(reads) == 1 else "read_back", reads=reads)
    if not reads:
        return Move("ask_open" if len(asks) > 1 else "ask", asks)
    if len(asks) > 1 or asks[0] in reads:
        return None
    return Move("ask_confirm", asks, dict([[*reads.items()][-1]]))
