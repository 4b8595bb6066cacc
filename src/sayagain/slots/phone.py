"""A telephone number, written +16175550142."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import permutations
from random import Random

import numpy as np
import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberFormat, ValidationResult
from rapidfuzz.distance import Levenshtein

from sayagain.inputs.problems import Problem
from sayagain.language.characters import Chunk, trimmings
from sayagain.language.lexicon import Lexicon, Words
from sayagain.language.meaning import INEXACT, Attempt, Move
from sayagain.language.nearness import EditModel
from sayagain.language.speaking import Speaker, in_groups
from sayagain.language.utterance import Context, Find, Utterance, doubted
from sayagain.slots.character_reading import corrected_characters
from sayagain.slots.open import Weighed, accumulated, weights_of_values
from sayagain.slots.phone_digits import digits_of, joined_runs, without_words
from sayagain.slots.regional import RegionalSlot
from sayagain.slots.slot import SecondMethod, Slot

AREA_CODE, LOCAL_NUMBER, REST = "area_code", "local_number", "rest"
_WRITTEN = re.compile(r"\+?[0-9 ()./-]{4,40}")
_NORTH_AMERICA = 1
"""The country code of the only region where all callers think of a number as an area code and the rest."""
_LESS_USUAL_READING = 0.3
"""A judgment: the weight of reading "twenty one" as 20 and then 1."""
_MISHEARD_DIGIT, _GARBLED = 0.02, 1e-5
"""Judgments: the likelihood of a number for each digit that was heard otherwise, and of any number."""
_MOST_BLENDED = 4
"""How many of the last hearings go to `_blends`."""
_UNFINISHED = (ValidationResult.TOO_SHORT, ValidationResult.IS_POSSIBLE_LOCAL_ONLY)


class PhoneSlot(RegionalSlot):
    is_character_string = True
    usual_error, usual_lost = 0.12, 0.5

    def check_keys(self) -> None:
        if self.region and self.region not in phonenumbers.SUPPORTED_REGIONS:
            raise Problem("this country has no phone numbers that we know of; use `digits`", "region")

    def standard(self, text: str) -> str | None:
        number = self._parsed(text)
        if number is None or not self._is_allowed(number):
            return None
        return phonenumbers.format_number(number, PhoneNumberFormat.E164)

    def example(self, rng: Random) -> str:
        start = phonenumbers.format_number(self._usual_number, PhoneNumberFormat.E164)[:-3]
        while not (value := self.standard(f"{start}{rng.randrange(1000):03}")):
            pass
        return value

    def key(self, text: str) -> str:
        """Keep the last digits, which are the same with and without a country's code or a leading zero."""
        return "".join(filter(str.isdigit, text))[-self._national_length :]

    @cached_property
    def _usual_number(self) -> PhoneNumber:
        usual = phonenumbers.example_number(self.country)
        assert usual
        return usual

    @cached_property
    def _national_length(self) -> int:
        return len(phonenumbers.national_significant_number(self._usual_number))

    def without_range(self) -> Slot | None:
        return _AnyPhoneSlot(type=self.type, region=self.region).in_language(*self._language)

    def say_range(self, speaker: Speaker, today: date) -> tuple[str, str]:
        """Give no ends, since the kind's wording only says that there is no such number."""
        return "", ""

    @property
    def second_method(self) -> SecondMethod:
        return "keypad"

    def caller_keys(self, pieces: Sequence[str], lexicon: Lexicon) -> str:
        return "".join(self._groups(pieces[0]))

    def nouns(self, name: str, lexicon: Lexicon) -> list[Words]:
        return [*super().nouns(name, lexicon), *lexicon.grammar["phone_noun"].meanings]

    def pieces(self, value: str) -> Mapping[str, str]:
        groups = self._groups(value)
        if len(groups) != 3 or not self._has_area_codes:
            return {}
        return {AREA_CODE: groups[0], LOCAL_NUMBER: "".join(groups[1:])}

    def say_value(self, value: str, speaker: Speaker) -> str:
        groups = self._groups(value)
        if all(len(group) == 2 and group.isdigit() for group in groups):  # as in France
            return ", ".join(groups)
        return _with_plus(", ".join(in_groups(group.lstrip("+")) for group in groups), groups[0], speaker)

    def say_begun(self, text: str, speaker: Speaker) -> str:
        return _with_plus(in_groups(text.lstrip("+")), text, speaker)

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        # Words that are reserved may be this very number, as another phone slot found it.
        found = list(joined_runs(said, frozenset(said.reserved)))
        found += [
            run for run in joined_runs(said, frozenset()) if run not in found and self._whole(said, run, name)
        ]
        found.sort(key=lambda run: run[0].start)
        if whole := [find for run in found if (find := self._whole(said, run, name))]:
            yield from [*whole[:-1], self._with_a_correction(said, whole[-1], name, context)]
        else:
            yield from self._unfinished(said, found, name, context)

    def weigh(self, attempts: Sequence[Attempt], edit_model: EditModel) -> Weighed:
        digits = attempts[-1].texts[0]
        if self.standard(digits) is None:
            is_local = self._length_verdict(digits) == ValidationResult.IS_POSSIBLE_LOCAL_ONLY
            lacks_area_code = is_local and self._has_area_codes
            return Weighed({}, AREA_CODE if lacks_area_code else REST, digits)
        tries = [each for each in attempts if not each.is_partial]
        heard = list(
            dict.fromkeys(filter(None, (self.standard(text) for each in tries[::-1] for text in each.texts)))
        )
        firsts = list(dict.fromkeys(filter(None, (self.standard(each.texts[0]) for each in tries))))
        values = list(
            dict.fromkeys([*heard, *filter(None, map(self.standard, _blends(firsts[-_MOST_BLENDED:])))])
        )
        ratios = [np.array([self._likelihood(each, value) for value in values]) for each in tries]
        chances = accumulated(np.full(len(values), 1 / len(values)), tries, ratios)
        weighed = self.with_doubtful_piece(dict(zip(values, chances.tolist(), strict=True)))
        # If the piece that was just given is still in doubt, the rest may be what is wrong.
        return Weighed(weighed.shares) if tries[-1].piece else weighed

    def _likelihood(self, attempt: Attempt, value: str) -> float:
        """Give a number's likelihood by how many digits differ from those heard, in the piece given."""
        own, total = self.pieces(value).get(attempt.piece, value), _GARBLED
        for text, weight in zip(attempt.texts, weights_of_values(attempt), strict=True):
            if heard := self.standard(text):
                slips = Levenshtein.distance(self.pieces(heard).get(attempt.piece, heard), own)
                total += weight * _MISHEARD_DIGIT**slips
        return total

    def _with_a_correction(self, said: Utterance, find: Find, name: str, context: Context) -> Find:
        """Apply words such as "no, sorry, 0143" to the number before them."""
        rest = Utterance(said.written(find.end, len(said)), said.lexicon)
        roles = (rest.phrase_at(index) for index in range(len(rest)))
        if not any(role and role[1] in ("no", "correction") for role in roles):
            return find
        value = find.readings[name][0].hypotheses[0][0] or ""
        corrections = self._corrections(rest, name, value, replace(context, move=Move("confirm")))
        return next((replace(each, start=find.start, end=find.end + each.end) for each in corrections), find)

    def _unfinished(
        self, said: Utterance, found: list[list[Chunk]], name: str, context: Context
    ) -> Iterator[Find]:
        """Yield digits that are no whole number as the rest of one, a correction or a beginning."""
        attempts = context.attempts.get(name, ())
        begun = attempts[-1] if attempts and attempts[-1].is_partial else None
        held = context.held_text(name)
        for run in found if context.in_focus(name) else ():
            if find := self._completed(said, run, name, context, begun, held):
                yield find
                return
        if held and not begun and (corrections := list(self._corrections(said, name, held, context))):
            yield from corrections
        elif name in context.move.asks and len(found) == 1:
            yield from self._beginning(said, found[0], name, begun)

    def _whole(self, said: Utterance, run: list[Chunk], name: str) -> Find | None:
        """Read a run of digits as a number, in each way that makes it a valid one."""
        for chunks in trimmings(run):
            start, ways = digits_of(said, chunks)
            values = list(dict.fromkeys(filter(None, map(self.standard, ways))))
            if values:
                weights = dict.fromkeys(values, _LESS_USUAL_READING) | {values[0]: 1.0}
                return Find(start, chunks[-1].end, readings={name: self.reading(name, weights)}, certain=True)
        return None

    def _completed(
        self,
        said: Utterance,
        run: list[Chunk],
        name: str,
        context: Context,
        begun: Attempt | None,
        held: str | None,
    ) -> Find | None:
        """Join some digits to a number that was begun, or let them replace a piece of the held one."""
        if not any(chunk.plain for chunk in run):
            return None
        start, (digits, *_) = digits_of(said, without_words(run))
        labels = [index for index in range(len(said)) if said.has("area_code", index)]
        piece, pieces = AREA_CODE if labels else context.about(name), self.pieces(held) if held else {}
        if begun:
            joined = digits + begun.texts[0] if begun.doubtful == AREA_CODE else begun.texts[0] + digits
        elif len(digits) == len(pieces.get(piece, "")):
            joined = "".join({**pieces, piece: digits}.values())
        else:
            return None
        if not (value := self.standard(joined)):
            return None
        reading = self.reading(name, value, piece=piece if piece in pieces else "", replaces=bool(begun))
        end = max([run[-1].end, *(said.skip("area_code", index) for index in labels)])
        # Digits that were lost from the middle look just like a number that was cut short.
        trust = INEXACT if begun and begun.doubtful == REST else 1.0
        return Find(min([start, *labels]), end, readings={name: doubted(reading, trust)})

    def _corrections(self, said: Utterance, name: str, held: str, context: Context) -> Iterator[Find]:
        groups = self._groups(held)
        plus = "+" * groups[0].startswith("+")
        for find, digits in corrected_characters(
            said, name, "".join(groups).lstrip("+"), "0123456789", context
        ):
            if value := self.standard(plus + digits):
                reading = doubted(self.reading(name, value, replaces=True), INEXACT)
                yield Find(find.start, find.end, readings={name: reading})

    def _beginning(
        self, said: Utterance, run: list[Chunk], name: str, begun: Attempt | None
    ) -> Iterator[Find]:
        """Yield too few digits as the start of a number, after any that came before them."""
        if not any(chunk.plain for chunk in run):
            return
        chunks = without_words(run)
        start, (digits, *_) = digits_of(said, chunks)
        earlier = begun.texts[0] if begun and not digits.startswith(("+", begun.texts[0])) else ""
        for text in dict.fromkeys((earlier + digits, digits)):
            if len(text) > 2 and self._length_verdict(text) in _UNFINISHED:
                yield Find(start, chunks[-1].end, readings={name: self.reading(name, text, replaces=True)})
                return

    @property
    def _has_area_codes(self) -> bool:
        return phonenumbers.country_code_for_region(self.country) == _NORTH_AMERICA

    def _is_allowed(self, number: PhoneNumber) -> bool:
        return phonenumbers.is_valid_number(number)

    def _length_verdict(self, digits: str) -> int:
        number = self._parsed(digits)
        if number is None:
            return ValidationResult.TOO_SHORT if len(digits) < 6 else ValidationResult.TOO_LONG
        verdict = phonenumbers.is_possible_number_with_reason(number)
        # Many countries allow a few short numbers, so that any length looks possible.
        is_short = len(str(number.national_number)) < len(str(self._usual_number.national_number))
        return ValidationResult.TOO_SHORT if is_short and verdict not in _UNFINISHED else verdict

    def _parsed(self, text: str) -> PhoneNumber | None:
        if not _WRITTEN.fullmatch(text.strip()):
            return None
        try:
            return phonenumbers.parse(text, self.country)
        except phonenumbers.NumberParseException:
            return None

    def _groups(self, value: str) -> list[str]:
        """Cut a number as it is written in the slot's country. One from abroad starts with a plus."""
        number = phonenumbers.parse(value, self.country)
        is_abroad = number.country_code != phonenumbers.country_code_for_region(self.country)
        form = PhoneNumberFormat.INTERNATIONAL if is_abroad else PhoneNumberFormat.NATIONAL
        return re.findall(r"\+?[0-9]+", phonenumbers.format_number(number, form))


class _AnyPhoneSlot(PhoneSlot):
    """Takes any number of full length, so that the agent can say that a number does not exist."""

    def _unfinished(
        self, said: Utterance, found: list[list[Chunk]], name: str, context: Context
    ) -> Iterator[Find]:
        return iter(())

    def _is_allowed(self, number: PhoneNumber) -> bool:
        digits = phonenumbers.format_number(number, PhoneNumberFormat.E164)
        return self._length_verdict(digits) == ValidationResult.IS_POSSIBLE


def _blends(numbers: Sequence[str]) -> Iterator[str]:
    """Yield each number with one digit taken from another, since two hearings may each have a slip."""
    for one, other in permutations(numbers, 2):
        for place in range(len(one)) if len(one) == len(other) else ():
            if one[place] != other[place]:
                yield one[:place] + other[place] + one[place + 1 :]


def _with_plus(words: str, digits: str, speaker: Speaker) -> str:
    return f"{speaker.pieces['plus']} {words}" if digits.startswith("+") else words
