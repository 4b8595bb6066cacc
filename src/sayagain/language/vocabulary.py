"""A list of values, indexed by their words, their letters and their sounds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sayagain.inputs.listed import Value
from sayagain.language.lexicon import Lexicon, Words, letters_of
from sayagain.language.meaning import MOST_SHARES
from sayagain.language.nearness import WEIGHTING, EditModel, against_other_talk
from sayagain.language.numerals import in_figures
from sayagain.language.shortlist import SHORTLIST, PairIndex
from sayagain.language.symbols import Heard, Listing, listed_letters
from sayagain.language.utterance import Utterance
from sayagain.phonetics.abbreviations import spoken_forms
from sayagain.phonetics.pronounce import STRESS, Transcriptions, read_override, transcription

MOST_WORDS = 32
"""The longest value that is found word for word."""
OUTSIDE_NARROWED = 0.02
"""The chance that a caller wants a value that is not on the call's narrowed list."""
_BY_WEIGHT, _EVENLY = 0.9, 0.1
"""The shares of the prior that go by the values' weights, and that are spread evenly over them."""
_SPELLED_LOOK = 0.3
"""Words that look more like a spelling than this get a shortlist by their characters too."""


class Nearest(NamedTuple):
    """The values that some words may be, likeliest first."""

    values: list[int]
    shares: list[float]
    """The chance of each, if some value was meant and all are equally common."""
    log_ratio: float
    """The log of P(words | some value was meant) over P(words | other talk)."""
    is_spelled: bool
    sounds_the_same: bool
    """The words are pronounced just as the first value is."""


class ValueIndex:
    """Looks up a list's values, and gives their indices in it, the heaviest first.

    A variant is one way to write and say a value: its name or a synonym, with one pronunciation.
    """

    def __init__(
        self, values: Sequence[Value], lexicon: Lexicon, known: Transcriptions, edit_model: EditModel
    ) -> None:
        self.values, self._lexicon, self.edit_model = values, lexicon, edit_model
        self.index_of = {value.value: index for index, value in enumerate(values)}
        self.by_id = {value.id: index for index, value in enumerate(values) if value.id is not None}
        weights = np.array([value.weight for value in values], float)
        shares = weights / weights.sum() if weights.any() else np.full(len(values), 1 / len(values))
        self._prior = _BY_WEIGHT * shares + _EVENLY / len(values)

        # A value is written as its own name and as each synonym.
        heaviest_first = np.argsort(-weights, kind="stable").tolist()
        owners = [index for index in heaviest_first for _ in range(1 + len(values[index].synonyms))]
        texts = [text for index in heaviest_first for text in (values[index].value, *values[index].synonyms)]
        words = list(map(lexicon.words, texts))
        letters = list(map(letters_of, words))
        self.by_letters = _grouped(letters, owners)
        self.spellings = list(self.by_letters)
        self.spells_digits = not all(map(str.isalpha, self.spellings))
        self._index_words(owners, texts, words)
        self._index_sounds(owners, texts, words, letters, known)

    def sound_alikes(self, index: int) -> list[int]:
        """Return the other values that are pronounced the same."""
        sound = self._sounds[self._first_variant[index]]
        return [other for other in self._by_sound.get(sound, ()) if other != index]

    def pronounced_as(self, text: str) -> list[int]:
        """Return the values that sound exactly like a text."""
        return self._by_sound.get(transcription(text, self._lexicon.language).replace(STRESS, ""), [])

    def holding(self, words: Words) -> list[int]:
        """Return the values with these words: heaviest first, then those that begin so, then short ones."""
        found = self._by_some_words.get(words, ())
        return [index for *_, index in sorted(found, key=lambda one: (-self.values[one[2]].weight, one))]

    def ranked(self, indices: Iterable[int], preferred: Collection[int]) -> list[int]:
        """Drop repeats, and put the values of this call's narrowed list first."""
        return sorted(dict.fromkeys(indices), key=lambda index: index not in preferred)

    def near(self, heard: Heard, preferred: Collection[int] = ()) -> Nearest:
        """Weigh the values by the edit model. `preferred` are those that the call narrows the list to.

        With L(v) a value's likelihood, which is 0 off the shortlist, its share is in proportion to L(v) + 1.
        The tracker applies the prior, so here that only decides the order, and which values are kept.
        """
        variants = self.shortlist(heard, preferred)
        found = self.edit_model.compare(heard, self.listings(variants))
        values, owner = np.unique(self._owners[variants], return_inverse=True)
        said, spelled = np.exp(WEIGHTING.said_and_spelled(found))
        likelihoods, ratios = np.zeros((2, len(values)))
        np.maximum.at(likelihoods, owner, said + spelled)  # a value goes by its nearest variant
        np.maximum.at(ratios, owner, np.exp(against_other_talk(found)))
        # Those that hold the very words, as both Manchester stations hold "Manchester", are equally near.
        holds = np.isin(values, self._holding_first(heard))
        likelihoods[holds] = likelihoods[holds].max(initial=0)

        prior, counts_as, size = self._prior[values], np.ones(len(values)), float(len(self.values))
        if preferred:  # a value outside the narrowed list counts as a small fraction of one
            prior = np.where(np.isin(values, list(preferred)), 1 / len(preferred), OUTSIDE_NARROWED * prior)
            counts_as = prior / prior.max()
            size = max(len(preferred), counts_as.sum())
        shares = counts_as * (likelihoods + 1) / (counts_as @ likelihoods + size)
        kept = np.argsort(-prior * (likelihoods + 1), kind="stable")[:MOST_SHARES]
        return Nearest(
            values[kept].tolist(),
            shares[kept].tolist(),
            log_ratio=float(np.log(prior @ ratios + np.finfo(float).tiny)),
            is_spelled=bool(spelled.sum() > said.sum()),
            sounds_the_same=values[kept[0]] in self._by_sound.get(heard.phonemes.replace(STRESS, ""), ()),
        )

    def shortlist(self, heard: Heard, preferred: Collection[int] = ()) -> np.ndarray:
        """Return the variants that are worth comparing with some words."""
        variants = self._index.shortlist(heard.letters, heard.phonemes)
        if heard.spelled_look > _SPELLED_LOOK:
            characters = self.edit_model.as_characters(heard.spelling)
            variants = np.union1d(variants, self._index.shortlist(characters, ""))
        variants = np.union1d(variants, self._first_variant[self._holding_first(heard)])
        if 0 < len(preferred) <= SHORTLIST:
            variants = np.union1d(
                variants, np.flatnonzero(np.isin(self._owners, list(preferred), kind="table"))
            )
        return variants

    def _holding_first(self, heard: Heard) -> list[int]:
        return self.holding(self._lexicon.standard(heard.words))[:SHORTLIST]

    def listings(self, variants: np.ndarray) -> list[Listing]:
        return [
            Listing(listed_letters(self._words[each]), self._phonemes[each]) for each in variants.tolist()
        ]

    def _index_words(self, owners: list[int], texts: list[str], words_of: list[Words]) -> None:
        """Index each text by all its words, with numbers also as figures, and by each shorter run of them."""
        lexicon = self._lexicon
        number_words = {
            words[0] for name in ("cardinal", "ordinal") for words in lexicon.tables[name].meanings
        }
        self.by_words: dict[Words, list[int]] = {}
        self._by_some_words: dict[Words, list[tuple[bool, int, int]]] = defaultdict(list)
        self.has_numbers = False
        for index, text, written in zip(owners, texts, words_of, strict=True):
            if not written:
                continue
            words = lexicon.standard(written)
            self.by_words.setdefault(words, []).append(index)
            forms = spoken_forms(text, lexicon.language)
            if forms != [text] or not number_words.isdisjoint(written) or not "".join(written).isalpha():
                ways = [Utterance(form, lexicon) for form in dict.fromkeys((text, *forms))]
                keys = {key for said in ways for end, key in in_figures(said, 0) if end == len(said)}
                self.has_numbers |= any(word[0].isdigit() for key in (words, *keys) for word in key)
                for key in keys - {words}:
                    self.by_words.setdefault(key, []).append(index)
            for size in range(1, min(len(words), MOST_WORDS)) if len(words) > 1 else ():
                for start in range(len(words) - size + 1):
                    self._by_some_words[words[start : start + size]].append((start > 0, len(words), index))
        self._add_yes_and_no()
        self.longest = min(MOST_WORDS, max(map(len, self.by_words), default=1))
        self.first_words = {words[0] for words in self.by_words}

    def _index_sounds(
        self,
        owners: list[int],
        texts: list[str],
        words: list[Words],
        letters: list[str],
        known: Transcriptions,
    ) -> None:
        """Index a variant for each way to say each text. A value's first variant gives its sound."""
        language = self._lexicon.language
        phonemes: list[str] = []
        text_of: list[int] = []
        for place, (index, text) in enumerate(zip(owners, texts, strict=True)):
            value = self.values[index]
            if value.pronunciations and text == value.value:
                phonemes += [" ".join(read_override(override, language)) for override in value.pronunciations]
                text_of += [place] * len(value.pronunciations)
            else:
                phonemes.append(transcription(text, language, known))
                text_of.append(place)
        self._owners = np.array(owners)[text_of]
        self._sounds = [each.replace(STRESS, "") for each in phonemes]
        self._words, self._phonemes = [words[place] for place in text_of], phonemes
        self._index = PairIndex([letters[place] for place in text_of], phonemes)
        self._first_variant = np.unique(self._owners, return_index=True)[1]
        firsts = np.sort(self._first_variant)
        self._by_sound = _grouped(
            [self._sounds[first] for first in firsts.tolist()], self._owners[firsts].tolist()
        )
        self._by_sound.pop("", None)

    def _add_yes_and_no(self) -> None:
        """Let a list that holds both yes and no take every way to say them."""
        roles = self._lexicon.roles.meanings
        listed = {roles[words]: indices for words, indices in self.by_words.items() if words in roles}
        if "yes" in listed and "no" in listed:
            listed["agree"] = listed["yes"]
            for words, role in roles.items():
                if role in ("yes", "agree", "no"):
                    self.by_words.setdefault(self._lexicon.standard(words), listed[role])


def _grouped(keys: list[str], indices: list[int]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for key, index in zip(keys, indices, strict=True):
        groups.setdefault(key, []).append(index)
    return groups
