"""The pieces of an address, and how a language and a country put them on one line."""

import re
from collections.abc import Mapping
from functools import lru_cache

from sayagain.language.lexicon import Lexicon, Phrases
from sayagain.language.speaking import Speaker, fill
from sayagain.slots.postcode import PostcodeSlot
from sayagain.slots.regional import region_data
from sayagain.wordlists import WordLists, items_of

NUMBER, STREET, UNIT, DISTRICT = "house_number", "street", "unit", "district"
TOWN, STATE, POSTCODE = "town", "state", "postcode"
PIECES = (NUMBER, STREET, UNIT, DISTRICT, TOWN, STATE, POSTCODE)

Address = Mapping[str, str]
"""The text of each piece that is known. An empty text means that the caller has no such piece."""


class Conventions:
    """How addresses go in one language and one country."""

    def __init__(self, country: str, language: str, word_lists: WordLists | str | None) -> None:
        postcodes = PostcodeSlot.model_construct(type="postcode", region=country)
        # In Google's data `zipex` has example postcodes and the `sub_` keys list the states. `fmt` is the
        # layout, with %C for the town, %S for the state and %Z for the postcode.
        data = region_data(country)[country]
        self.postcodes = postcodes.in_language(language, word_lists)
        self.lexicon: Lexicon = self.postcodes.lexicon
        self.has_postcodes = bool(data.get("zipex"))
        shapes = self.postcodes.patterns if self.has_postcodes else ()
        self.postcode_lengths = {sum(map(str.isalnum, shape)) for shape in shapes}

        pieces, layout = self.lexicon.prompts["pieces"], data.get("fmt", "")
        self.is_number_first = pieces["street_line"].startswith("{number}")
        self.is_type_first = pieces["street_name"].startswith("{type}")
        self.is_postcode_first = 0 <= layout.find("%Z") < layout.find("%C")

        keys = data["sub_keys"].split("~") if "sub_keys" in data and "%S" in layout else []
        names = data.get("sub_latin_names", data.get("sub_names", "~".join(keys))).split("~")
        # A state's code is usual only where it comes just before the postcode, as in IL 62704.
        written = keys if "%S %Z" in layout else names
        self.state_names = dict(zip(written, names, strict=False)) if keys else {}
        self._prefixes = dict(zip(written, data.get("sub_zips", "").split("~"), strict=False))
        self.states = Phrases((self.lexicon.words(name), state) for state, name in self.state_names.items())
        self.state_codes = Phrases(
            (words, state)
            for key, state in zip(keys, written, strict=False)
            if len(code := "".join(self.lexicon.words(key))) > 1
            for words in ((code,), tuple(code))
        )

    def agrees(self, state: str, postcode: str) -> bool:
        """Tell whether a postcode may lie in a state. It may if either is unknown."""
        return not postcode or bool(re.match(self._prefixes.get(state, ""), postcode))

    def is_box(self, street: str) -> bool:
        return street.rpartition(" ")[0] in self.lexicon.address_tables["boxes"]

    def street(self, name: str, kind: str) -> str:
        """Put a street's name and its type word together."""
        return fill(self.lexicon.prompts["pieces"]["street_name"], {"name": name, "type": kind}).strip()

    def name_and_type(self, street: str) -> tuple[str, str]:
        """Cut a street into its name and its type word, which is empty if it has none in the usual place."""
        for kind in self.lexicon.address_tables["street_types"]:
            name = street.removeprefix(f"{kind} ") if self.is_type_first else street.removesuffix(f" {kind}")
            if name != street:
                return name, kind
        return street, ""

    def written(self, address: Address) -> str:
        """Write an address, or what there is of it, as the host program gets it."""
        return self._line(address, "street_line", " ")

    def said(self, address: Address, speaker: Speaker) -> str:
        """Word an address for a voice: nothing abbreviated, and the postcode character by character."""
        tables, words = self.lexicon.address_tables, dict(address)
        for piece, table in ((UNIT, "units"), (STREET, "boxes")):
            for short, forms in tables[table].items():
                if piece in words:
                    words[piece] = re.sub(rf"\b{re.escape(short)}(?= )", items_of(forms)[0], words[piece])
        if state := address.get(STATE):
            words[STATE] = self.state_names[state]
        if postcode := address.get(POSTCODE):
            words[POSTCODE] = self.postcodes.say_value(postcode, speaker)
        return self._line(words, "street_line_said", ", ")

    def _line(self, address: Address, wording: str, by_postcode: str) -> str:
        number, street, unit, district, town, state, postcode = (address.get(each, "") for each in PIECES)
        lines = [number, street]
        if street and number[:1].isdigit() and not is_house_name(number):
            lines = [fill(self.lexicon.prompts["pieces"][wording], {"number": number, "street": street})]
        if self.is_postcode_first:
            place = [by_postcode.join(filter(None, (postcode, town))), state]
        else:
            place = [town if state else "", by_postcode.join(filter(None, (state or town, postcode)))]
        return ", ".join(filter(None, [*lines, unit, district, *place]))


def is_house_name(number: str) -> bool:
    return number[:1].isalpha()


@lru_cache(maxsize=32)
def conventions_for(country: str, language: str, word_lists: WordLists | str | None) -> Conventions:
    return Conventions(country, language, word_lists)
