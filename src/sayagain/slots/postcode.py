"""A postcode or ZIP code, in the shapes that its country has."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from sayagain.inputs.problems import Problem
from sayagain.language.lexicon import Lexicon, Words
from sayagain.slots.patterned import MARKS, PatternedSlot
from sayagain.slots.regional import RegionalSlot, region_data

_LONGER_FORM = 0.05
"""How common a shape is that only adds to another, as ZIP+4 does."""


class PostcodeSlot(PatternedSlot, RegionalSlot):
    def check_keys(self) -> None:
        if self.region and not region_data(self.region)[self.region].get("zipex"):
            raise Problem(
                "this country has no postcodes that we know of; use a `code` with patterns", "region"
            )

    @cached_property
    def patterns(self) -> Mapping[str, float]:
        """Take the shapes of the country's examples, with X wherever its rule allows a letter and a digit."""
        examples = region_data(self.country)[self.country]["zipex"].split(",")
        counts = Counter(self._shape_of(example) for example in examples)
        return {
            shape: count * (_LONGER_FORM if any(shape.startswith(f"{other}-") for other in counts) else 1.0)
            for shape, count in counts.most_common()
        }

    def allows(self, value: str) -> bool:
        return bool(self._rule.fullmatch(value))

    def key(self, text: str) -> str:
        """Put back the zeros that a spreadsheet drops, and leave out the last four digits of a ZIP+4."""
        characters, usual = super().key(text), sum(mark in MARKS for mark in next(iter(self.patterns)))
        if not characters.isdigit():
            return characters
        longest = max(self._lengths)
        return characters.zfill(usual if len(characters) <= usual else longest)[:usual]

    def wordings(self, name: str) -> str:
        return "zip" if region_data(self.country)[self.country].get("zip_name_type") == "zip" else "postcode"

    def nouns(self, name: str, lexicon: Lexicon) -> list[Words]:
        return [*super().nouns(name, lexicon), *lexicon.grammar["postcode_noun"].meanings]

    def _shape_of(self, example: str) -> str:
        marks = []
        for position, own in enumerate(example):
            fitting = [
                mark
                for mark in "A9"
                if any(self.allows(example[:position] + one + example[position + 1 :]) for one in MARKS[mark])
            ]
            marks.append(own if not own.isalnum() else "X" if len(fitting) > 1 else "A9"[own.isdigit()])
        return "".join(marks)

    @cached_property
    def _rule(self) -> re.Pattern[str]:
        return re.compile(region_data(self.country)[self.country]["zip"], re.ASCII)
