"""Working out, from the words of another agent's prompt, what it asked for and what it read out."""

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from sayagain.fitting.naming import Naming
from sayagain.language.lexicon import Phrases, Words, lexicon_for
from sayagain.language.meaning import Move, PartValues
from sayagain.language.utterance import Context
from sayagain.slots.slot import Slot
from sayagain.talk.cues import pointed_at
from sayagain.wordlists import items_of, read_data

_SENTENCE = re.compile(r"[^.?!]+[.?!]*")
_OWN_NOUN, _OWN_WORDING, _OF_ITS_TYPE = 3, 2, 1
"""What a word of the question counts toward a slot."""


class Placer:
    def __init__(self, naming: Naming) -> None:
        self._naming, self._slots = naming, naming.task.slots
        self._lexicon = lexicon = lexicon_for(naming.task.language)
        self._phrases = {
            name: Phrases((lexicon.words(phrase), name) for phrase in items_of(text))
            for name, text in read_data(naming.task.language, "prompts")["of_any_agent"].items()
        }
        self._signs = {name: self._signs_of(name, slot) for name, slot in self._slots.items()}

    def move(self, prompt: str, previous: Move | None, today: date) -> Move | None:
        """Return the move that a prompt makes, or None if its words do not show it."""
        sentences = _SENTENCE.findall(prompt) or [""]
        question = next((each for each in reversed(sentences) if each.endswith("?")), sentences[-1])
        words, last_slots = (
            self._lexicon.words(question),
            (*previous.asks, *previous.reads) if previous else (),
        )
        asks = self._asked(words)
        if self._has("greet", words) and not asks:
            return Move("greet")
        if self._has("spell", words):
            asks = asks or last_slots
            return Move("spell", asks) if len(asks) == 1 else None
        named, in_question = (self._values_named(text, today, *last_slots) for text in (prompt, question))
        reads = {name: values[0] for name, values in named.items() if len(values) == 1}
        if reads and (self._has("check", words) or reads.keys() & in_question.keys()):
            return move_about((), reads)
        # A question that lists a slot's options asks for that slot.
        asks = asks or tuple(in_question)[: len(in_question) == 1]
        if asks:
            return move_about(asks, {name: value for name, value in reads.items() if name not in asks})
        return previous if self._has("again", self._lexicon.words(prompt)) else None

    def value_read(self, prompt: str, today: date, slot: str) -> PartValues | None:
        """Return the one value that a prompt names for a slot, if there is just one."""
        values = self._values_named(prompt, today, slot).get(slot, [])
        return values[0] if len(values) == 1 else None

    def _values_named(self, text: str, today: date, *likely: str) -> dict[str, list[PartValues]]:
        """List each slot's whole values in a text. One that slots share goes by its cue, or else by `likely`."""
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
            # "From" and "to" are in most sentences, and point at a slot only at the end of a question.
            if words[-1:] in map(self._lexicon.words, slot.cue_words(name, self._lexicon)):
                scores[name] += _OWN_WORDING
        best = tuple(name for name, score in scores.items() if score == max(scores.values()) > 0)
        return best if len(best) == 1 else ()

    def _signs_of(self, name: str, slot: Slot) -> dict[str, int]:
        """Give the words that point at a slot, each with what it counts."""
        lexicon = self._lexicon
        asking = [slot.ask] if isinstance(slot.ask, str) else slot.ask or ()
        wordings = map(lexicon.words, (*asking, *slot.cue_words(name, lexicon)))
        nouns = (*slot.nouns(name, lexicon), lexicon.words(name), *map(lexicon.words, slot.cues))
        general = lexicon.carriers.union(*lexicon.grammar["question_word"].meanings)
        of_its_type = self._phrases.get(slot.type, Phrases(())).meanings
        signs = {word: _OF_ITS_TYPE for words in of_its_type for word in words}
        for texts, worth in ((wordings, _OWN_WORDING), (nouns, _OWN_NOUN)):
            signs |= {word: worth for words in texts for word in words if word not in general}
        return signs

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
