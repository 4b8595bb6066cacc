"""From text to phonemes: the transcriptions of Pietquin and Dutoit's eq. 12 and 13."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from sayagain.errors import InputError
from sayagain.inputs.listed import Value
from sayagain.phonetics.abbreviations import spoken_forms
from sayagain.phonetics.espeak import to_ipa
from sayagain.phonetics.features import LONG, NASAL, PHONEMES

Pronunciation = tuple[str, ...]
"""Symbols of `PHONEMES`. A vowel with a main stress has `STRESS` before it."""
Transcriptions = Mapping[str, str]
"""The `transcription` of each of some texts. It spares asking eSpeak NG about a long list again."""
NO_TRANSCRIPTIONS: Transcriptions = {}

STRESS = "ˈ"
LONGEST = 400
"""Characters of a text, and phonemes of a pronunciation, past which the rest is ignored."""

# Symbols outside the chart, as the nearest ones in it. A secondary articulation becomes a consonant.
_READINGS = str.maketrans({
    "ɚ": "əɹ", "ɝ": "ɜːɹ", "˞": "ɹ", "ᵻ": "ɪ", "ᵿ": "ʊ", "g": "ɡ", "ɫ": "l", "ɮ": "l", "ɺ": "ɾ", "ʀ": "ʁ",
    "ɱ": "m", "ɓ": "b", "ɗ": "d", "ʄ": "ɟ", "ɠ": "ɡ", "ʙ": "b", "ɧ": "ʃ", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts",
    "ʣ": "dz", "ʰ": "h", "ʱ": "ɦ", "ʲ": "j", "ʷ": "w", "ˤ": "ʕ", "ˀ": "ʔ", "ʼ": "ʔ", "ⁿ": "n", "ᵐ": "m",
    "ᵑ": "ŋ", "ᵊ": "ə", "ɘ": "ə", "ε": "ɛ", ":": LONG, "'": STRESS, "\N{COMBINING DOUBLE INVERTED BREVE}": "",
})  # fmt: skip
_SYLLABIC = re.compile("(.)\N{COMBINING VERTICAL LINE BELOW}")
_LONG_CONSONANT = re.compile(
    f"([{''.join(s for s in PHONEMES if s + LONG not in PHONEMES and len(s) == 1)}]){LONG}"
)
_SYMBOL = re.compile("|".join([STRESS, *sorted(PHONEMES, key=len, reverse=True)]))
_VOWEL_STARTS = {symbol[0] for symbol in PHONEMES if symbol.endswith(NASAL)}
_STRESSED = {symbol: STRESS + symbol for symbol in PHONEMES if symbol[0] in _VOWEL_STARTS}
SYMBOLS = frozenset((*PHONEMES, *_STRESSED.values()))
"""All that a pronunciation may hold."""
_LANGUAGE_SWITCH = re.compile(r"\([^()]*\)")
_UNSPOKEN = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\[\]_]")


def pronounce(text: str, language: str) -> Pronunciation:
    """Return the phonemes of any text in an eSpeak NG voice. There are none if nothing in it is spoken."""
    return _pronounce(text[:LONGEST], language)


@lru_cache(maxsize=1 << 14)
def _pronounce(text: str, language: str) -> Pronunciation:
    spoken = _UNSPOKEN.sub(" ", spoken_forms(unicodedata.normalize("NFC", text), language)[0])
    return read_ipa(_LANGUAGE_SWITCH.sub("", to_ipa(spoken, language)))


def read_ipa(ipa: str) -> Pronunciation:
    """Split IPA into phonemes, dropping the marks that the chart does not tell apart."""
    ipa = unicodedata.normalize("NFD", ipa).replace("c\N{COMBINING CEDILLA}", "ç").translate(_READINGS)
    ipa = _LONG_CONSONANT.sub(r"\1\1", _SYLLABIC.sub(r"ə\1", ipa))
    phonemes, stressed = [], False
    for symbol in _SYMBOL.findall(ipa):
        if symbol == STRESS:
            stressed = True
        elif stressed and symbol in _STRESSED:
            phonemes.append(_STRESSED[symbol])
            stressed = False
        else:
            phonemes.append(symbol)
    return tuple(phonemes[:LONGEST])


def read_override(override: str, language: str) -> Pronunciation:
    """Read a pronunciation as a task file gives it: a respelling, or IPA between slashes."""
    text = override.strip()
    is_ipa = len(text) > 1 and text[0] == text[-1] == "/"
    if is_ipa:
        for letter in text:
            if unicodedata.category(letter) in ("Lu", "Ll", "Lo") and not read_ipa(letter):
                raise InputError(f"the pronunciation {override[:80]!r} has {letter!r}, which is not IPA")
    phonemes = read_ipa(text) if is_ipa else pronounce(text, language)
    if not phonemes:
        raise InputError(f"the pronunciation {override[:80]!r} has no sounds in it")
    return phonemes


def pronunciations(value: Value, language: str) -> tuple[Pronunciation, ...]:
    """Return Φ(w) of eq. 12: the ways to say a value, its own first and then its synonyms'."""
    own = [read_override(override, language) for override in value.pronunciations]
    synonyms = [pronounce(synonym, language) for synonym in value.synonyms]
    return tuple(dict.fromkeys([*(own or [pronounce(value.value, language)]), *filter(None, synonyms)]))


def transcription(text: str, language: str, known: Transcriptions = NO_TRANSCRIPTIONS) -> str:
    """Return a text's phonemes with spaces between them, asking eSpeak NG only if they are not `known`."""
    return known.get(text) or " ".join(pronounce(text, language))


def unstressed(pronunciation: Pronunciation) -> Pronunciation:
    """Drop the marks of stress, which leaves what two homophones have in common."""
    return tuple(phoneme.removeprefix(STRESS) for phoneme in pronunciation)
