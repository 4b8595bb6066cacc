"""The likely characters on each side of an email address's at sign, given all the attempts."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from sayagain.language.meaning import Attempt
from sayagain.language.nearness import EditModel
from sayagain.slots.email_domains import is_an_ending, known_domains
from sayagain.slots.word_weighing import characters_of, likely_texts

# These are judgments, checked on synthetic speech, since we have no real callers' addresses.
_KNOWN_DOMAIN, _ODD_ENDING = 40.0, 0.2
"""The factors on the prior of a well-known domain, and of one with an unusual ending."""
_EDITS_PER_CHARACTER = 0.45
"""A well-known domain that is further from what was heard is no candidate."""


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
        if len(text.partition(".")[0]) > 1
        for domain, *_ in process.extract(
            text, known, scorer=Levenshtein.distance, score_cutoff=int(_EDITS_PER_CHARACTER * len(text))
        )
    ]

    def prior(text: str) -> float:
        return (
            _KNOWN_DOMAIN if text in known else 1.0 if is_an_ending(text.rpartition(".")[2]) else _ODD_ENDING
        )

    return likely_texts(attempts, near, prior, model, well_known=known)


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
