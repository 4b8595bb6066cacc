"""The phonemes that sayagain tells apart, and their articulatory features.

Every feature has a value (voiced or voiceless, never just absent). Otherwise one phoneme's set could
contain another's, and Pietquin and Dutoit's eq. 14 would put no distance between them.
"""

from dataclasses import dataclass, replace
from itertools import product

LONG, NASAL = "ː", "\N{COMBINING TILDE}"
APERTURES = 6

Feature = tuple[str, object]
"""The name that gives a feature its weight, and its value."""


@dataclass(frozen=True)
class Consonant:
    manner: str
    place: str
    voiced: bool

    @property
    def is_obstruent(self) -> bool:
        return self.manner in ("stop", "affricate", "sibilant", "fricative")

    @property
    def is_liquid(self) -> bool:
        return self.manner in ("lateral", "rhotic")

    def features(self) -> set[Feature]:
        return {
            ("kind", "consonant"),
            ("sonority", "obstruent" if self.is_obstruent else "sonorant"),
            ("voicing", self.voiced),
            ("manner", self.manner),
            ("airflow", _AIRFLOW[self.manner]),
            ("place", self.place),
            ("articulator", _ARTICULATOR[self.place]),
        }


@dataclass(frozen=True)
class Vowel:
    aperture: int
    """From 0 (close) to 5 (open)."""
    backness: int
    """From 0 (front) to 2 (back)."""
    rounded: bool
    long: bool = False
    nasal: bool = False
    glide: str = ""
    """Where a diphthong ends."""

    def features(self) -> set[Feature]:
        # Scales count a feature a step, so that near values share more than far ones.
        return {
            ("kind", "vowel"),
            ("sonority", "sonorant"),
            ("voicing", True),
            *(("opened" if self.aperture > step else "closed", step) for step in range(APERTURES - 1)),
            *(("backness", (step, self.backness > step)) for step in range(2)),
            ("rounding", self.rounded),
            ("length", self.long),
            ("nasality", self.nasal),
            ("glide", self.glide),
        }


@dataclass(frozen=True)
class Tone:
    def features(self) -> set[Feature]:
        return {("kind", "tone")}


_AIRFLOW = {
    "stop": "stopped", "affricate": "stopped", "tap": "stopped", "nasal": "nasal", "sibilant": "turbulent",
    "fricative": "turbulent", "lateral": "free", "rhotic": "free", "glide": "free",
}  # fmt: skip
_ARTICULATOR = {
    "bilabial": "lips", "labiodental": "lips", "labiopalatal": "lips", "dental": "tip", "alveolar": "tip",
    "postalveolar": "blade", "retroflex": "blade", "palatal": "blade", "velar": "body", "uvular": "body",
    "pharyngeal": "throat", "glottal": "throat",
}  # fmt: skip

# For each manner and place, the voiceless and the voiced consonant.
_CONSONANT_CHART = {
    "stop": {
        "bilabial": "p b", "alveolar": "t d", "retroflex": "ʈ ɖ", "palatal": "c ɟ", "velar": "k ɡ",
        "uvular": "q ɢ", "glottal": "ʔ -",
    },
    "affricate": {"postalveolar": "tʃ dʒ", "palatal": "tɕ dʑ"},
    "sibilant": {"alveolar": "s z", "postalveolar": "ʃ ʒ", "retroflex": "ʂ ʐ", "palatal": "ɕ ʑ"},
    "fricative": {
        "bilabial": "ɸ β", "labiodental": "f v", "dental": "θ ð", "palatal": "ç ʝ", "velar": "x ɣ",
        "uvular": "χ -", "pharyngeal": "ħ ʕ", "glottal": "h ɦ",
    },
    "nasal": {
        "bilabial": "- m", "alveolar": "- n", "retroflex": "- ɳ", "palatal": "- ɲ", "velar": "- ŋ",
        "uvular": "- ɴ",
    },
    "tap": {"alveolar": "- ɾ", "retroflex": "- ɽ"},
    "lateral": {"alveolar": "ɬ l", "retroflex": "- ɭ", "palatal": "- ʎ", "velar": "- ʟ"},
    "rhotic": {"alveolar": "- r", "postalveolar": "- ɹ", "retroflex": "- ɻ", "uvular": "- ʁ"},
    "glide": {
        "bilabial": "ʍ w", "labiodental": "- ʋ", "labiopalatal": "- ɥ", "palatal": "- j", "velar": "- ɰ",
    },
}  # fmt: skip

# A row for each aperture. Front, central and back, each unrounded and then rounded.
_VOWEL_CHART = (
    "i y ɨ ʉ ɯ u",
    "ɪ ʏ - - - ʊ",
    "e ø ə ɵ ɤ o",
    "ɛ œ ɜ ɞ ʌ ɔ",
    "æ - ɐ - - -",
    "a ɶ - - ɑ ɒ",
)
_DIPHTHONGS = ("eɪ", "aɪ", "ɔɪ", "aʊ", "oʊ", "əʊ")


def _inventory() -> dict[str, Consonant | Vowel | Tone]:
    vowels = {}
    for aperture, row in enumerate(_VOWEL_CHART):
        for symbol, (backness, rounded) in zip(row.split(), product(range(3), (False, True)), strict=True):
            if symbol != "-":
                for nasal, long in product(("", NASAL), ("", LONG)):
                    vowels[symbol + nasal + long] = Vowel(
                        aperture, backness, rounded, bool(long), bool(nasal)
                    )
    vowels |= {symbol: replace(vowels[symbol[0]], long=True, glide=symbol[1]) for symbol in _DIPHTHONGS}
    consonants = {
        symbol: Consonant(manner, place, voiced)
        for manner, places in _CONSONANT_CHART.items()
        for place, pair in places.items()
        for symbol, voiced in zip(pair.split(), (False, True), strict=True)
        if symbol != "-"
    }
    return {**vowels, **consonants, **{digit: Tone() for digit in "1234567"}}


PHONEMES = _inventory()
CODES = {symbol: code for code, symbol in enumerate(PHONEMES)}


def features(symbol: str) -> set[Feature]:
    """Return the set f of eq. 14. It names the phoneme too, for whatever the chart leaves out."""
    return PHONEMES[symbol].features() | {("identity", symbol)}
