"""The base of kinds whose values are too many to list, such as names and amounts.

An open slot has one part. In a live call its `find` marks the words that give a value, and those are kept as
an `Attempt`. Its `weigh` then turns all the attempts so far into a chance for each likely value, to which the
tracker adds what the caller said to checks. Simulated callers want one of its `examples`, and are heard as
clearly as the slot's `clarity` says, just as on a list.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from random import Random
from string import ascii_lowercase, digits
from typing import ClassVar, NamedTuple

import numpy as np

from sayagain.inputs.fields import Clarity, Probability
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import UNHEARD, Attempt, Mention
from sayagain.language.nearness import EditModel
from sayagain.language.speaking import Speaker
from sayagain.language.utterance import Context, Reading, Utterance
from sayagain.slots.part import Part
from sayagain.slots.slot import SecondMethod, Slot

EXAMPLES = 100
"""Stored policies have a row for each example, so how many a kind gives must never change."""
_SAME_WORDS, _DEPENDENCE = 0.4, 0.3
"""The power on an attempt that repeats an earlier one, and how fast all powers fall with more attempts.

They were chosen on real callers' names and postcodes.
"""
NEGLIGIBLE = 1e-5
"""A value with a lower share is left out."""
_UNRELATED = 0.002
"""The likelihood of a value that an attempt does not resemble, where that of the value heard is 1."""
_TYPICAL_PRIOR = 0.01
"""The chance that a caller who changes their mind turns to any one value."""
_MOST_OF_THE_DOUBT = 0.8
_SHARPNESS = 2.5
"""The power on N-best weights. It is a judgment, and makes the first of three about nine tenths likely."""


class Weighed(NamedTuple):
    """What all the attempts at a slot come to."""

    shares: Mapping[str, float]
    """The chance of each likely value. The rest of 1 lies with others. It is empty if nothing was a value."""
    doubtful: str = ""
    """The piece that holds most of the doubt, if one does. It is a key of `parts` in prompts.toml."""
    begun: str = ""
    """What was said of a value that is not yet whole. `doubtful` is then what it lacks."""


class OpenSlot(Slot):
    clarity: Clarity | None = (0.0, 0.02, 0.02, 0.03, 0.13, 0.8)
    never_heard: Probability = 0.0
    """The share of simulated callers whose value the recognizer never gets, however they give it."""

    is_open = True
    offers_second_method = True
    usual_error: ClassVar[float] = 0.08
    """The share of values that are lost or beyond reading, where `asr.error_rate` is at its default."""
    usual_lost: ClassVar[float] = 0.75
    """The share of those that are lost."""
    is_heard_as_written: ClassVar[bool] = False
    """Whether callers say or spell just the value's own letters, so that `fit` can learn edits from it."""
    takes_any_words: ClassVar[bool] = False
    """Whether the whole reply to its question is its value."""

    # What each kind defines, besides `find`

    def standard(self, text: str) -> str | None:
        """Write a value as the host program gets it, or return None if the text is no valid value."""
        raise NotImplementedError

    def example(self, rng: Random) -> str:
        """Draw a value that a caller might have."""
        raise NotImplementedError

    # What a kind may override

    def weigh(self, attempts: Sequence[Attempt], edit_model: EditModel) -> Weighed:
        """Work out the likely values from the attempts, oldest first.

        By default an attempt's texts are values, and each may be a mishearing of its `sound_alikes`.
        """
        heard = [self._likelihoods(attempt) for attempt in attempts]
        values = list(dict.fromkeys(value for likelihoods in heard[::-1] for value in likelihoods))
        ratios = [np.array([each.get(value, 0.0) + _UNRELATED for value in values]) for each in heard]
        if not values:
            return Weighed({})
        shares = accumulated(np.full(len(values), _TYPICAL_PRIOR), attempts, ratios)
        return self.with_doubtful_piece(dict(zip(values, map(float, shares), strict=True)))

    def sound_alikes(self, value: str) -> Mapping[str, float]:
        """Return the values that may be heard as this one, each with the odds of that: 50 for 15."""
        return {}

    def pieces(self, value: str) -> Mapping[str, str]:
        """Cut a value into the pieces that can be asked for alone, keyed as in `parts` of prompts.toml."""
        return {}

    def say_value(self, value: str, speaker: Speaker) -> str:
        """Put a value into words that read well aloud."""
        return value

    def spell_value(self, value: str, speaker: Speaker) -> str:
        """Give the words of a simulated caller who was asked to spell a value."""
        return self.say_value(value, speaker)

    def mishearing(self, value: str, rng: Random) -> str:
        """Draw another value that this one may be heard as. By default one letter or digit differs."""
        for _ in range(20):
            place = rng.randrange(len(value))
            alike = next(
                (each for each in (digits, ascii_lowercase) if value[place].lower() in each), value[place]
            )
            other = self.standard(value[:place] + rng.choice(alike) + value[place + 1 :])
            if other and other != value:
                return other
        return value

    def gathered(self, name: str, named: Sequence[Mention], said: Utterance, context: Context) -> Reading:
        """Turn all of one transcript's mentions of the slot into those that count. By default they all do."""
        return tuple(named)

    @property
    def second_method(self) -> SecondMethod:
        return None

    def read_keys(self, keys: str, name: str, context: Context, lexicon: Lexicon) -> Reading:
        """Read the keys as the value, if the kind is one to key in. They replace all that was said."""
        value = self.standard(keys) if self.second_method == "keypad" or self.is_character_string else None
        return () if value is None else self.reading(name, value, replaces=True)

    # What all open kinds share

    def reading(
        self,
        name: str,
        texts: str | Mapping[str, float],
        value: str | None = None,
        *,
        piece: str = "",
        replaces: bool = False,
    ) -> Reading:
        """Make the reading of some words. `texts` go to `weigh`, each with its weight if there are several.

        `value` is what the words plainly say, if the first text is not that. With `replaces`, as when a
        correction has been applied to the held value, earlier attempts no longer count.
        """
        weights = {texts: 1.0} if isinstance(texts, str) else texts
        attempt = Attempt(tuple(weights), tuple(weights.values()), piece, change=float(replaces))
        return (Mention(name, ((value or attempt.texts[0], None),), attempt=attempt),)

    def with_doubtful_piece(self, shares: Mapping[str, float]) -> Weighed:
        """Return the shares, naming as doubtful the piece in which rivals differ most from the likeliest."""
        best = self.pieces(max(shares, key=shares.__getitem__)) if shares else {}
        doubts = {
            piece: sum(share for value, share in shares.items() if self.pieces(value).get(piece) != text)
            for piece, text in best.items()
        }
        return Weighed(shares, most_doubtful(doubts))

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return (Part(tuple(self._examples())),)

    def is_valid(self, pieces: Sequence[str], today: date) -> bool:
        return len(pieces) == 1 and self.standard(pieces[0]) is not None

    def shares_values_with(self, other: Slot) -> bool:
        """Return False, since each open slot numbers its own values."""
        return False

    def split(self, text: str) -> list[str]:
        return [value] if (value := self.standard(text)) is not None else []

    def key(self, text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    def keys_of(self, cells: Collection[str]) -> Iterable[str]:
        """Take the cells unchecked, since to check a million phone numbers would take minutes."""
        return map(self.key, cells)

    def say(self, pieces: Sequence[str], speaker: Speaker) -> str:
        return speaker.pieces["blank"] if pieces[0] == UNHEARD else self.say_value(pieces[0], speaker)

    def _examples(self) -> Iterator[str]:
        """Yield different examples, as many as EXAMPLES unless the slot has few values."""
        rng, drawn, in_vain = Random(0), set[str](), 0
        while len(drawn) < EXAMPLES and in_vain < 3 * EXAMPLES:
            in_vain += 1
            if (value := self.example(rng)) not in drawn:
                drawn.add(value)
                in_vain = 0
                yield value

    def _likelihoods(self, attempt: Attempt) -> dict[str, float]:
        likelihoods: dict[str, float] = {}
        for text, weight in zip(attempt.texts, weights_of_values(attempt), strict=True):
            for other, odds in {text: 1.0, **({} if attempt.is_keyed else self.sound_alikes(text))}.items():
                if (value := self.standard(other)) is not None:
                    likelihoods[value] = likelihoods.get(value, 0.0) + odds * weight
        return likelihoods


def accumulated(prior: np.ndarray, attempts: Sequence[Attempt], ratios: Sequence[np.ndarray]) -> np.ndarray:
    """Return some values' chances, adding up to 1, given their prior and each attempt's likelihoods.

    This is the tracker's own rule: before each attempt, the caller may have turned to another value.
    """
    chances = prior
    for attempt, power, likelihoods in zip(attempts, powers_of(attempts), ratios, strict=True):
        chances = ((1 - attempt.change) * chances + attempt.change * prior) * likelihoods**power
        chances /= chances.sum()
    return chances


def weights_of_values(attempt: Attempt) -> list[float]:
    """Give the chance of each text where the texts are whole values, and not words that only resemble one.

    A recognizer lists other numbers even when it is right, so lower ones count for less than words do.
    """
    weights = [weight**_SHARPNESS for weight in attempt.weights]
    return [weight / sum(weights) for weight in weights]


def powers_of(attempts: Sequence[Attempt]) -> list[float]:
    """Give the power on each attempt's likelihoods, which is lower the more attempts there are.

    One caller's errors come again, and an attempt that only repeats an earlier one adds little.
    """
    firsts = [attempt.texts[0].casefold() for attempt in attempts]
    each = len(set(firsts)) ** -_DEPENDENCE
    return [each * (_SAME_WORDS if first in firsts[:place] else 1.0) for place, first in enumerate(firsts)]


def most_doubtful(doubts: Mapping[str, float]) -> str:
    """Name the piece that has most of the doubt, or return "" if there is none."""
    most = _MOST_OF_THE_DOUBT * sum(doubts.values())
    return next((piece for piece, doubt in doubts.items() if len(doubts) > 1 and doubt > most), "")
