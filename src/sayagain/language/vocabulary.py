"""A list of values, indexed by their words, their letters and their sounds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from sayagain.language.lexicon import Lexicon, Words
from sayagain.language.numerals import in_figures
from sayagain.language.utterance import Utterance
from sayagain.phonetics.distance import distances, pack
from sayagain.phonetics.features import CODES
from sayagain.phonetics.pronounce import Pronunciation, pronounce, read_override, unstressed
from sayagain.task.schema import Value

SHORTLIST = 20
"""How many forms nearest by letters, and how many by phonemes, get the full acoustic distance."""
MOST_WORDS = 16
"""The longest value that is found word for word."""
PER_PHONEME, PER_SOUND_EDIT, PER_LETTER_EDIT = 1.0, 3.0, 0.4
"""The log likelihood ratio of a near match grows with its length and falls with its two distances."""


class Near(NamedTuple):
    value: int
    log_odds: float
    """That the words were this value and not other talk, given an even chance of some value beforehand."""


def _sound_key(phonemes: Pronunciation) -> str:
    return "".join(chr(CODES[phoneme] + 33) for phoneme in unstressed(phonemes))


class Vocabulary:
    """Values go by their index. A form is one way to write or say a value."""

    def __init__(self, values: Sequence[Value], lexicon: Lexicon) -> None:
        self.values, self._lexicon = values, lexicon
        self.index_of = {value.value: index for index, value in enumerate(values)}
        self.by_id = {value.id: index for index, value in enumerate(values) if value.id is not None}
        self.by_words: dict[Words, list[int]] = defaultdict(list)
        self.by_some_words: dict[Words, list[int]] = defaultdict(list)
        self.by_letters: dict[str, list[int]] = defaultdict(list)
        self._by_sound: dict[str, list[int]] = defaultdict(list)
        self._own_sound: dict[int, str] = {}
        self._forms_of: dict[int, range] = {}
        self._letters: list[str] = []
        phonemes: list[Pronunciation] = []
        owners: list[int] = []
        for index in sorted(range(len(values)), key=lambda index: -values[index].weight):
            forms = self._add(index)
            self._forms_of[index] = range(len(owners), len(owners) + len(forms))
            owners += [index] * len(forms)
            self._letters += [letters for letters, _ in forms]
            phonemes += [sounds for _, sounds in forms]
        self._add_yes_and_no()
        self._owners, self._packed = np.array(owners), pack(phonemes)
        self._sounds = list(map(_sound_key, phonemes))
        self._lengths = np.array(list(map(len, phonemes)))
        self.longest = min(MOST_WORDS, max(map(len, self.by_words), default=1))
        self.spellings = list(self.by_letters)
        weights = np.array([value.weight for value in values], float)
        shares = weights / weights.sum() if weights.any() else np.full(len(values), 1 / len(values))
        self._log_prior = np.log(0.9 * shares + 0.1 / len(values))

    def sound_alikes(self, index: int) -> list[int]:
        """The other values that are pronounced the same."""
        return [other for other in self._by_sound.get(self._own_sound[index], ()) if other != index]

    def ranked(self, indices: Iterable[int], preferred: Collection[int]) -> list[int]:
        """Distinct values, those of this call's narrowed list first."""
        return sorted(dict.fromkeys(indices), key=lambda index: index not in preferred)

    def near(self, texts: Sequence[str], preferred: Collection[int] = ()) -> list[list[Near]]:
        """For each text, the values that it may be a mishearing of, likeliest first."""
        heard = [pronounce(text, self._lexicon.language) for text in texts]
        letters = ["".join(self._lexicon.standard(self._lexicon.words(text))) for text in texts]
        extra = (
            [form for index in preferred for form in self._forms_of[index]] if len(preferred) <= 200 else []
        )
        found = []
        for row, forms in enumerate(self._shortlists(letters, list(map(_sound_key, heard)))):
            forms = np.union1d(forms, extra).astype(int) if extra else forms
            owners = self._owners[forms]
            edits = np.array(
                [Levenshtein.distance(letters[row], self._letters[form]) for form in forms.tolist()]
            )
            log_odds = (
                PER_PHONEME * (len(heard[row]) + self._lengths[forms]) / 2
                - PER_SOUND_EDIT * distances(self._packed, heard[row], forms)
                - PER_LETTER_EDIT * edits
                + self._priors(owners, preferred)
            )
            best: dict[int, float] = {}
            for place in np.argsort(-log_odds, kind="stable")[:8].tolist():
                best.setdefault(int(owners[place]), float(log_odds[place]))
            found.append([Near(*pair) for pair in best.items()] if heard[row] else [])
        return found

    def _priors(self, owners: np.ndarray, preferred: Collection[int]) -> np.ndarray:
        if not preferred:
            return self._log_prior[owners]
        narrowed = np.array([owner in preferred for owner in owners.tolist()])
        return np.where(narrowed, np.log(0.9 / len(preferred)), np.log(0.1) + self._log_prior[owners])

    def _shortlists(self, letters: list[str], sounds: list[str]) -> list[np.ndarray]:
        if len(self._letters) <= 4 * SHORTLIST:
            return [np.arange(len(self._letters))] * len(letters)
        nearest = [
            np.argpartition(process.cdist(texts, forms, scorer=Indel.normalized_distance), SHORTLIST)[
                :, :SHORTLIST
            ]
            for texts, forms in ((letters, self._letters), (sounds, self._sounds))
        ]
        return [np.unique(row) for row in np.hstack(nearest)]

    def _add(self, index: int) -> list[tuple[str, Pronunciation]]:
        """Index a value, and return the letters and phonemes of its forms."""
        value, lexicon, forms = self.values[index], self._lexicon, []
        for text in (value.value, *value.synonyms):
            said = Utterance(text, lexicon)
            words = lexicon.standard(said.words)
            keys = {words, *(key for end, key in in_figures(said, 0) if end == len(said))}
            for key in filter(None, keys):
                self.by_words[key].append(index)
            for size in range(1, min(len(words), MOST_WORDS)):
                for start in range(len(words) - size + 1):
                    self.by_some_words[words[start : start + size]].append(index)
            self.by_letters["".join(word.rstrip("'") for word in said.words)].append(index)
            overrides = value.pronunciations if text == value.value else ()
            sounds = [read_override(override, lexicon.language) for override in overrides]
            forms += [("".join(words), one) for one in sounds or [pronounce(text, lexicon.language)]]
        self._own_sound[index] = sound = _sound_key(forms[0][1])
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
