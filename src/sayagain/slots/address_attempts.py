"""What one transcript says of an address: all of it, a missing piece, or a correction to one."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel

from sayagain.language.characters import Alphabet, readings, runs
from sayagain.language.lexicon import letters_of
from sayagain.language.utterance import Context, Utterance
from sayagain.slots.address_lines import (
    DISTRICT,
    NUMBER,
    POSTCODE,
    STATE,
    STREET,
    TOWN,
    UNIT,
    Address,
    Conventions,
    is_house_name,
)
from sayagain.slots.address_reading import Chain, chains_in
from sayagain.slots.address_segments import follows_negation
from sayagain.slots.address_spelling import ALIKE, respelled
from sayagain.slots.answer_span import answer_span

_NEARLY_THE_SAME = 0.7
"""Two numbers, or two streets, that share more of their characters are taken for the same one."""


class Statement(NamedTuple):
    """The pieces of an address that some words give."""

    start: int
    end: int
    pieces: Address
    spelled: frozenset[str]
    """The pieces that were spelled."""
    is_plain: bool
    """Whether the words show by themselves that they are part of an address."""
    has_garbled_postcode: bool
    """Whether figures that are no postcode follow the town or the state."""


class AddressReader:
    """Decides which of a transcript's chains are meant for the slot, by the prompt and what is held."""

    def __init__(
        self, said: Utterance, name: str, context: Context, conventions: Conventions, held: Address
    ) -> None:
        """`held` is the address so far, which may not be whole."""
        self._conventions, self._held, self._move = conventions, held, context.move
        self._is_asked = name in context.move.asks
        about = context.about(name)
        self._about = POSTCODE if about == "zip" else about
        names = [conventions.name_and_type(held.get(STREET, ""))[0], held.get(TOWN, "")]
        self._respelled = respelled(said, names)
        self._said = (
            said if self._respelled.text == said.text else Utterance(self._respelled.text, said.lexicon)
        )
        first = said.phrase_at(said.after_fillers(0))
        self._objects = bool(first and first[1] in ("no", "wrong", "correction", "neither"))
        # "Got it, 42 Elm Street. What is your name?" is about the address only if the caller objects.
        self._in_focus = self._is_asked or (
            name in context.move.reads and (self._objects or not context.move.asks)
        )
        self._is_only_topic = self._is_asked or (self._in_focus and len(context.move.reads) == 1)

    def statements(self) -> Iterator[Statement]:
        """Yield what the transcript says, if anything. Pieces that are said apart make one statement."""
        said, spans = self._said, self._respelled.spans
        if len(spans) != len(said):
            return
        start, end, pieces, spelled, is_plain = len(said), 0, dict[str, str](), set[str](), False
        chains = [
            each
            for each in chains_in(said.text, self._conventions, self._about)
            if not follows_negation(said, each.segments[0].start)
        ]
        for chain in chains:
            first, last = chain.segments[0].start, chain.segments[-1].end
            if pieces and not self._is_plain(chain):
                continue
            if not (found := self._pieces_of(chain)):
                continue
            if pieces and not self._goes_together(min(end, last), max(start, first)):
                continue
            pieces = {**pieces, **found} if first > start else {**found, **pieces}
            start, end, is_plain = min(start, first), max(end, last), is_plain or self._is_plain(chain)
            for each in chain.segments:
                if self._respelled.spelled.intersection(range(each.start, each.end)):
                    spelled.update(found if len(chain.segments) == 1 else [each.piece])
            if pieces.keys() == {POSTCODE} and chain.segments[0].is_marked:
                # Leave the label out, so that it can act as the cue for a postcode slot if the task has one.
                start = said.skip("introducing", said.skip("postcode_label", start))
        if not pieces and (changed := self._other_type()):
            start, end, pieces = changed[0], changed[0] + 1, dict(changed[1])
        if not pieces and self._about == POSTCODE and TOWN in self._held and self._are_figures(0):
            # It was garbled again, so go on without it unless the slot needs it.
            yield Statement(0, spans[-1][1], {TOWN: self._held[TOWN]}, frozenset(), True, False)
        if pieces:
            if pieces.keys() != {POSTCODE} or self._is_only_topic:
                start, end = self._led_from(start), self._denial_end(end)
            is_placed = POSTCODE not in pieces and (TOWN in pieces or STATE in pieces)
            is_garbled = is_placed and self._conventions.has_postcodes and self._are_figures(end)
            end = len(said) if is_garbled else end
            yield Statement(
                spans[start][0], spans[end - 1][1], pieces, frozenset(spelled), is_plain, is_garbled
            )

    def _are_figures(self, start: int) -> bool:
        """Tell whether the reply ends in three or more digits from this word on, and nothing else."""
        said = self._said
        for run in runs(said, Alphabet(digits=True, letters=False), frozenset(range(start))):
            return (run[0].start, run[-1].end) == (start, len(said)) and len(next(readings(run))) > 2
        return False

    def _pieces_of(self, chain: Chain) -> Address:
        """Return a chain's pieces if it was meant as part of the address, and otherwise none."""
        pieces, first, street = chain.address, chain.segments[0], chain.segment(STREET)
        is_answer = self._is_answer(first.start, chain.segments[-1].end)
        is_introduced = self._led_from(first.start) < first.start
        if street and street.is_marked:
            if (
                self._said.has("street_label", street.start)
                and self._about != STREET
                and self._is_untyped(street.text)
            ):
                pieces[STREET] = self._renamed(street.text)  # "the street is Oak"
            is_line = NUMBER in pieces or POSTCODE in pieces or self._conventions.is_box(street.text)
            if (
                is_line
                or is_introduced
                or (is_answer and (self._in_focus or self._is_like(STREET, street.text)))
            ):
                return pieces
        elif street and NUMBER in pieces:
            is_placed = POSTCODE in pieces or STATE in pieces
            is_expected = is_introduced or (is_answer and self._is_only_topic)
            if is_placed or (is_expected and not street.is_everyday):
                if STREET in self._held and self._is_like(STREET, street.text):
                    return {**pieces, STREET: self._renamed(street.text)}
                return pieces
        elif self._is_only_topic and not is_answer and {STATE, POSTCODE} <= pieces.keys():
            # The words before these were garbled, so what seems a street's name is more likely the town.
            return {piece: text for piece, text in pieces.items() if piece in (TOWN, STATE, POSTCODE)}
        elif first.is_marked and not street:
            if not first.text:  # "there isn't one"
                is_ours = UNIT in self._held if first.piece == UNIT else self._about in (NUMBER, "")
                return pieces if self._in_focus and self._held and is_ours else {}
            is_ours = (
                first.piece in self._held
                and first.piece != NUMBER
                and (self._objects or is_answer)
                and not self._move.asks
            )
            if self._is_only_topic or is_ours or (self._held and first.piece in (UNIT, DISTRICT)):
                return pieces
            if self._held and self._objects and (first.piece in self._held or self._in_focus):
                return pieces
        elif is_answer and self._in_focus:
            if len(chain.segments) == 1:
                return self._bare(chain)
            is_placed = STATE in pieces or POSTCODE in pieces
            if street and TOWN not in pieces and is_placed and self._about != STREET:
                return {TOWN if piece == STREET else piece: text for piece, text in pieces.items()}
            return pieces if not street or is_placed or self._about == STREET else {}
        return {}

    def _bare(self, chain: Chain) -> Address:
        """Decide which piece a lone number or name is."""
        (segment,), held, about = chain.segments, self._held, self._about
        text = segment.text
        if segment.piece in (POSTCODE, STATE, UNIT):
            if (
                segment.piece == POSTCODE
                and text.isdigit()
                and _alike(text, held.get(NUMBER, "")) > _NEARLY_THE_SAME
            ):
                return {NUMBER: text}
            is_ours = self._is_only_topic or segment.piece in held
            return {segment.piece: text} if is_ours and (held or segment.piece == POSTCODE) else {}
        if text[0].isdigit():
            word, _, unit = held.get(UNIT, "").rpartition(" ")
            is_lettered = text[-1].isalpha() and unit[-1:].isalpha() and held.get(NUMBER, "").isdigit()
            is_nearer = _alike(text, unit) > max(_alike(text, held.get(NUMBER, "")), ALIKE)
            if word and about != NUMBER and (about == UNIT or is_lettered or is_nearer):
                return {UNIT: f"{word} {text}"}
            is_cut_short = len(text) > 3 and _alike(text, held.get(POSTCODE, "")) > ALIKE
            return {NUMBER: text} if about in (NUMBER, "") and not is_cut_short else {}
        is_spelled = bool(self._respelled.spelled)
        if not self._is_untyped(text) and " " not in text:
            return {}  # see `_other_type`
        if about in (NUMBER, STREET, TOWN):
            piece = about
        else:
            piece = max((STREET, TOWN), key=lambda each: self._likeness(each, text))
            if not self._is_like(piece, text):
                # "No, Chicago" names a place, but "no, that's rubbish" does not.
                is_name = self._said.tokens[segment.start].written.istitle() or segment.start == 1
                is_instead = held and self._objects and is_name and not segment.is_everyday
                if not self._is_only_topic or not (is_spelled or is_instead):
                    return {}
                # The prompt for a spelling names the street. Callers say a street with its type word.
                piece = STREET if self._move.act == "spell" or not held else TOWN
        if (
            segment.is_everyday
            and not is_spelled
            and (" " in text or text.lower() not in self._said.lexicon.common)
        ):
            return {}
        return {piece: self._renamed(text) if piece == STREET else text}

    def _renamed(self, name: str) -> str:
        """Give the held street another name, keeping its type word and any words that were not said again."""
        old, kind = self._conventions.name_and_type(self._held.get(STREET, ""))
        words = old.split()
        if len(words) > 1 and " " not in name:
            place = max(range(len(words)), key=lambda at: _alike(words[at].lower(), name.lower()))
            if _alike(words[place].lower(), name.lower()) >= max(ALIKE, _alike(old.lower(), name.lower())):
                name = " ".join([*words[:place], name, *words[place + 1 :]])
        return self._conventions.street(name, kind)

    def _other_type(self) -> tuple[int, Address] | None:
        """Read "no, it's Avenue, not Street"."""
        said = self._said
        name, kind = self._conventions.name_and_type(self._held.get(STREET, ""))
        for index in range(len(said)) if kind and self._in_focus else ():
            found = said.lexicon.address_words["street_types"].at(said.words, index)
            if found and found[1] != kind and self._is_answer(index, found[0]):
                return index, {STREET: self._conventions.street(name, found[1])}
        return None

    def _is_untyped(self, street: str) -> bool:
        words, types = self._said.lexicon.words(street), self._said.lexicon.address_words["street_types"]
        return not any(types.at(words, index) for index in range(len(words)))

    def _is_plain(self, chain: Chain) -> bool:
        return any(each.is_marked for each in chain.segments) or {STATE, POSTCODE} <= chain.address.keys()

    def _likeness(self, piece: str, text: str) -> float:
        words = self._said.lexicon.words
        held, name = (self._conventions.name_and_type(each)[0] for each in (self._held.get(piece, ""), text))
        return max(_alike(letters_of(words(name)), each) for each in (letters_of(words(held)), *words(held)))

    def _is_like(self, piece: str, text: str) -> bool:
        return self._likeness(piece, text) >= ALIKE

    def _goes_together(self, start: int, end: int) -> bool:
        """Tell whether only small words lie between two chains, so that they are about one address."""
        said = self._said
        small = (said.carries[at] or said.phrase_at(at) for at in range(start, end))
        return self._is_only_topic and sum(not each for each in small) <= 1

    def _denial_end(self, end: int) -> int:
        """Return the end of a "not 42" that follows a correction, or else `end`."""
        said = self._said
        role = said.phrase_at(end)
        if not role or role[1] != "negation" or role[0] >= len(said) or not self._held:
            return end
        return next(at for at in range(role[0] + 1, len(said) + 1) if said.pause_before(at))

    def _led_from(self, start: int) -> int:
        """Return the start of an "I live at" before some words, or else `start`."""
        phrases, words = self._said.lexicon.grammar["living_at"], self._said.words
        leads = range(max(start - 5, 0), start)
        return next((at for at in leads if any(end == start for end, _ in phrases.all_at(words, at))), start)

    def _is_answer(self, start: int, end: int) -> bool:
        """Tell whether some words are all that the reply says, but for small words around them."""
        said = self._said
        first, last = answer_span(said)
        role = said.phrase_at(first)
        if role and role[1] == "negation":  # "not 42, 44"
            first = next(at for at in range(role[0], len(said) + 1) if said.pause_before(at))
        is_small = (
            said.carries[at] or said.has("framing", at) or said.has("address_noun", at)
            for at in range(first, self._led_from(start))
        )
        return all(is_small) and self._denial_end(end) >= last


def is_another_address(pieces: Address, held: Address) -> bool:
    """Tell whether a street and a number both differ from those held, so that nothing held should stay."""
    if (
        not (pieces.get(STREET) and held.get(STREET))
        or _alike(pieces[STREET], held[STREET]) > _NEARLY_THE_SAME
    ):
        return False
    numbers = pieces.get(NUMBER), held.get(NUMBER)
    differs = all(numbers) and numbers[0] != numbers[1] and not is_house_name(numbers[0] or "")
    return differs and (TOWN in pieces or POSTCODE in pieces) and pieces.get(TOWN, "") != held.get(TOWN)


def _alike(one: str, other: str) -> float:
    return Indel.normalized_similarity(one, other) if one and other else 0.0
