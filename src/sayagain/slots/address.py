"""A street address, written on one line."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Literal

from sayagain.inputs import limits
from sayagain.inputs.fields import Clarity, Probability
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import tidy
from sayagain.language.lexicon import Lexicon, Words
from sayagain.language.meaning import INEXACT, Attempt
from sayagain.language.nearness import EditModel
from sayagain.language.speaking import Speaker
from sayagain.language.utterance import Context, Find, Utterance, doubted
from sayagain.slots.address_attempts import AddressReader, Statement, is_another_address
from sayagain.slots.address_lines import (
    NUMBER,
    POSTCODE,
    STATE,
    STREET,
    TOWN,
    UNIT,
    Address,
    Conventions,
    conventions_for,
    is_house_name,
)
from sayagain.slots.address_reading import address_in
from sayagain.slots.address_weighing import (
    EARLIER,
    READ_OUT,
    SAID,
    SPELLED,
    Given,
    decoded,
    encoded,
    has_garbled_postcode,
    likely_addresses,
    piece_chances,
)
from sayagain.slots.open import Weighed, most_doubtful
from sayagain.slots.regional import RegionalSlot
from sayagain.slots.slot import SecondMethod

_USUAL_DOUBT = 0.08
"""Any piece is about this doubtful after one hearing, so only what exceeds it makes one stand out."""
_DOUBT_ONCE_SPELLED = 0.25
"""Taken off the doubt in a street that has been spelled, so that the town gets its turn."""
_WITH_A_UNIT = 0.25
"""The share of examples that have a unit, such as an apartment."""


class AddressSlot(RegionalSlot):
    needs: tuple[Literal["house_number", "street", "town", "state", "postcode"], ...] | None = None
    """Address: the pieces to ask for if missing. By default house number, street, and town or postcode."""
    clarity: Clarity | None = (0.08, 0.16, 0.3, 0.36, 0.1, 0.0)
    never_heard: Probability = 0.04

    usual_error = 0.2

    def check_keys(self) -> None:
        if self.needs is not None and STREET not in self.needs:
            raise Problem("an address always needs its `street`, so list that too", "needs")

    def standard(self, text: str) -> str | None:
        if len(text) > limits.VALUE_LENGTH:
            return None
        address = address_in(tidy(text), self._conventions)
        # A house may have no number, which the line cannot show.
        return None if self._missing({NUMBER: "", **address}) else self._conventions.written(address)

    def key(self, text: str) -> str:
        """Keep the number and the street, since a caller and a table seldom give the same of the rest."""
        streets = self.lexicon.address_words["street_types"].meanings
        line = next((line for line in text.split(",") if len(line.split()) > 2), text)
        return " ".join(streets.get((word,), word).casefold() for word in self.lexicon.words(line))

    def example(self, rng: Random) -> str:
        conventions = self._conventions
        words, tables = self.lexicon.caller_wordings, self.lexicon.address_tables
        kind = rng.choice(list(tables["street_types"])[:4])
        address = {
            NUMBER: str(rng.randint(1, rng.choice((99, 999)))),
            STREET: conventions.street(rng.choice(words["street_names"]), kind),
            TOWN: rng.choice(words["towns"]),
        }
        if rng.random() < _WITH_A_UNIT and tables["units"]:
            address[UNIT] = f"{next(iter(tables['units']))} {rng.randint(1, 12)}"
        if conventions.has_postcodes:
            address[POSTCODE] = conventions.postcodes.example(rng)
        if states := list(conventions.state_names):
            fitting = [state for state in states if conventions.agrees(state, address.get(POSTCODE, ""))]
            address[STATE] = rng.choice(fitting or states)
        return conventions.written(address)

    @property
    def second_method(self) -> SecondMethod:
        return "spell"

    def nouns(self, name: str, lexicon: Lexicon) -> list[Words]:
        return [*super().nouns(name, lexicon), *lexicon.grammar["address_noun"].meanings]

    def pieces(self, value: str) -> Mapping[str, str]:
        return {self._part(piece): text for piece, text in address_in(value, self._conventions).items()}

    def say_value(self, value: str, speaker: Speaker) -> str:
        address = address_in(value, self._conventions)
        return self._conventions.said(address, speaker) if address else value

    def spell_value(self, value: str, speaker: Speaker) -> str:
        """Say the address, and spell just the name of its street."""
        name, _ = self._conventions.name_and_type(address_in(value, self._conventions).get(STREET, ""))
        word = name.rpartition(" ")[2]
        said = self.say_value(value, speaker)
        return said.replace(word, f"{word} {' '.join(word.upper())}", 1) if word.isalpha() else said

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        held, source = self._held(name, context)
        for statement in AddressReader(said, name, context, self._conventions, held).statements():
            is_another = is_another_address(statement.pieces, held)
            pieces = self._merged(statement, {} if is_another else held, source)
            if line := self._conventions.written({piece: given.text for piece, given in pieces.items()}):
                reading = self.reading(
                    name,
                    encoded(pieces, statement.has_garbled_postcode),
                    line,
                    piece=context.about(name),
                    replaces=is_another,
                )
                is_sure = statement.is_plain or POSTCODE in statement.pieces
                yield Find(
                    statement.start,
                    statement.end,
                    readings={name: doubted(reading, 1.0 if is_sure else INEXACT)},
                    certain=statement.is_plain and STREET in statement.pieces,
                )

    def weigh(self, attempts: Sequence[Attempt], edit_model: EditModel) -> Weighed:
        conventions = self._conventions
        if not (chances := piece_chances(attempts, conventions, edit_model)):
            return Weighed({})
        found = likely_addresses(chances)
        best = found[0][0]
        is_unheard = POSTCODE not in best and has_garbled_postcode(attempts[-1].texts[0])
        if missing := self._missing(best) or (POSTCODE if is_unheard else ""):
            return Weighed({}, self._part(missing), conventions.written(best))
        shares: dict[str, float] = {}
        for address, share in found:
            if value := self.standard(conventions.written(address)):
                shares[value] = shares.get(value, 0.0) + share
        doubts = {piece: max(1 - texts[best[piece]] - _USUAL_DOUBT, 0.0) for piece, texts in chances.items()}
        spelled = {
            piece
            for attempt in attempts
            for piece, given in decoded(attempt.texts[0], conventions).items()
            if given.source == SPELLED
        }
        if STREET in spelled and TOWN in doubts and TOWN not in spelled:
            # If the address is still wrong, it is time to try the other name.
            doubts |= {
                STREET: max(doubts[STREET] - _DOUBT_ONCE_SPELLED, 0.0),
                TOWN: doubts[TOWN] + _USUAL_DOUBT,
            }
        if not conventions.agrees(best.get(STATE, ""), best.get(POSTCODE, "")):
            doubts[POSTCODE] += doubts.pop(STATE) + 1  # it is far likelier than the state to be the wrong one
        return Weighed(shares, self._part(most_doubtful(doubts)))

    def _held(self, name: str, context: Context) -> tuple[Address, str]:
        """Return the address that the caller may be correcting or continuing, and where it is from."""
        attempts = context.attempts.get(name, ())
        value = next(iter(context.move.reads.get(name) or context.holds(name)), None)
        # While the agent asks again, what it holds is only its next guess.
        if attempts and (not value or attempts[-1].is_partial or name in context.move.asks):
            pieces = decoded(attempts[-1].texts[0], self._conventions)
            return {piece: given.text for piece, given in pieces.items()}, EARLIER
        return address_in(value or "", self._conventions), READ_OUT

    def _merged(self, statement: Statement, held: Address, source: str) -> dict[str, Given]:
        """Put what was just said over what is held."""
        pieces = dict(statement.pieces)
        # A caller who repeats the whole address without its unit has no unit.
        if (
            held.get(UNIT)
            and UNIT not in pieces
            and pieces.items() <= held.items()
            and not self._missing(pieces)
        ):
            pieces[UNIT] = ""
        if self._conventions.is_box(pieces.get(STREET, "")) and held.get(NUMBER):
            pieces[NUMBER] = ""
        if NUMBER in pieces and STREET not in pieces and self._conventions.is_box(held.get(STREET, "")):
            pieces[STREET] = f"{held[STREET].rpartition(' ')[0]} {pieces.pop(NUMBER)}".strip()
        return {piece: Given(text, source) for piece, text in held.items()} | {
            piece: Given(text, SPELLED if piece in statement.spelled else SAID)
            for piece, text in pieces.items()
        }

    def _missing(self, address: Address) -> str:
        """Name the first piece that is needed and not there, or return "" if the address is whole."""
        conventions, street = self._conventions, address.get(STREET, "")
        is_placed = bool(address.get(TOWN) or (self.needs is None and address.get(POSTCODE)))
        is_there = {
            STREET: bool(street) or (is_house_name(address.get(NUMBER, "")) and is_placed),
            NUMBER: NUMBER in address or conventions.is_box(street),
            TOWN: is_placed,
            STATE: STATE in address or not conventions.state_names,
            POSTCODE: POSTCODE in address or not conventions.has_postcodes,
        }
        needs = self.needs or (NUMBER, STREET, TOWN)
        return next((piece for piece, found in is_there.items() if piece in needs and not found), "")

    def _part(self, piece: str) -> str:
        """Give a piece's key in `parts` of prompts.toml, where the postcode has two."""
        return self._conventions.postcodes.wordings(piece) if piece == POSTCODE else piece

    @property
    def _conventions(self) -> Conventions:
        return conventions_for(self.country, *self._language)
