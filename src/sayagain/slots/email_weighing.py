"""The likely characters of one side of an email address, given all the attempts at it.

The candidates are what was heard, blends of two hearings, and for a domain the well-known ones near it. The
edit model compares each with every hearing: by letters and sounds if it was said, and by characters if it was
spelled.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sayagain.language.edits import LONGEST
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import Attempt
from sayagain.language.nearness import EditModel
from sayagain.language.symbols import sounds_in
from sayagain.phonetics.pronounce import transcription
from sayagain.slots.email_domains import is_an_ending, known_domains
from sayagain.slots.email_reading import characters_of
from sayagain.slots.name_frequencies import first_names, last_names
from sayagain.slots.name_weighing import WEIGHTING
from sayagain.slots.open import accumulated, powers_of

# These are judgments, checked on synthetic speech, since we have no real callers' addresses.
_SLIP_IF_SAID, _SLIP_IF_SPELLED = 0.12, 0.03
"""The likelihood of a text that is one slip from what was heard."""
_NEAR_TEXTS = 5.0
"""How many such texts there are, in effect, besides the candidates."""
_NEAR_A_KNOWN_DOMAIN = 0.05
_KNOWN_DOMAIN, _ODD_ENDING = 40.0, 0.2
"""The factors on a domain's prior."""
_NAME_POWER = 0.2
"""On the prior of the letters as names. It only settles disputes, since an address can be any word."""
_GARBLED = 2e-4
"""The likelihood of a text that is nothing like what was heard."""
_MOST_BLENDS = 16
_LONGEST_NAME = 12


def likely_locals(attempts: Sequence[Attempt], model: EditModel) -> dict[str, float]:
    """Give the chances of what comes before the at sign. Each attempt's texts are of that side alone."""
    return _chances(attempts, (), lambda text: _as_names(text, model.lexicon) ** _NAME_POWER, model)


def likely_domains(attempts: Sequence[Attempt], model: EditModel) -> dict[str, float]:
    """Give the chances of what comes after the at sign."""
    known = known_domains(model.lexicon)
    # One that was spelled is taken as it is.
    heard = {
        characters_of(text) for each in attempts for text in each.texts if not text.split(".")[0].isupper()
    }
    near = [
        domain
        for text in sorted(heard - set(known))
        for domain, *_ in process.extract(
            text, known, scorer=Levenshtein.distance, score_cutoff=len(text) // 4
        )
    ]

    def prior(text: str) -> float:
        return (
            _KNOWN_DOMAIN if text in known else 1.0 if is_an_ending(text.rpartition(".")[2]) else _ODD_ENDING
        )

    return _chances(attempts, near, prior, model)


def names_in(letters: str, lexicon: Lexicon) -> tuple[tuple[str, ...], float]:
    """Cut letters into the likeliest one or two names, and give their prior."""
    lists = first_names(lexicon), last_names(lexicon)
    ways: dict[tuple[str, ...], float] = {(letters,): max(each.chance(letters) for each in lists)}
    for cut in range(1, min(len(letters) - 2, _LONGEST_NAME)):
        first = 1 / 26 if cut == 1 else lists[0].shares.get(letters[:cut], 0.0)
        ways[letters[:cut], letters[cut:]] = first * lists[1].chance(letters[cut:])
    return max(ways.items(), key=lambda way: way[1])


def _as_names(text: str, lexicon: Lexicon) -> float:
    """Give the prior of a text's letters, relative to that of any letters, so that length does not count."""
    runs = re.findall("[a-z]+", text)
    return float(np.prod([names_in(run, lexicon)[1] * 15.0 ** len(run) for run in runs])) + 1e-12


def _chances(
    attempts: Sequence[Attempt], known: Iterable[str], prior_of: Callable[[str], float], model: EditModel
) -> dict[str, float]:
    if not attempts:
        return {}
    heard = list(dict.fromkeys(characters_of(text) for each in attempts[::-1] for text in each.texts))
    firsts = list(dict.fromkeys(characters_of(each.texts[0]) for each in attempts[::-1]))
    blends = islice((blend for other in firsts[1:] for blend in _blends(firsts[0], other)), _MOST_BLENDS)
    texts = list(dict.fromkeys([*heard, *known, *blends]))
    ratios = [
        sum(
            weight * _likelihoods(text, texts, model)
            for text, weight in zip(each.texts, each.weights, strict=True)
        )
        + _GARBLED
        for each in attempts
    ]
    priors = np.array(list(map(prior_of, texts)))
    chances = accumulated(priors / priors.sum(), attempts, [np.asarray(each) for each in ratios])
    best = texts[int(chances.argmax())]
    # Any other text takes one more slip in each hearing that bears out the best.
    others = _NEAR_A_KNOWN_DOMAIN if best in known_domains(model.lexicon) else _NEAR_TEXTS
    agreeing = [each for each in attempts if characters_of(each.texts[0]) == best]
    for each, power in zip(agreeing, powers_of(agreeing) if agreeing else (), strict=True):
        others *= _slip(each.texts[0]) ** power
    others = others if agreeing else min(others, 1.0)
    return dict(zip(texts, (chances / (1 + others * chances.max())).tolist(), strict=True))


def side_of(attempts: Sequence[Attempt], side: int) -> list[Attempt]:
    """Keep what each attempt holds before the at sign (0) or after it (1), if it holds anything there."""
    kept = []
    for attempt in attempts:
        weights: dict[str, float] = {}
        for text, weight in zip(attempt.texts, attempt.weights, strict=True):
            if own := text.partition("@")[2 * side].strip():
                weights[own] = weights.get(own, 0.0) + weight
        if weights and attempt.texts[0].partition("@")[2 * side].strip():
            kept.append(replace(attempt, texts=tuple(weights), weights=tuple(weights.values())))
    return kept


def _blends(text: str, other: str) -> Iterator[str]:
    """Yield a text with each one of its differences from another taken over."""
    for tag, start, end, other_start, other_end in Levenshtein.opcodes(text, other).as_list():
        if tag != "equal":
            yield text[:start] + other[other_start:other_end] + text[end:]


def _spelled_share(heard: str) -> float:
    letters = [character for character in heard if character.isalpha()]
    return sum(map(str.isupper, letters)) / len(letters) if letters else 1.0


def _slip(heard: str) -> float:
    return float(np.interp(_spelled_share(heard), (0, 1), (_SLIP_IF_SAID, _SLIP_IF_SPELLED)))


def _likelihoods(heard: str, texts: Sequence[str], model: EditModel) -> np.ndarray:
    """Give each text's likelihood, where that of the very characters heard is 1."""
    own, spelled = characters_of(heard), _spelled_share(heard)
    every = [own, *texts]
    keys = [re.sub("[^a-z0-9]", "", text)[:LONGEST] for text in every]
    logs = np.zeros(len(every))
    if spelled:
        logs += (
            spelled
            * WEIGHTING.spelling
            * _log_ratios(model.spelling.aligner(keys, ends_whole=True).ratios(keys[0]))
        )
    if spelled < 1:
        sounds = [
            sounds_in(transcription(_as_words(text), model.lexicon.language))[:LONGEST] for text in every
        ]
        by_letters = _log_ratios(model.letters.aligner(keys, ends_whole=True).ratios(keys[0]))
        by_sounds = _log_ratios(model.sounds.aligner(sounds, ends_whole=True).ratios(sounds[0]))
        logs += (1 - spelled) * (WEIGHTING.letters * by_letters + WEIGHTING.sounds * by_sounds)
    # Whatever differs, if only by a sign, takes a slip at least.
    ceiling = np.log(_slip(heard)) + (1 - spelled)
    return np.exp(np.where(np.array(texts) == own, 0.0, np.minimum(logs[1:] - logs[0], ceiling)))


def _log_ratios(ratios: np.ndarray) -> np.ndarray:
    return np.log(ratios + 1e-300)


def _as_words(text: str) -> str:
    return " ".join(re.findall("[a-z]+", text))
