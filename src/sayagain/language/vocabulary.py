"""A list of values, indexed by their words, their letters and their sounds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sayagain.inputs.listed import Value
from sayagain.language.lexicon import Lexicon, Words, letters_of
from sayagain.language.nearness import Form, Forms, form_of
from sayagain.language.numerals import in_figures
from sayagain.language.utterance import Utterance
from sayagain.phonetics.pronounce import Pronunciation, pronounce, read_override, unstressed

MOST_WORDS = 32
"""The longest value that is found word for word."""
MOST_NEAR = 8
OUTSIDE_NARROWED = 0.02
"""The chance that a caller wants a value that is not on the call's narrowed list."""


class Near(NamedTuple):
    value: int
    log_odds: float
    """That the words were this value and not other talk, given an even chance of some value beforehand."""


class Vocabulary:
    """Values go by their index. Where a key has several, the heaviest comes first."""

    def __init__(self, values: Sequence[Value], lexicon: Lexicon) -> None:
        self.values, self._lexicon = values, lexicon
        self.index_of = {value.value: index for index, value in enumerate(values)}
        self.by_id = {value.id: index for index, value in enumerate(values) if value.id is not None}
        self.by_words: dict[Words, list[int]] = defaultdict(list)
        self._by_some_words: dict[Words, list[tuple[bool, int, int]]] = defaultdict(list)
        self.by_letters: dict[str, list[int]] = defaultdict(list)
        self._by_sound: dict[Pronunciation, list[int]] = defaultdict(list)
        self._sound_of: dict[int, Pronunciation] = {}
        self._forms_of: dict[int, range] = {}
        forms: list[Form] = []
        owners: list[int] = []
        for index in sorted(range(len(values)), key=lambda index: -values[index].weight):
            forms += self._add(index)
            self._forms_of[index] = range(len(owners), len(forms))
            owners += [index] * (len(forms) - len(owners))
        self._add_yes_and_no()
        self._owners, self._forms = np.array(owners), Forms(forms)
        self.longest = min(MOST_WORDS, max(map(len, self.by_words), default=1))
        self.first_words = frozenset(words[0] for words in self.by_words)
        self.has_numbers = any(word[0].isdigit() for words in self.by_words for word in words)
        self.spellings = list(self.by_letters)
        weights = np.array([value.weight for value in values], float)
        shares = weights / weights.sum() if weights.any() else np.full(len(values), 1 / len(values))
        self._log_prior = np.log(0.9 * shares + 0.1 / len(values))

    def sound_alikes(self, index: int) -> list[int]:
        """The other values that are pronounced the same."""
        return [other for other in self._by_sound.get(self._sound_of[index], ()) if other != index]

    def pronounced_as(self, text: str) -> list[int]:
        return self._by_sound.get(unstressed(form_of(text, self._lexicon.language).phonemes), [])

    def holding(self, words: Words) -> list[int]:
        """The values that hold these words: the heaviest first, then those that begin so, then short ones."""
        found = self._by_some_words.get(words, ())
        return [index for *_, index in sorted(found, key=lambda one: (-self.values[one[2]].weight, one))]

    def ranked(self, indices: Iterable[int], preferred: Collection[int]) -> list[int]:
        """Distinct values, those of this call's narrowed list first."""
        return sorted(dict.fromkeys(indices), key=lambda index: index not in preferred)

    def near(self, text: str, preferred: Collection[int] = ()) -> list[Near]:
        """The values that the text may be a mishearing of, likeliest first."""
        heard = form_of(text, self._lexicon.language)
        if not heard.phonemes:
            return []
        forms = self._forms.shortlist(heard)
        if 0 < len(preferred) <= len(forms):
            forms = np.union1d(forms, [form for index in preferred for form in self._forms_of[index]])
        owners = self._owners[forms]
        log_odds = self._forms.log_ratios(heard, forms) + self._priors(owners, preferred)
        best: dict[int, float] = {}
        for place in np.argsort(-log_odds, kind="stable")[:MOST_NEAR].tolist():
            best.setdefault(int(owners[place]), float(log_odds[place]))
        return [Near(*pair) for pair in best.items()]

    def _priors(self, owners: np.ndarray, preferred: Collection[int]) -> np.ndarray:
        if not preferred:
            return self._log_prior[owners]
        narrowed = np.array([owner in preferred for owner in owners.tolist()])
        return np.where(narrowed, -np.log(len(preferred)), np.log(OUTSIDE_NARROWED) + self._log_prior[owners])

    def _add(self, index: int) -> list[Form]:
        """Index a value, and return its forms."""
        value, lexicon, forms = self.values[index], self._lexicon, []
        for text in (value.value, *value.synonyms):
            said = Utterance(text, lexicon)
            words = lexicon.standard(said.words)
            keys = {words, *(key for end, key in in_figures(said, 0) if end == len(said))}
            for key in filter(None, keys):
                self.by_words[key].append(index)
            for size in range(1, min(len(words), MOST_WORDS)):
                for start in range(len(words) - size + 1):
                    self._by_some_words[words[start : start + size]].append((start > 0, len(words), index))
            self.by_letters[letters_of(said.words)].append(index)
            overrides = value.pronunciations if text == value.value else ()
            sounds = [read_override(override, lexicon.language) for override in overrides]
            forms += [
                Form(letters_of(said.words), one) for one in sounds or [pronounce(text, lexicon.language)]
            ]
        self._sound_of[index] = sound = unstressed(forms[0].phonemes)
        if sound:
            self._by_sound[sound].append(index)
        return forms

    def _add_yes_and_no(self) -> None:
        """A list that holds both yes and no takes every way to say them."""
        roles = self._lexicon.roles.meanings
        listed = {roles[words]: indices for words, indices in self.by_words.items() if words in roles}
        if "yes" in listed and "no" in listed:
            listed["agree"] = listed["yes"]
            for words, role in roles.items():
                if role in ("yes", "agree", "no"):
                    self.by_words.setdefault(self._lexicon.standard(words), listed[role])
