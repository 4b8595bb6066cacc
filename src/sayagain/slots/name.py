"""A person's name, which may be on no list."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from random import Random
from typing import Literal

import numpy as np

from sayagain.inputs import limits
from sayagain.inputs.fields import Clarity, Probability
from sayagain.inputs.text import tidy
from sayagain.language.lexicon import Lexicon, Words, letters_of
from sayagain.language.meaning import INEXACT, MOST_SHARES, UNHEARD, Attempt
from sayagain.language.nearness import EditModel
from sayagain.language.speaking import Speaker, fill
from sayagain.language.utterance import Context, Find, Utterance, doubted
from sayagain.phonetics.pronounce import transcription
from sayagain.slots.name_frequencies import Frequencies, first_names, last_names
from sayagain.slots.name_reading import name_spans
from sayagain.slots.name_weighing import FIRST, LAST, Names, likely_names
from sayagain.slots.name_words import capitalized, key_of, name_words
from sayagain.slots.open import NEGLIGIBLE, OpenSlot, Weighed, most_doubtful
from sayagain.slots.slot import SecondMethod, Slot

_NAME = re.compile(r"[^\W\d_]+(?:(?:[-'’]|\.? )[^\W\d_]+)*\.?")
_WELL_KNOWN = 5e-5
"""A rarer name is spelled out when it is read back."""
_RIVAL_SPELLING = 0.015
"""A name is also spelled out if another that sounds the same has this much of its frequency."""
_WORTH_HOLDING = 0.02
"""A name with a lower chance is not held."""
_IF_UNLIKELY = 0.4
"""The chance given to the words just as they were heard, where no name is worth holding."""
_ONLY_NAME = "only_name"
"""The piece of an attempt by a caller who has said that they have no last name."""
_SUFFIXES = ("Jr", "Sr")
_CENSUS = {FIRST: first_names, LAST: last_names}


class NameSlot(OpenSlot):
    part: Literal["first", "last"] | None = None
    """Name: to collect only the first or the last name."""
    clarity: Clarity | None = (0.06, 0.14, 0.2, 0.3, 0.3, 0.0)
    never_heard: Probability = 0.03

    takes_values = is_heard_as_written = is_spelled_freely = True
    usual_error = 0.15

    def standard(self, text: str) -> str | None:
        text = tidy(text)
        is_name = len(text) <= limits.VALUE_LENGTH and _NAME.fullmatch(text)
        return capitalized(text.replace(".", "").replace("’", "'"), self.lexicon) if is_name else None

    def example(self, rng: Random) -> str:
        return capitalized(
            " ".join(_CENSUS[piece](self.lexicon).draw(rng) for piece in self._pieces), self.lexicon
        )

    @property
    def second_method(self) -> SecondMethod:
        return "spell"

    def wordings(self, name: str) -> str:
        if self.part:
            return self._pieces[0]
        words, plain = self.lexicon.words, self.lexicon.prompts["plain"].get("name", {})
        label = words(self.label_for(name))
        says_name = any((word,) in self.lexicon.grammar["name_noun"].meanings for word in label)
        return "name" if says_name or label in map(words, plain.get("labels", ())) else "person"

    @property
    def is_personal(self) -> bool:
        return self.part != "last"

    def admitting(self, texts: Sequence[str], today: date) -> Slot:
        """Favor the options, so that their spellings win over others that sound the same."""
        return self.listing(texts)

    def key(self, text: str) -> str:
        """Keep the first word and the last, without titles. "Smith, Mary Ann" and "Mary Smith" are alike."""
        lexicon, (last, _, first) = self.lexicon, text.partition(",")
        words = [
            word
            for word in lexicon.words(f"{first} {last}".replace("-", " "))
            if (word,) not in lexicon.grammar["title"].meanings and word.title() not in _SUFFIXES
        ]
        if self.part:
            return letters_of(tuple(words[:1] if self.part == "first" else words))
        return " ".join(words[:1] + words[1:][-1:]).replace("'", "")

    def nouns(self, name: str, lexicon: Lexicon) -> list[Words]:
        own = lexicon.grammar[self._pieces[0] if self.part else "name_noun"]
        return [*super().nouns(name, lexicon), *own.meanings]

    def say_value(self, value: str, speaker: Speaker) -> str:
        """Spell out the words that a caller could not check by their sound."""
        words = value.split()
        pieces = self._pieces * len(words) if self.part else [FIRST, *[LAST] * (len(words) - 1)]
        unclear = [self._needs_spelling(word, piece) for word, piece in zip(words, pieces, strict=True)]
        # The letters follow the last word that needs them, and run from the first.
        if not any(unclear):
            return value
        start, end = unclear.index(True), len(words) - unclear[::-1].index(True)
        letters = ", ".join(_letters(word, speaker) for word in words[start:end])
        spelled = fill(speaker.pieces["spelled"], {"value": " ".join(words[:end]), "letters": letters})
        return " ".join([spelled, *words[end:]])

    def mishearing(self, value: str, rng: Random) -> str:
        words = value.split()
        place = rng.randrange(len(words))
        names = _CENSUS[LAST if place or self.part == "last" else FIRST](self.lexicon)
        key = key_of(words[place], self.lexicon)
        words[place] = rng.choice([each for each in names.near([key], 4) if each != key] or [key])
        return capitalized(" ".join(words), self.lexicon)

    def say_begun(self, text: str, speaker: Speaker) -> str:
        return capitalized(text, self.lexicon)

    def spell_value(self, value: str, speaker: Speaker) -> str:
        return ", ".join(_letters(word, speaker) for word in value.split())

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        attempts = context.attempts.get(name, ())
        if attempts and context.about(name) == LAST:
            for start in (start for start in range(len(said)) if said.has("no_last_name", start)):
                if only := self.standard(" ".join(name_words(attempts[-1].texts[0], said.lexicon).said)):
                    reading = self.reading(name, only, piece=_ONLY_NAME, replaces=True)
                    yield Find(
                        start, said.skip("no_last_name", start), readings={name: doubted(reading, INEXACT)}
                    )
                    return
        for span in name_spans(said, context.in_focus(name), name in context.move.asks):
            words = name_words(span.text, said.lexicon)
            is_other_piece = self.part and span.piece not in ("", self._pieces[0])
            if is_other_piece or not (words.said or words.spelling or attempts):
                continue
            plain = self.standard(" ".join(words.said or words.spelled)) or context.held_text(name)
            reading = self.reading(name, span.text, plain or UNHEARD, piece=span.piece or context.about(name))
            yield Find(
                span.start, span.end, readings={name: doubted(reading, INEXACT if span.is_garbled else 1.0)}
            )

    def weigh(self, attempts: Sequence[Attempt], edit_model: EditModel) -> Weighed:
        if attempts[-1].piece == _ONLY_NAME:
            return Weighed({attempts[-1].texts[0]: INEXACT})
        attempts = [attempt for attempt in attempts if attempt.piece != _ONLY_NAME]
        found = likely_names(attempts, self._lists, self._favored_pairs, edit_model)
        of_first, of_last = found.chances.sum(axis=1)[:-1], found.chances.sum(axis=0)[:-1]
        if self.part:
            names, chances = (found.firsts, of_first) if self.part == "first" else (found.lasts, of_last)
            return Weighed(self._valid(zip(names, chances.tolist(), strict=True)))
        shares = self._valid(_likeliest(found))
        if max(shares.values(), default=0.0) >= _WORTH_HOLDING:
            return Weighed(shares, most_doubtful({FIRST: 1 - of_first.max(), LAST: 1 - of_last.max()}))
        if as_heard := self._as_heard(attempts):
            return Weighed({as_heard: _IF_UNLIKELY})
        if max(of_first.max(), of_last.max()) < _WORTH_HOLDING:
            return Weighed({})
        if of_first.max() >= of_last.max():
            return Weighed({}, LAST, found.firsts[of_first.argmax()])
        return Weighed({}, FIRST, found.lasts[of_last.argmax()])

    def _as_heard(self, attempts: Sequence[Attempt]) -> str | None:
        """Give the words heard if they are written as a whole name, or are one name given again and again."""
        *_, before, last = [(), *(name_words(each.texts[0], self.lexicon).said for each in attempts)]
        is_whole = len(last) > 1 and all(map(str.istitle, last)) and not attempts[-1].piece
        return self.standard(" ".join(last)) if is_whole or before == last else None

    def _valid(self, chances: Iterable[tuple[str, float]]) -> dict[str, float]:
        shares: dict[str, float] = {}
        for text, chance in sorted(chances, key=lambda pair: -pair[1])[: 2 * MOST_SHARES]:
            if chance < NEGLIGIBLE:
                break
            if value := self._own_forms.get(key_of(text, self.lexicon)) or self.standard(text):
                shares[value] = shares.get(value, 0.0) + chance
        return shares

    def _needs_spelling(self, word: str, piece: str) -> bool:
        key, listed = key_of(word, self.lexicon), _CENSUS[piece](self.lexicon)
        language = self.lexicon.language
        if len(key) < 2 or word in _SUFFIXES or (key,) in self.lexicon.grammar["name_particle"].meanings:
            return False
        if (share := listed.shares.get(key, 0.0)) < _WELL_KNOWN:
            return True
        rivals = (
            each
            for each in listed.near([key], 12)
            if each != key and listed.shares[each] > _RIVAL_SPELLING * share
        )
        return transcription(key, language) in (transcription(each, language) for each in rivals)

    @property
    def _pieces(self) -> list[str]:
        return [FIRST, LAST] if self.part is None else [FIRST if self.part == "first" else LAST]

    @cached_property
    def _own_keys(self) -> list[tuple[dict[str, str], float]]:
        """For each of the slot's `values`, the key of each piece, and its weight."""
        found = []
        for value in self.values:
            words = value.value.split()
            texts = [value.value] if self.part else [" ".join(words[:-1]), words[-1]]
            keys = {
                piece: key_of(text, self.lexicon) for piece, text in zip(self._pieces, texts, strict=True)
            }
            found.append(({piece: key for piece, key in keys.items() if key}, value.weight))
        return found

    @cached_property
    def _own_forms(self) -> dict[str, str]:
        return {
            key_of(each.value, self.lexicon): form
            for each in self.values
            if (form := self.standard(each.value))
        }

    @cached_property
    def _lists(self) -> Mapping[str, Frequencies]:
        lists = {}
        for piece in self._pieces:
            weights: dict[str, float] = {}
            for keys, weight in self._own_keys:
                if piece in keys and weight:
                    weights[keys[piece]] = weights.get(keys[piece], 0.0) + weight
            census = _CENSUS[piece](self.lexicon)
            lists[piece] = census.favoring(weights) if weights else census
        return lists

    @cached_property
    def _favored_pairs(self) -> dict[tuple[str, str], float]:
        """For each whole name among the `values`, how much commoner it is than its two names imply."""
        total, pairs = sum(weight for _, weight in self._own_keys), {}
        for keys, weight in self._own_keys:
            if len(keys) == 2 and weight:
                apart = self._lists[FIRST].chance(keys[FIRST]) * self._lists[LAST].chance(keys[LAST])
                pairs[keys[FIRST], keys[LAST]] = max(weight / total / apart, 1.0)
        return pairs


def _likeliest(found: Names) -> Iterator[tuple[str, float]]:
    chances = found.chances[:-1, :-1]
    for place in np.argsort(-chances, axis=None)[: 2 * MOST_SHARES].tolist():
        first, last = divmod(place, len(found.lasts))
        yield f"{found.firsts[first]} {found.lasts[last]}", float(chances[first, last])


def _letters(word: str, speaker: Speaker) -> str:
    signs = {"-": speaker.pieces["hyphen"], "'": speaker.pieces["apostrophe"]}
    return " ".join(signs.get(character, character.upper()) for character in word)
