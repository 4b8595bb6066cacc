"""The likely texts of each piece of an address, given all the attempts, and the addresses that they make."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sayagain.language.lexicon import letters_of
from sayagain.language.meaning import Attempt
from sayagain.language.nearness import EditModel
from sayagain.slots.address_lines import (
    DISTRICT,
    NUMBER,
    PIECES,
    POSTCODE,
    STATE,
    STREET,
    TOWN,
    UNIT,
    Address,
    Conventions,
)
from sayagain.slots.address_reading import address_in
from sayagain.slots.number_speaking import alikes_of
from sayagain.slots.open import accumulated
from sayagain.slots.word_weighing import likely_words

SAID, SPELLED, READ_OUT, EARLIER = "said", "spelled", "read out", "earlier"
"""The source of each piece in an attempt.

An attempt also copies the pieces that were read out or given earlier, since old attempts are forgotten.
"""

# These are assumptions, in line with how often names and numbers are misheard. None was fitted to callers.
_MISHEARD = {NUMBER: 0.04, STREET: 0.07, UNIT: 0.05, DISTRICT: 0.06, TOWN: 0.05, STATE: 0.005, POSTCODE: 0.05}
"""The odds that a piece is not what one transcript says."""
_SOUNDS_ALIKE = 0.15
"""The odds of forty where fourteen was heard."""
_IF_SPELLED = 0.2
"""The factor on the odds of a mishearing."""
_WRONG_STATE = 0.01
"""The factor on a postcode that lies in another state."""
_PRIOR = 0.01
"""The prior of a text that was heard, relative to that of all other texts together."""
_LEAST_CHANGE, _CHANGE_IF_SINGLED_OUT = 0.05, 0.95
"""The chance that a piece is another than before: where all was said again, and where just a part was."""
_MOST_TEXTS, _MOST_ADDRESSES, _LEAST_SHARE = 4, 6, 0.002
_GARBLED = "garbled"
"""The last key in an attempt's JSON if its postcode could not be read."""

Chances = dict[str, float]


class Given(NamedTuple):
    text: str
    source: str


def encoded(pieces: Mapping[str, Given], has_garbled_postcode: bool) -> str:
    """Write one transcript's pieces as the text of an attempt."""
    entries = {piece: pieces[piece] for piece in PIECES if piece in pieces}
    return json.dumps(entries | ({_GARBLED: POSTCODE} if has_garbled_postcode else {}), ensure_ascii=False)


def has_garbled_postcode(text: str) -> bool:
    return text.endswith(f'"{_GARBLED}": "{POSTCODE}"}}')


def decoded(text: str, conventions: Conventions) -> dict[str, Given]:
    """Read the text of an attempt, which is a plain address if the host gave it."""
    try:
        return {
            piece: Given(*map(str, given)) for piece, given in json.loads(text).items() if piece in PIECES
        }
    except (ValueError, AttributeError, TypeError):
        return {piece: Given(each, SAID) for piece, each in address_in(text, conventions).items()}


def piece_chances(
    attempts: Sequence[Attempt], conventions: Conventions, model: EditModel
) -> dict[str, Chances]:
    """Give the likely texts of each piece that is known. The rest of 1 lies with texts that nobody heard."""
    heard = [[decoded(text, conventions) for text in attempt.texts] for attempt in attempts]
    chances = {}
    for piece in (piece for piece in PIECES if any(piece in each[0] for each in heard)):
        tries = _tries_at(piece, attempts, heard)
        shares: Chances = {}
        if piece == POSTCODE:
            spaced = [replace(each, texts=tuple(map(" ".join, each.texts))) for each, _ in tries]
            shares = dict(conventions.postcodes.weigh(spaced, model).shares)
        elif piece in (STREET, TOWN) and any(is_spelled for _, is_spelled in tries):
            shares = _by_letters(piece, tries, conventions, model)
        chances[piece] = shares or _weighed(piece, tries, conventions)
    if STATE in chances and POSTCODE in chances:
        chances[STATE], chances[POSTCODE] = _agreeing(chances[STATE], chances[POSTCODE], conventions)
    return {
        piece: dict(sorted(each.items(), key=lambda item: -item[1])[:_MOST_TEXTS])
        for piece, each in chances.items()
    }


def likely_addresses(chances: Mapping[str, Chances]) -> list[tuple[Address, float]]:
    """Combine the pieces' texts, the likeliest address first."""
    found: list[tuple[Address, float]] = [({}, 1.0)]
    for piece, texts in chances.items():
        longer: list[tuple[Address, float]] = [
            ({**each, piece: text}, share * chance) for each, share in found for text, chance in texts.items()
        ]
        found = sorted(longer, key=lambda pair: -pair[1])[:_MOST_ADDRESSES]
    return [pair for pair in found if pair[1] >= _LEAST_SHARE * found[0][1]]


def _tries_at(
    piece: str, attempts: Sequence[Attempt], heard: Sequence[Sequence[Mapping[str, Given]]]
) -> list[tuple[Attempt, bool]]:
    """Cut the attempts down to those at one piece, each with whether it was spelled."""
    tries: list[tuple[Attempt, bool]] = []
    for attempt, transcripts in zip(attempts, heard, strict=True):
        if not (best := transcripts[0].get(piece)):
            continue
        if best.source in (READ_OUT, EARLIER):
            # What was read out and left alone stands, even if it was only the second guess.
            if not tries or (best.source == READ_OUT and best.text != tries[-1][0].texts[0]):
                tries = [(Attempt((best.text,), change=1.0), False)]
            continue
        weights: Chances = {}
        for pieces, weight in zip(transcripts, attempt.weights, strict=True):
            if piece in pieces:
                weights[pieces[piece].text] = weights.get(pieces[piece].text, 0.0) + weight
        is_singled_out = any(each.source in (READ_OUT, EARLIER) for each in transcripts[0].values())
        is_new = bool(tries) and best.text != tries[-1][0].texts[0]
        change = (
            _CHANGE_IF_SINGLED_OUT
            if is_new and (is_singled_out or not best.text)
            else max(attempt.change, _LEAST_CHANGE)
        )
        shares = tuple(weight / sum(weights.values()) for weight in weights.values())
        tries.append(
            (Attempt(tuple(weights), shares, change=change if tries else 1.0), best.source == SPELLED)
        )
    return tries


def _by_letters(
    piece: str, tries: Sequence[tuple[Attempt, bool]], conventions: Conventions, model: EditModel
) -> Chances:
    """Weigh a name that was spelled letter by letter, so that hearings which each have a slip add up."""
    forms, kind, attempts = dict[str, str](), "", list[Attempt]()
    for attempt, is_spelled in tries:
        keys = []
        for text in attempt.texts[::-1]:
            name, own_kind = conventions.name_and_type(text) if piece == STREET else (text, "")
            keys.append(letters_of(conventions.lexicon.words(name)))
            forms[keys[-1]], kind = name, own_kind or kind
        texts = tuple(key.upper() if is_spelled else key for key in keys[::-1])
        # Spelling a name out is another try at it, though it singles the piece out.
        change = min(attempt.change, _LEAST_CHANGE) if attempts else 1.0
        if all(texts):
            attempts.append(replace(attempt, texts=texts, change=change))
    found = likely_words(attempts, model)
    return {conventions.street(forms.get(key, key.title()), kind): share for key, share in found.items()}


def _weighed(piece: str, tries: Sequence[tuple[Attempt, bool]], conventions: Conventions) -> Chances:
    heard = []
    for attempt, _ in tries:
        likelihoods: Chances = {}
        for text, weight in zip(attempt.texts, attempt.weights, strict=True):
            alikes = _sound_alikes(text, conventions) if piece in (NUMBER, UNIT) else ()
            for other, odds in {**dict.fromkeys(alikes, _SOUNDS_ALIKE), text: 1.0}.items():
                likelihoods[other] = likelihoods.get(other, 0.0) + weight * odds
        heard.append(likelihoods)
    texts = list(dict.fromkeys(text for likelihoods in heard[::-1] for text in likelihoods))
    # The last place stands for all the texts that nobody heard.
    ratios = [
        np.array([*(likelihoods.get(text, 0.0) for text in texts), 0.0])
        + _PRIOR * _MISHEARD[piece] * (_IF_SPELLED if is_spelled else 1.0)
        for likelihoods, (_, is_spelled) in zip(heard, tries, strict=True)
    ]
    chances = accumulated(np.array([*[_PRIOR] * len(texts), 1.0]), [each for each, _ in tries], ratios)
    return dict(zip(texts, chances[:-1].tolist(), strict=True))


def _sound_alikes(text: str, conventions: Conventions) -> Iterator[str]:
    """Yield the text with 40 for 14, and so on, where that is the end of its number."""
    if number := re.search(r"[1-9][0-9]*(?=[A-Z]?$)", text):
        for other in alikes_of(int(number[0]), conventions.lexicon):
            yield f"{text[: number.start()]}{other}{text[number.end() :]}"


def _agreeing(states: Chances, postcodes: Chances, conventions: Conventions) -> tuple[Chances, Chances]:
    """Weigh states and postcodes by whether they go together. One that nobody heard may go with any."""
    rows, columns = ([*each.items(), ("", max(1 - sum(each.values()), 0.0))] for each in (states, postcodes))
    joint = np.array(
        [
            [
                one * other * (1.0 if conventions.agrees(state, postcode) else _WRONG_STATE)
                for postcode, other in columns
            ]
            for state, one in rows
        ]
    )
    joint /= joint.sum()
    return (
        dict(zip(states, joint.sum(axis=1).tolist(), strict=False)),
        dict(zip(postcodes, joint.sum(axis=0).tolist(), strict=False)),
    )
