"""The likely characters of some words that are on no list, given all the attempts at them.

An attempt's texts have spaces between their words, and the spelled letters in capitals: "JOE marsh . 42". The
candidates are what was heard, blends of two hearings, and names near a spelling. The edit model compares each
with every hearing: by letters and sounds if it was said, and by characters if it was spelled.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
from rapidfuzz.distance import Levenshtein

from sayagain.language.edits import LONGEST, EditTable, Symbols
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import Attempt
from sayagain.language.nearness import EditModel
from sayagain.language.symbols import sounds_in
from sayagain.phonetics.pronounce import transcription
from sayagain.slots.name_frequencies import first_names, last_names
from sayagain.slots.name_weighing import WEIGHTING
from sayagain.slots.open import accumulated, powers_of

# These are judgments, checked on synthetic speech, since we have no real callers' addresses.
_SLIP_IF_SAID, _SLIP_IF_SPELLED = 0.12, 0.03
"""The likelihood of a text that is one slip from what was heard."""
_NEAR_TEXTS = 5.0
"""How many such texts there are, in effect, besides the candidates."""
_NEAR_A_WELL_KNOWN_ONE = 0.05
"""The same where the best text is well known, as gmail.com is."""
_NAME_POWER = 0.2
"""The power on the letters' prior as names. It is low, since they can be any words."""
_PER_LETTER = 15.0
"""One over the typical chance of a letter in a name. Multiplying by it keeps length out of the prior."""
_GARBLED = 2e-4
"""The likelihood of a text that is nothing like what was heard."""
_MOST_BLENDS = 16
_MORE_LIKE_A_NAME, _MOST_FAVOR = 30.0, 20.0
"""How much likelier as names one other letter must make a text, and the most that its prior may gain."""
_ALIKE = ("mn", "fs", "bcdegptv", "ajk", "iry", "qu")
"""Letters whose names are alike on the telephone."""
_LONGEST_NAME = 12


def characters_of(heard: str) -> str:
    return heard.replace(" ", "").lower()


def likely_words(attempts: Sequence[Attempt], model: EditModel) -> dict[str, float]:
    """Give the chances of some characters that are often made of names, as mailboxes and streets are."""
    lexicon = model.lexicon
    spelled = [characters_of(each.texts[0]) for each in attempts[-2:] if _spelled_share(each.texts[0]) > 0.5]
    mended = [text for heard in spelled for text in _more_like_names(heard, lexicon)]
    return likely_texts(
        attempts, mended, lambda text: _as_names(text, lexicon) ** _NAME_POWER, model, _MOST_FAVOR
    )


@lru_cache(maxsize=4096)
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
    return float(np.prod([names_in(run, lexicon)[1] * _PER_LETTER ** len(run) for run in runs])) + 1e-12


def _more_like_names(text: str, lexicon: Lexicon) -> Iterator[str]:
    """Change up to three letters for ones that sound alike, yielding each text that is far more name-like."""
    for _ in range(3 if len(text) <= 3 * _LONGEST_NAME else 0):
        changed = [
            text[:place] + other + text[place + 1 :]
            for place, letter in enumerate(text)
            for other in next((group for group in _ALIKE if letter in group), "")
        ]
        best = max(changed, key=lambda each: _as_names(each, lexicon), default=text)
        if _as_names(best, lexicon) < _MORE_LIKE_A_NAME * _as_names(text, lexicon):
            return
        yield (text := best)


def likely_texts(
    attempts: Sequence[Attempt],
    suggested: Iterable[str],
    prior_of: Callable[[str], float],
    model: EditModel,
    most_favor: float = np.inf,
    well_known: Collection[str] = (),
) -> dict[str, float]:
    """Give the chances of the texts that were heard, of blends of them, and of those `suggested`.

    No text's prior may be more than `most_favor` times that of the last one heard.
    """
    if not attempts:
        return {}
    heard = [characters_of(text) for each in attempts[::-1] for text in each.texts]
    firsts = list(dict.fromkeys(characters_of(each.texts[0]) for each in attempts[::-1]))
    texts, best = list(dict.fromkeys([*heard, *suggested])), firsts[0]
    for _ in range(1 + (len(firsts) > 1)):  # the second round blends the best of the first
        blends = (blend for other in firsts for blend in _blends(best, other))
        texts = list(dict.fromkeys([*texts, *islice(blends, _MOST_BLENDS)]))
        ratios = [
            np.array(each.weights) @ [_likelihoods(text, texts, model) for text in each.texts] + _GARBLED
            for each in attempts
        ]
        priors = np.minimum(list(map(prior_of, texts)), most_favor * prior_of(firsts[0]))
        chances = accumulated(priors / priors.sum(), attempts, ratios)
        best = texts[int(chances.argmax())]
    # Any other text takes one more slip in each hearing that bears out the best.
    others = _NEAR_A_WELL_KNOWN_ONE if best in well_known else _NEAR_TEXTS
    agreeing = [each for each in attempts if characters_of(each.texts[0]) == best]
    for each, power in zip(agreeing, powers_of(agreeing) if agreeing else (), strict=True):
        others *= _slip(each.texts[0]) ** power
    others = others if agreeing else min(others, 1.0)
    return dict(zip(texts, (chances / (1 + others * chances.max())).tolist(), strict=True))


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
        logs += spelled * WEIGHTING.spelling * _log_ratios(model.spelling, keys)
    if spelled < 1:
        sounds = [
            sounds_in(transcription(_as_words(text), model.lexicon.language))[:LONGEST] for text in every
        ]
        by_letters = _log_ratios(model.letters, keys)
        by_sounds = _log_ratios(model.sounds, sounds)
        logs += (1 - spelled) * (WEIGHTING.letters * by_letters + WEIGHTING.sounds * by_sounds)
    # A text that differs, if only by a sign, is at most as likely as a slip, or e times that if it was said.
    ceiling = np.log(_slip(heard)) + (1 - spelled)
    return np.exp(np.where(np.array(texts) == own, 0.0, np.minimum(logs[1:] - logs[0], ceiling)))


def _log_ratios(table: EditTable, texts: Sequence[Symbols]) -> np.ndarray:
    """Give each text's log likelihood ratio, where the first of them is what was heard."""
    return np.log(table.aligner(texts, ends_whole=True).ratios(texts[0]) + 1e-300)


def _as_words(text: str) -> str:
    return " ".join(re.findall("[a-z]+", text))
