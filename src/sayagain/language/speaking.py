"""The words from which a kind of slot builds what the agent and simulated callers say."""

from collections.abc import Mapping, Sequence
from random import Random

from sayagain.language.lexicon import Lexicon, letters_of
from sayagain.language.wordings import PLACEHOLDER


def fill(wording: str, fields: Mapping[str, object]) -> str:
    """Replace placeholders in one pass, so that braces inside a value stay text."""
    return PLACEHOLDER.sub(lambda match: str(fields[match[1]]), wording)


def in_groups(characters: Sequence[str]) -> str:
    """Group characters in threes, ending on a four where that avoids a lone one: "4 1 7, 0 5 2 2"."""
    groups, rest = [], list(characters)
    while rest:
        size = len(rest) if len(rest) <= 4 else 4 if len(rest) == 8 else 3
        groups.append(" ".join(rest[:size]))
        rest = rest[size:]
    return ", ".join(groups)


class Speaker:
    """The words of one language from which the agent's prompts are put together."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.pieces: dict[str, str] = lexicon.prompts["pieces"]
        self._part_names: dict[str, str] = lexicon.prompts["parts"]

    def spelled(self, value: str) -> str:
        """Follow a value with its letters."""
        words = (" ".join(filter(str.isalnum, word.upper())) for word in value.split())
        return fill(self.pieces["spelled"], {"value": value, "letters": ", ".join(filter(None, words))})

    def part(self, name: str) -> str:
        """Refer to a part by its name: "the year"."""
        return self._part_names.get(name) or fill(self.pieces["the_label"], {"label": name})

    def positions(self, span: Sequence[int], count: int, unit: str, ranged: bool = False) -> str:
        """Refer to some of `count` parts by their place: "the last four digits"."""
        size = "one" if len(span) == 1 else "many"
        if span[0] == 0:
            size = f"first_{size}"
        elif span[-1] + 1 == count:
            size = "rest" if ranged else f"last_{size}"
        names = self.lexicon.digit_names
        fields = {
            "unit": self.pieces[unit],
            "count": names[len(span)] if len(span) < len(names) else len(span),
            "start": span[0] + 1,
            "end": span[-1] + 1,
        }
        return fill(self.pieces[size], fields)

    def series(self, items: Sequence[str], joiner: str = "and") -> str:
        """Join items with commas and a last "and", or "or"."""
        if len(items) < 2:
            return "".join(items)
        return f"{', '.join(items[:-1])} {self.pieces[joiner]} {items[-1]}"


class CallerSpeaker:
    """Draws a simulated caller's wordings at random."""

    def __init__(self, lexicon: Lexicon, rng: Random) -> None:
        self.rng, self.speaker, self._wordings = rng, Speaker(lexicon), lexicon.caller_wordings

    def wording(self, name: str, text: str = "", **fields: object) -> str:
        """Fill in one of the wordings under that name in caller.toml. `text` goes in its `{}`."""
        return fill(self.rng.choice(self._wordings[name]), {"": text, **fields})

    def characters(self, characters: Sequence[str]) -> str:
        """Say digits and letters one by one. A number may also come in figures."""
        if all(map(str.isdigit, characters)) and self.rng.random() < 0.4:
            return "".join(characters)
        names = self.speaker.lexicon.digit_names
        return " ".join(names[int(one)] if one.isdigit() else self._letter(one) for one in characters)

    def spelling(self, text: str) -> str:
        """Spell a text letter by letter."""
        return " ".join(map(self._letter, letters_of(self.speaker.lexicon.words(text)).upper()))

    def _letter(self, letter: str) -> str:
        alphabet = self.speaker.lexicon.alphabet.meanings
        words = [" ".join(words) for words, one in alphabet.items() if one == letter]
        return self.wording("letter", letter=letter, word=words[0]) if words else letter
