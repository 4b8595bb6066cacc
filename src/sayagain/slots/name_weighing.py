"""The likely names, given all the attempts at one.

A name is a first name f and a last name l. Each has a few candidates, which are the words heard and the
listed names near them, and one more that stands for all other names. A transcript may give both, or only one:

    L(f, l) = Σ over its cuts S(start | f) · S(end | l)  +  a · S(all | f)  +  b · S(all | l),

where S is the edit model's likelihood ratio, by letters and sounds for what is said and by characters for
what is spelled. Transcripts are averaged and attempts multiplied. Either name may change between attempts.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Hamming

from sayagain.language.edits import LONGEST, Aligner
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import Attempt
from sayagain.language.nearness import EditModel
from sayagain.language.symbols import sounds_in
from sayagain.phonetics.pronounce import transcription
from sayagain.slots.name_frequencies import Frequencies, first_names, last_names
from sayagain.slots.name_words import NameWords, key_of, name_words
from sayagain.slots.open import powers_of

FIRST, LAST = "first_name", "last_name"


class Weighting(NamedTuple):
    """How the evidence adds up. These were chosen on two thirds of the real callers' speakers."""

    prior: float = 0.7
    letters: float = 0.3
    sounds: float = 0.23
    spelling: float = 0.8
    """These four are powers, on the prior and on each likelihood ratio."""
    evenness: float = 0.7
    """A transcript's ratios are divided by their average to this power, lest the longest count most."""
    same_sound: float = 1.0
    as_written: float = 1.0
    """The log factors on a name that sounds as the words do, and on one that is written as they are."""
    known_word: float = -12.0
    """The least log prior of a word that the recognizer wrote as a name."""
    said_other: float = -1.5
    spelled_other: float = -1.5
    """The log ratio that any name has anyway, because the words may be garbled beyond reading."""
    others: float = 1.0
    """The log factor on all the names that are no candidates."""
    only_first: float = -1.5
    only_last: float = -3.0
    """The log odds that a turn holds just that name, when the whole was asked for."""


WEIGHTING = Weighting()
# These are judgments, since real callers' data has few plain spellings of rare names.
_PLAINLY_SPELLED = (1e5, 300.0)
"""For a spelling with no garbled word: the factors on the name that it spells, and on one a letter off.

Among the latter the edit model decides, since it knows that F may be S but is hardly ever K.
"""
_HINTED, _AGAINST_A_HINT = 30.0, 1e-5
"""After "with an E": the factor for each E in a name, and that on a name with none relative to one."""
_FURTHER_WORD = 0.03
"""The chance that a first or a last name goes on with one more word."""
_PARTICLE = 0.3
"""The factor on a name's prior for a word such as "van" or "de"."""
_BOTH_PIECES = 0.3
"""The odds of a turn that holds both names, when only one was asked for."""
_OTHER_PIECE = 0.02
"""The odds of a turn that holds only the name that was not asked for."""
_CACHED_TEXTS = 128
_LONGEST_NAME, _LONGEST_LISTED = 30, 11
"""Limits on the starts or ends of a spelling that are tried as they stand, and looked up in the lists."""
_NEAR, _NEAR_A_SPELLING = 10, 14
"""How many listed names become candidates for being near the words said, and near those spelled."""
_MOST_SAID = 5


class Candidates:
    """The candidates for a first or a last name. Arrays have one more entry, for all other names."""

    def __init__(
        self, forms: Mapping[str, str], priors: Sequence[float], model: EditModel, is_last: bool
    ) -> None:
        self.keys, self.forms, self._model, self._is_last = list(forms), list(forms.values()), model, is_last
        self.priors = np.array(priors)
        self._said = lru_cache(_CACHED_TEXTS)(self._compare)
        self._spelled = lru_cache(_CACHED_TEXTS)(lambda symbols: self._spelling.ratios_by_length(symbols))

    def said(self, words: Sequence[str]) -> np.ndarray:
        """Give S for some words that were said."""
        letters, sounds, sounds_the_same, is_as_written = self._said(" ".join(words))
        logs = WEIGHTING.letters * letters + WEIGHTING.sounds * sounds
        logs += WEIGHTING.same_sound * sounds_the_same + WEIGHTING.as_written * is_as_written
        return np.append(np.exp(logs), 0.0) + np.exp(WEIGHTING.said_other)

    def spelled(self, symbols: Sequence[str]) -> np.ndarray:
        """Give S as [length, candidate], for the symbols' first few or, in a last name, their last few."""
        ratios = np.full((len(symbols) + 1, len(self.keys) + 1), np.exp(WEIGHTING.spelled_other))
        ratios[:, :-1] += self._spelled(symbols) ** WEIGHTING.spelling
        return ratios

    def _compare(self, text: str) -> tuple[np.ndarray, ...]:
        lexicon, (letters, sounds) = self._model.lexicon, self._aligners
        key, heard = key_of(text, lexicon), _sounds(text.lower(), lexicon.language)
        return (
            np.log(letters.ratios(key) + 1e-300),
            np.log(sounds.ratios(heard) + 1e-300),
            np.array([each == heard for each in self._sounds]),
            np.array([each == key for each in self.keys]),
        )

    @cached_property
    def _sounds(self) -> list[tuple[str, ...]]:
        return [_sounds(form.lower(), self._model.lexicon.language) for form in self.forms]

    @cached_property
    def _aligners(self) -> tuple[Aligner, Aligner]:
        letters = self._model.letters.aligner(self.keys, ends_whole=True)
        return letters, self._model.sounds.aligner(self._sounds, ends_whole=True)

    @cached_property
    def _spelling(self) -> Aligner:
        return self._model.spelling.aligner(self.keys, ends_whole=True, backwards=self._is_last)


class Names(NamedTuple):
    """Chances for each first name with each last name. The last row and column are for all other names."""

    firsts: list[str]
    lasts: list[str]
    chances: np.ndarray


def likely_names(
    attempts: Sequence[Attempt],
    lists: Mapping[str, Frequencies],
    favored: Mapping[tuple[str, str], float],
    model: EditModel,
) -> Names:
    """Weigh the attempts. `lists` has those of FIRST and LAST that the slot collects.

    `favored` has a factor for some pairs of keys.
    """
    heard = [[name_words(text, model.lexicon) for text in attempt.texts] for attempt in attempts]
    first, last = (_gathered(piece, attempts, heard, lists, model) for piece in (FIRST, LAST))
    of_first, of_last = (_tempered(each.priors) for each in (first, last))
    prior = np.outer(of_first, of_last)
    for row, key in enumerate(first.keys if favored else ()):
        prior[row, :-1] *= [favored.get((key, other), 1.0) for other in last.keys]
    chances = prior = prior / prior.sum()
    for attempt, transcripts, power in zip(attempts, heard, powers_of(attempts), strict=True):
        piece = attempt.piece if len(lists) > 1 else next(iter(lists))
        each = [_ratios(words, first, last, piece, model) for words in transcripts]
        averages = np.array([(one * prior).sum() for one in each])
        ratios = np.tensordot(attempt.weights / averages**WEIGHTING.evenness, each, 1)
        both, only_first, only_last = ratios * (ratios.sum(axis=0) + 1e-300) ** (power - 1)
        new_first, new_last = np.outer(of_first, chances.sum(axis=0)), np.outer(chances.sum(axis=1), of_last)
        may_change = attempt.change < 1 and bool(transcripts[0].said or transcripts[0].spelling)
        changed = new_first * (both + only_first) + new_last * (both + only_last) + prior * both
        chances = chances * (both + only_first + only_last) + may_change * attempt.change * changed
        chances /= chances.sum()
    return Names(first.forms, last.forms, chances)


def _tempered(priors: np.ndarray) -> np.ndarray:
    weights = np.append(priors**WEIGHTING.prior, np.exp(WEIGHTING.others))
    return weights / weights.sum()


def _ratios(
    words: NameWords, first: Candidates, last: Candidates, piece: str, model: EditModel
) -> np.ndarray:
    """Give the three terms of L for one transcript, each as [first, last]."""
    odds = np.exp([0.0, WEIGHTING.only_first, WEIGHTING.only_last])
    if piece:
        odds = np.array([_BOTH_PIECES, *(1.0 if piece == each else _OTHER_PIECE for each in (FIRST, LAST))])
    shape = len(first.keys) + 1, len(last.keys) + 1
    spelled = _spelled(words, first, last, model, shape) if words.spelling else None
    if spelled is not None and len(words.spelled) > 1 and not piece:  # two words are two names
        spelled[1:] *= _OTHER_PIECE**2
    if words.said:
        cuts = range(1, len(words.said))
        both = sum(np.outer(first.said(words.said[:cut]), last.said(words.said[cut:])) for cut in cuts)
        ratios = _terms(both, first.said(words.said), last.said(words.said), shape) * odds[:, None, None]
        ratios *= 1.0 if spelled is None else spelled.sum(axis=0)
    else:
        ratios = (np.ones((3, *shape)) if spelled is None else spelled) * odds[:, None, None]
    for letters, is_present in words.hints:
        in_first, in_last = (
            np.array([key.count(letters) for key in (*each.keys, "")]) for each in (first, last)
        )
        counts = _terms(np.add.outer(in_first, in_last), in_first, in_last, shape)
        if is_present:
            ratios *= np.where(counts > 0, _HINTED ** np.minimum(counts, 3), _AGAINST_A_HINT * _HINTED)
        else:
            ratios *= _HINTED**-counts
    return ratios


def _terms(both: np.ndarray | int, first: np.ndarray, last: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return np.array([np.broadcast_to(term, shape) for term in (both, first[:, None], last[None, :])], float)


def _spelled(
    words: NameWords, first: Candidates, last: Candidates, model: EditModel, shape: tuple[int, int]
) -> np.ndarray:
    """Give the three terms of L for a spelling, before the odds of each."""
    both, only_first, only_last = np.zeros(shape), np.zeros(shape[0]), np.zeros(shape[1])
    for symbols in _symbols(words, model):
        starts, ends = first.spelled(symbols), last.spelled(symbols)[::-1]
        cuts = np.full(len(symbols) + 1, 1 / len(symbols))
        cuts[[0, -1]] = 0.0
        if len(words.spelled) > 1:  # the caller showed where a word ends
            cuts *= _OTHER_PIECE**2
            word_ends = np.cumsum([len(key_of(word, model.lexicon)) for word in words.spelled[:-1]])
            cuts[word_ends.clip(max=len(symbols))] = 1.0
        both = np.maximum(both, (starts.T * cuts) @ ends)
        only_first, only_last = np.maximum(only_first, starts[-1]), np.maximum(only_last, ends[0])
    if words.spelled:
        letters = key_of("".join(words.spelled), model.lexicon)
        wholes = [key + other for key in first.keys for other in last.keys]
        both[:-1, :-1] *= _if_plain(letters, wholes).reshape(len(first.keys), -1)
        only_first[:-1] *= _if_plain(letters, first.keys)
        only_last[:-1] *= _if_plain(letters, last.keys)
    return _terms(both, only_first, only_last, shape)


def _if_plain(letters: str, keys: Sequence[str]) -> np.ndarray:
    """Give each key its factor from `_PLAINLY_SPELLED`, or else 1."""
    differing = process.cdist([letters], keys, scorer=Hamming.distance, score_cutoff=1)[0]
    is_as_long = np.array(list(map(len, keys))) == len(letters)
    return np.where(is_as_long, np.array([*_PLAINLY_SPELLED, 1.0])[differing], 1.0)


def _symbols(words: NameWords, model: EditModel) -> list[Sequence[str]]:
    """Give a spelling's symbols. A word amid the letters may also be a part of the name, said whole."""
    if words.spelled:
        return [key_of("".join(words.spelled), model.lexicon)[:LONGEST]]
    symbols, letters = model.symbols_in(words.spelling), key_of(words.spelling, model.lexicon)[:LONGEST]
    return [each for each in ([symbols, letters] if len(letters) > len(symbols) else [symbols]) if each]


def _gathered(
    piece: str,
    attempts: Sequence[Attempt],
    heard: list[list[NameWords]],
    lists: Mapping[str, Frequencies],
    model: EditModel,
) -> Candidates:
    """Gather the candidates for one of the two names. Of several forms of one key, the last given wins."""
    listed = lists.get(piece) or (first_names(model.lexicon) if piece == FIRST else last_names(model.lexicon))
    forms: dict[str, str] = {}
    priors: dict[str, float] = {}
    for transcripts in heard:
        for key, form, prior in _candidates(tuple(transcripts), piece == LAST, listed, model):
            is_double = piece == FIRST and all(word.lower() in listed.shares for word in form.split())
            if key not in forms or (form != key and (" " not in form or is_double or prior >= priors[key])):
                forms[key] = form
            priors[key] = max(priors.get(key, 0.0), prior)
    return _cached(tuple((forms or {"": ""}).items()), tuple(priors.values()) or (0.0,), model, piece == LAST)


@lru_cache(maxsize=64)
def _cached(
    forms: tuple[tuple[str, str], ...], priors: tuple[float, ...], model: EditModel, is_last: bool
) -> Candidates:
    return Candidates(dict(forms), priors, model, is_last)


@lru_cache(maxsize=256)
def _candidates(
    transcripts: tuple[NameWords, ...], is_last: bool, listed: Frequencies, model: EditModel
) -> list[tuple[str, str, float]]:
    """List one attempt's candidates, each as its key, form and prior. The best transcript's are last."""
    lexicon = model.lexicon
    found: list[tuple[str, str, float]] = []
    said, spelled = dict[str, None](), dict[str, None]()
    for rank, words in enumerate(transcripts):
        own = []
        for part in _parts(words.said[:_MOST_SAID], is_last):
            if key := key_of(form := " ".join(part), lexicon):
                own.append((key, form, _prior_of_words(part, listed, lexicon)))
                if rank < 3:
                    said[key] = None
        for part in _parts(words.spelled, is_last):
            form = " ".join(part)
            own.append((key_of(form, lexicon), form, _prior_of_words(part, listed, lexicon)))
        for way, symbols in enumerate(_symbols(words, model) if words.spelling and rank < 2 else ()):
            letters = "".join(filter(str.isalpha, model.as_characters(symbols).lower()))
            sizes = range(2, min(len(letters), _LONGEST_NAME) + 1)
            ends = [letters[-size:] if is_last else letters[:size] for size in sizes]
            spelled |= dict.fromkeys(ends[:_LONGEST_LISTED])
            own += [
                (key, key, listed.chance(key)) for key in ends if rank == way == 0 or key in listed.shares
            ]
        for letters, is_present in words.hints if rank == 0 else ():
            own += [
                (key + letters, key + letters, listed.chance(key + letters)) for key in said if is_present
            ]
        found = own + found
    near = [*listed.near(list(said), _NEAR), *listed.near(list(spelled), _NEAR_A_SPELLING)]
    return [*((key, key, listed.chance(key)) for key in near), *(each for each in found if each[0])]


def _parts(words: Sequence[str], is_last: bool) -> Iterator[Sequence[str]]:
    """Yield each run of words that may be the first name, or the last."""
    return (words[-size:] if is_last else words[:size] for size in range(1, len(words) + 1))


def _prior_of_words(words: Sequence[str], listed: Frequencies, lexicon: Lexicon) -> float:
    """Give the prior of a name as it was written. A capital shows that the recognizer knows it for a name."""
    prior = 1 / _FURTHER_WORD
    for word in "-".join(words).split("-"):
        key = key_of(word, lexicon)
        least = np.exp(WEIGHTING.known_word) if word[:1].isupper() else 0.0
        is_particle = len(words) > 1 and (key,) in lexicon.grammar["name_particle"].meanings
        prior *= _PARTICLE if is_particle else _FURTHER_WORD * max(listed.chance(key), least)
    has_particle = lexicon.words(words[0]) in lexicon.grammar["name_particle"].meanings
    return max(prior, has_particle * listed.shares.get(key_of("".join(words), lexicon), 0.0))


@lru_cache(maxsize=4096)
def _sounds(text: str, language: str) -> tuple[str, ...]:
    return tuple(sounds_in(transcription(text, language)))
