"""Which of two values' names are to blame when one is heard as the other."""

import numpy as np

from sayagain.inputs.listed import Value
from sayagain.phonetics.distance import distances, pack
from sayagain.phonetics.pronounce import Pronunciation, pronounce, pronunciations


def nearest_names(said: Value, heard: Value, language: str) -> tuple[Value, Value]:
    """Return the name or synonym of each value by which the two sound most alike, as values of their own."""
    if not (said.synonyms or heard.synonyms):
        return said, heard
    own, other = _names(said, language), _names(heard, language)
    first, second = np.divmod(np.arange(len(own) * len(other)), len(other))
    forms = pack([form for _, form in (*own, *other)])
    nearest = int(distances(forms, forms, first, second + len(own)).argmin())
    return own[first[nearest]][0], other[second[nearest]][0]


def _names(value: Value, language: str) -> list[tuple[Value, Pronunciation]]:
    names = [value.model_copy(update={"synonyms": ()})]
    names += [Value(value=synonym) for synonym in value.synonyms if pronounce(synonym, language)]
    return [(name, form) for name in names for form in pronunciations(name, language)]
