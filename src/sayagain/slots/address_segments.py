"""Every run of words that might be one piece of an address. `address_reading` chooses among them."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from sayagain.language.characters import Alphabet, Chunk, letter_at, readings, runs
from sayagain.language.numerals import counts_something, numbers_at
from sayagain.language.speaking import fill
from sayagain.language.utterance import Utterance
from sayagain.slots.address_lines import DISTRICT, NUMBER, POSTCODE, STATE, STREET, TOWN, UNIT, Conventions

_MOST_DIGITS, _MOST_WORDS, _MOST_WAYS = 6, 6, 8
_MARKED, _LIKELY, _UNLIKELY = 2.0, 0.5, -0.4
"""What a segment scores besides a point for each word. These only rank readings, and were set by trial."""
_HARMLESS_ROLES = ("agree", "first_option", "second_option")


class Segment(NamedTuple):
    piece: str
    start: int
    end: int
    text: str
    bonus: float = 0.0
    is_marked: bool = False
    """Its own words show what it is, as "Elm Street" and "the town is Leeds" do."""
    is_everyday: bool = False
    """It is a name made only of everyday words, with no capitals to vouch for it."""


class Segmenter:
    def __init__(self, said: Utterance, conventions: Conventions) -> None:
        self.said, self._conventions, self._words = said, conventions, said.lexicon.address_words
        digit_runs = runs(said, Alphabet(digits=True, letters=False))
        self._digits = {chunk.start: chunk for run in digit_runs for chunk in run}
        self._postcodes = list(self._all_postcodes())
        self._is_name = [self._is_name_word(index) for index in range(len(said))] + [False]

    def at(self, start: int) -> Iterator[Segment]:
        """Yield the segments that begin at a word, with or without a label such as "the zip is"."""
        said = self.said
        readers = {
            NUMBER: self._houses,
            STREET: self._streets,
            TOWN: self._towns,
            STATE: self._states,
            POSTCODE: lambda index: (each for each in self._postcodes if each.start == index),
        }
        for piece, read in readers.items():
            yield from read(start)
            label = said.skip(f"{piece}_label", start)
            after = said.after_fillers(said.skip("introducing", label))
            is_type_word = (
                piece == STREET and after == label and self._words["street_types"].at(said.words, start)
            )
            if start < label and after < len(said) and not is_type_word:
                for each in read(after):
                    if each.text[0].isdigit() or after > label or piece != NUMBER:
                        yield each._replace(start=start, bonus=each.bonus + _LIKELY, is_marked=True)
        yield from self._units(start)
        if district := self._words["districts"].at(said.words, start):
            for end, name in self._names(said.skip("introducing", district[0]), particles=True):
                yield Segment(DISTRICT, start, end, f"{district[1]} {name}", _name_bonus(start, end), True)
        for piece, phrase in ((NUMBER, "no_house_number"), (UNIT, "no_unit")):
            if said.has(phrase, start):
                yield Segment(piece, start, said.skip(phrase, start), "", _LIKELY, True)

    # Numbers

    def _numbers(self, start: int) -> Iterator[tuple[int, str, float]]:
        """Yield the end, the figures and the bonus of numbers such as "twelve thirty four" and "3 B"."""
        said, end, digits, bonus = self.said, start, "", 0.0
        while (chunk := self._digits.get(end)) and (chunk.plain or (digits and chunk.ways[0] == ("0",))):
            more = "".join(chunk.ways[0])
            if digits and said.pause_before(end) and follows_negation(said, start):
                return  # "not 42, 44"
            if digits and said.words[end : end + 2] == ("1", "2") and said.tokens[end + 1].gap == "/":
                yield end + 2, f"{digits} 1/2", bonus + _LIKELY
                return
            if digits:
                more = f"/{more}" if said.tokens[end].gap == "/" else more
                in_figures = said.words[end].isdigit() and len(more) > 1 and len(said.words[end - 1]) > 1
                more = f"-{more}" if in_figures and said.tokens[end].gap == "-" else more
                bonus += 2 * _UNLIKELY * (said.pause_before(end) or (in_figures and more[0] != "-"))
            end, digits = chunk.end, digits + more
            if len(digits.replace("-", "")) > _MOST_DIGITS:
                return
            # "One twenty first street" is more likely on 21st Street than at number 120.
            is_cut = any(number.end > end for number in numbers_at(said, chunk.start))
            yield end, digits, bonus + _UNLIKELY * is_cut
            if said.has("house_suffix", end):
                yield end + 1, f"{digits} {said.words[end]}", bonus + _LIKELY
            elif not said.pause_before(end) and (letter := self._letter(end)):
                is_direction = said.tokens[end].gap and self._words["directions"].at(said.words, end)
                yield letter[0], digits + letter[1], bonus + (_UNLIKELY if is_direction else _LIKELY / 2)

    def _letter(self, index: int) -> tuple[int, str] | None:
        said = self.said
        if index >= len(said) or not (letter := letter_at(said, index)):
            return None
        token, is_last = said.tokens[index], said.pause_before(letter.end)
        if len(token.word) == 1:
            is_letter = letter.plain or is_last or not token.gap or token.word not in ("i", "y", "o")
        else:  # "Victor" in "12 Victor Street" is no letter
            is_letter = letter.end > index + 1 or (is_last and not said.carries[index])
        return (letter.end, letter.ways[0][0]) if is_letter else None

    def _houses(self, start: int) -> Iterator[Segment]:
        said = self.said
        for end, text, bonus in self._numbers(start):
            if not counts_something(said, start, end) or self._is_capitalized(end):
                yield Segment(NUMBER, start, end, text, bonus + _LIKELY)
        for end, name in self._names(start, article=True):
            is_marked = end > start + 1 and said.has("house_word", start if self._type_first else end - 1)
            bonus = _LIKELY if is_marked else 3 * _UNLIKELY
            yield Segment(NUMBER, start, end, name, bonus, is_marked, self._is_everyday(start, end))

    def _units(self, start: int) -> Iterator[Segment]:
        said = self.said
        if unit := self._words["units"].at(said.words, start):
            after = said.skip("introducing", said.skip("house_number_label", unit[0]))
            for end, text, bonus in self._unit_numbers(after):
                yield Segment(UNIT, start, end, f"{unit[1]} {text}", _MARKED + bonus, True)
        after = said.skip("floor", start)
        level = self._words["levels"].at(said.words, start)
        floor = next((each for each in numbers_at(said, after) if each.ordinal), None)
        wording = said.lexicon.prompts["pieces"]["floor"]
        if floor and (said.has("floor", floor.end) or after > start or wording.startswith("{")):
            level = said.skip("floor", floor.end), fill(wording, {"number": floor.digits})
        if level:
            end, text = level
            yield Segment(UNIT, start, end, text, _LIKELY, end > start + 1)
            if said.has("unit_side", end):
                yield Segment(UNIT, start, end + 1, f"{text} {said.words[end].title()}", _MARKED, True)
            elif floor and (door := numbers_at(said, end)) and door[0].ordinal:
                yield Segment(UNIT, start, door[0].end, f"{text} {door[0].digits}ª", _MARKED, True)
            elif not said.pause_before(end) and (letter := self._letter(end)):
                yield Segment(UNIT, start, letter[0], f"{text} {letter[1]}", _MARKED, True)
        # With no word for it, as in "42 Elm Street, 3B" and "42 Elm Street #3".
        usual = next(iter(said.lexicon.address_tables["units"]), "")
        for end, text, bonus in self._numbers(after := said.skip("house_number_label", start)):
            if text[-1].isalpha() or after > start or "#" in said.tokens[start].gap:
                yield Segment(UNIT, start, end, f"{usual} {text}".strip(), bonus + _UNLIKELY)

    def _unit_numbers(self, start: int) -> Iterator[tuple[int, str, float]]:
        yield from self._numbers(start)
        if letter := self._letter(start):
            yield letter[0], letter[1], 0.0
            if not self.said.pause_before(letter[0]):
                yield from ((end, letter[1] + text, bonus) for end, text, bonus in self._numbers(letter[0]))

    def _all_postcodes(self) -> Iterator[Segment]:
        lengths, postcodes = self._conventions.postcode_lengths, self._conventions.postcodes
        if not lengths:
            return
        for start, end, written in postcodes.written_values(self.said):
            yield Segment(POSTCODE, start, end, written, _MARKED)
        for run in runs(self.said, Alphabet(digits=True, letters=postcodes.second_method == "spell")):
            for first in range(len(run)):
                for last in range(first + 1, min(first + max(lengths), len(run)) + 1):
                    chunks = run[first:last]
                    if value := self._postcode_of(chunks):
                        bonus = _MARKED + _UNLIKELY * sum(not chunk.plain for chunk in chunks)
                        yield Segment(POSTCODE, chunks[0].start, chunks[-1].end, value, bonus)

    def _postcode_of(self, chunks: list[Chunk]) -> str | None:
        for way in islice(readings(chunks), _MOST_WAYS):
            if len(way) in self._conventions.postcode_lengths:
                for characters in islice(product(*way), _MOST_WAYS):
                    if value := self._conventions.postcodes.standard("".join(characters)):
                        return value
        return None

    # Names

    def _streets(self, start: int) -> Iterator[Segment]:
        said = self.said
        if box := self._words["boxes"].at(said.words, start):
            for end, text, bonus in self._numbers(said.skip("house_number_label", box[0])):
                yield Segment(STREET, start, end, f"{box[1]} {text}", _MARKED + bonus, True)
        yield from self._after_type(start)
        if not self._type_first:
            yield from self._before_type(start)
            yield from self._on_a_grid(start)
        for end, name in self._names(start, article=True):
            bonus = 2 * _UNLIKELY + _name_bonus(start, end) - _LIKELY
            yield Segment(STREET, start, end, name, bonus, is_everyday=self._is_everyday(start, end))

    def _after_type(self, start: int) -> Iterator[Segment]:
        """Yield streets such as "rue du 8 Mai", "Gran Vía" and "Route 66"."""
        said, kind = self.said, self._words["street_types"].at(self.said.words, start)
        if not kind or not (self._type_first or said.has("leading_type", start)):
            return
        after, word = kind
        if " " in word and self._type_first:
            yield Segment(STREET, start, after, word, _MARKED, True)
        if self._breaks_before(after):
            return
        names = (
            list(self._names(after, particles=True))
            if self._type_first or said.has("place_particle", after)
            else []
        )
        figure = after + said.has("place_particle", after)
        for number in numbers_at(said, figure)[:1]:
            lead = f"{said.words[after]} " * (figure > after) + self._figure(figure, number.end)
            names.append((number.end, lead))
            if self._type_first and not said.pause_before(number.end):
                for end, name in self._names(number.end, particles=True):
                    names.append((end, f"{lead} {name}"))
                    year = numbers_at(said, end)[:1] if said.lookup("month", end - 1) else []
                    names += [
                        (one.end, f"{lead} {name} {one.digits}") for one in year if len(one.digits) == 4
                    ]
        if not self._type_first and (letter := self._letter(after)):
            names.append(letter)
        for end, name in names:
            yield Segment(STREET, start, end, f"{word} {name}", _MARKED - _LIKELY, True)
            if side := self._last_direction(end):
                yield Segment(STREET, start, side[0], f"{word} {name} {side[1]}", _MARKED, True)

    def _on_a_grid(self, start: int) -> Iterator[Segment]:
        """Yield streets such as "South 300 East"."""
        lead = self._words["directions"].at(self.said.words, start)
        for number in numbers_at(self.said, lead[0])[:1] if lead else ():
            if lead and (side := self._last_direction(number.end)):
                yield Segment(STREET, start, side[0], f"{lead[1]} {number.digits} {side[1]}", _MARKED, True)

    def _last_direction(self, index: int) -> tuple[int, str] | None:
        """Read a direction that ends a street's name, as a pause after it shows."""
        side = None if self.said.pause_before(index) else self._words["directions"].at(self.said.words, index)
        return side if side and self.said.pause_before(side[0]) else None

    def _before_type(self, start: int) -> Iterator[Segment]:
        """Yield streets such as "North Fifth Avenue" and "Main St NW"."""
        said, directions = self.said, self._words["directions"]
        lead = directions.at(said.words, start)
        for first, prefix in [(start, ""), *([(lead[0], f"{lead[1]} ")] if lead else [])]:
            names = [(first, "")] if prefix else []
            names += self._names(first, article=True, initial=True) if prefix or not lead else ()
            names += [
                (each.end, self._figure(first, each.end)) for each in numbers_at(said, first) if each.ordinal
            ]
            if said.has("place_article", first) and self._digits.keys() & {first - 1}:
                names.append((first + 1, said.words[first].title()))  # "12 The Avenue"
            for end, name in names:
                kind = self._words["street_types"].at(said.words, end)
                if not kind or self._breaks_before(end):
                    continue
                text = f"{prefix}{name}".strip() + f" {kind[1]}"
                # The first type word usually ends the street, as in "Elm Street Maple Grove".
                inner = sum(
                    bool(self._words["street_types"].at(said.words, at)) for at in range(first + 1, end - 1)
                )
                is_doubled = end > first + 1 and bool(self._words["street_types"].at(said.words, end - 1))
                bonus = _MARKED * (1 - inner - 0.75 * is_doubled)
                yield Segment(STREET, start, kind[0], text, bonus, True)
                if (side := directions.at(said.words, kind[0])) and not self._breaks_before(kind[0]):
                    # "South Bend" may follow, though no town begins with NW.
                    goes_on = not said.pause_before(side[0]) and len(said.words[kind[0]]) in (4, 5)
                    yield Segment(STREET, start, side[0], f"{text} {side[1]}", bonus - goes_on, True)

    def _towns(self, start: int) -> Iterator[Segment]:
        said = self.said
        for end, name in self._names(start, article=self._type_first):
            if (kind := self._words["street_types"].at(said.words, start)) and kind[0] == end:
                continue
            state = self._state_at(start)
            is_state = state and state[0] == end and not said.has("also_a_town", start)
            bonus = (
                _name_bonus(start, end) - _LIKELY - bool(is_state and not self._conventions.is_postcode_first)
            )
            yield Segment(TOWN, start, end, name, bonus, is_everyday=self._is_everyday(start, end))

    def _states(self, start: int) -> Iterator[Segment]:
        if state := self._state_at(start):
            yield Segment(STATE, start, state[0], state[1], _LIKELY)

    def _state_at(self, start: int) -> tuple[int, str] | None:
        said = self.said
        if named := self._conventions.states.at(said.words, start):
            return named
        if code := self._conventions.state_codes.at(said.words, start):
            is_word = said.words[start] in said.lexicon.common or said.phrase_at(start)
            in_capitals = said.tokens[start].written.isupper() and not said.text.isupper()
            postcodes = (each.text for each in self._postcodes if each.start == code[0])
            if (
                in_capitals
                or not is_word
                or any(self._conventions.agrees(code[1], each) for each in postcodes)
            ):
                return code
        return None

    def _names(
        self, start: int, *, particles: bool = False, article: bool = False, initial: bool = False
    ) -> Iterator[tuple[int, str]]:
        """Yield each run of a name's words from here. The flags say what else it may begin with."""
        said, text = self.said, ""
        for index in range(start, min(start + _MOST_WORDS, len(said))):
            if index > start and self._breaks_before(index):
                return
            token, is_first = said.tokens[index], index == start
            may_lead = particles or (article and said.has("place_article", index))
            is_particle = said.has("place_particle", index) and (may_lead or not is_first)
            is_initial = len(token.word) == 1 and token.word.isalpha() and not is_particle and initial
            if not (
                is_particle
                or self._is_name[index]
                or (is_initial and (token.written.isupper() or not said.carries[index]))
            ):
                return
            written = token.written
            if is_particle and (particles or not is_first):
                written = written if written.istitle() and not is_first else written.lower()
            elif written.islower() or written.isupper():
                written = written.capitalize()
            text += ("" if is_first or text.endswith("'") else "-" if token.gap == "-" else " ") + written
            if not is_particle:
                yield index + 1, text

    def _is_name_word(self, index: int) -> bool:
        said, word = self.said, self.said.words[index]
        if len(word) < 2 or not word.isalpha() or said.has("no_place", index):
            return False
        role = said.phrase_at(index)
        is_date = said.lookup("month", index) and (index + 1 in self._digits or numbers_at(said, index + 1))
        if (
            (is_date and not self._type_first)
            or said.has("postcode_label", index)
            or said.lookup("days_ahead", index)
        ):
            return False
        unit = self._words["units"].at(said.words, index)
        if unit and any(self._unit_numbers(unit[0])):
            return False
        if role and role[1] not in _HARMLESS_ROLES:
            return self._is_capitalized(index) and not said.pause_before(index)
        if self._is_capitalized(index):
            return True
        is_small = said.carries[index] and len(word) <= 3
        return not (is_small or numbers_at(said, index) or said.has("question_word", index))

    def _is_everyday(self, start: int, end: int) -> bool:
        said = self.said
        return all(
            not self._is_capitalized(index)
            and bool(
                said.words[index] in said.lexicon.common
                or said.phrase_at(index)
                or said.lookup("weekday", index)
                or any(said.has(name, index) for name in ("chatter", "framing", "counted"))
            )
            for index in range(start, end)
        )

    def _is_capitalized(self, index: int) -> bool:
        """Tell whether a word has a capital that is not just that of a sentence's first word."""
        if not 0 < index < len(self.said):
            return False
        token = self.said.tokens[index]
        is_pronoun = self.said.carries[index] and "'" in token.written
        return token.written.istitle() and not is_pronoun and not set(".?!¿¡") & set(token.gap)

    def _breaks_before(self, index: int) -> bool:
        """Tell whether a pause comes before a word. The point after "St" or an initial is none."""
        said = self.said
        is_shortened = 0 < index < len(said) and said.tokens[index].gap.strip() == "."
        if is_shortened and (len(said.words[index - 1]) <= 2 or said.has("title", index - 1)):
            return False
        return said.pause_before(index)

    def _figure(self, start: int, end: int) -> str:
        """Write a number in a street's name in figures, with its ending if it is an ordinal."""
        number = next(each for each in numbers_at(self.said, start) if each.end == end)
        if not number.ordinal or self.said.words[start][0].isdigit():
            return self.said.tokens[start].written.lower() if number.ordinal else number.digits
        endings = self.said.lexicon.prompts["day_endings"]
        last = number.value % 100
        return number.digits + endings.get(str(last if last < 20 else last % 10), endings.get("default", ""))

    @property
    def _type_first(self) -> bool:
        return self._conventions.is_type_first


def follows_negation(said: Utterance, index: int) -> bool:
    roles = (said.phrase_at(at) for at in range(max(index - 2, 0), index))
    return (index, "negation") in roles


def _name_bonus(start: int, end: int) -> float:
    """Give a name's bonus. It falls with length, so that a neighbor which fits a word as well gets it."""
    return _LIKELY - 0.1 * (end - start)
