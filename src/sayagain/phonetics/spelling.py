"""Values as the letters and digits that a caller spells out."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from sayagain.phonetics.costs import Costs
from sayagain.phonetics.distance import Packed, Positions
from sayagain.phonetics.neighbors import Entries
from sayagain.phonetics.pronounce import LONGEST
from sayagain.sets import NONE

SHARPNESS = 3.0
"""λ of eq. 24 for letters: each further wrong letter makes a substitute 20 times less likely."""
_ALPHABET = 512


def letters(text: str) -> str:
    """Keep a text's letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text[:LONGEST].casefold())))


def spellings(texts: Sequence[str]) -> Entries:
    """Pack the texts' letters with unit costs, so that their distance is Levenshtein's."""
    opened = [" " + letters(text) for text in texts]
    code_points = np.frombuffer("".join(opened).encode("utf-32-le"), np.uint32)
    codes = np.unique(code_points, return_inverse=True)[1] % _ALPHABET  # bounds the table for Chinese
    is_letter, zeros = (code_points != ord(" ")).astype(np.float32), np.zeros(len(codes), np.float32)
    positions = Positions(
        phoneme=codes,
        leans_to=np.full(len(codes), NONE),
        salience=is_letter,
        leaning=zeros,
        deletion=is_letter,
        relief_after=zeros,
    )
    ones = np.ones(codes.max() + 1, np.float32)
    costs = Costs(1 - np.diag(ones), ones, ones, is_consonant=np.zeros(len(ones), bool))
    packed = Packed(positions, np.cumsum([0, *map(len, opened)]), costs)
    return Entries(packed, np.arange(len(texts) + 1), SHARPNESS)
