"""Abbreviations and Roman numerals in a value, written out as people say them."""

import re
import tomllib
from functools import cache

from sayagain.wordlists import WordLists, built_in, items_of

_WORD = re.compile(r"([^\W_]+(?:['’][^\W_]+)*)(\.?)")
_ROMAN = re.compile(r"(X{0,3})(IX|IV|V?I{0,3})")
_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


class _Rules:
    """One language's abbreviations, and the words that decide how they and numerals are said."""

    def __init__(self, word_lists: WordLists) -> None:
        data = tomllib.loads(word_lists.words)
        self.titles, self.words, self.directions = (
            data["abbreviations"][kind] for kind in ("titles", "words", "directions")
        )
        lists = data["pronouncing"]
        self.streets, self.before_street, self.after_street, self.monarchs = (
            frozenset(items_of(lists[name]))
            for name in ("streets", "before_street", "after_street", "monarchs")
        )
        self.regnal, self.last_regnal_ordinal = lists["regnal"], lists["last_regnal_ordinal"]
        self.ordinals, self.cardinals = (
            {int(number): items_of(text)[0] for number, text in data["tables"][name].items()}
            for name in ("ordinal", "cardinal")
        )
        self.short = frozenset((*self.titles, *self.words))

    def written_out(self, words: list[str], index: int, is_last: bool) -> tuple[str, ...]:
        """Return the ways to say one of the words, the usual one first, or none if it is said as written.

        `is_last` says that the name ends there, or at least pauses.
        """
        word, before = words[index].lower(), words[index - 1].lower() if index else ""
        if word in self.short:
            after = "" if is_last else words[index + 1].lower()
            ends_a_street = before in self.before_street or (before[:1].isdigit() and not before.isdigit())
            # "St John St" is a saint and then a street.
            is_title = after and not (index and (ends_a_street or after in self.after_street))
            full = (self.titles.get(word) if is_title else None) or self.words.get(word)
            return (full or self.titles[word],)
        if word in self.directions and len(words) > 2 and not self.streets.isdisjoint(map(str.lower, words)):
            if before not in ("avenue", "ave") or index > 1:  # "Avenue N" is a letter
                return (self.directions[word],)
        is_monarch = before in self.monarchs
        numeral = words[index].upper().removesuffix("ER") if is_monarch else words[index]
        roman = _ROMAN.fullmatch(numeral)
        # One letter is more often an initial, and after a name it is a numeral only at the end.
        is_initial = len(words[index]) == 1 and not (
            is_monarch and words[index].isupper() and (is_last or words[index + 1].lower() in self.streets)
        )
        if not roman or not numeral or not index or is_initial:
            return ()
        number = 10 * len(roman[1]) + _UNITS.index(roman[2])
        if not is_monarch or number > self.last_regnal_ordinal:
            return (str(number),)
        ordinal = (
            self.ordinals.get(number)
            or f"{self.cardinals[number - number % 10]} {self.ordinals[number % 10]}"
        )
        return self.regnal.format(ordinal), ordinal, str(number)


_rules_for = cache(_Rules)


def spoken_forms(text: str, language: str) -> list[str]:
    """Return the ways to say a text, the usual one first: "Henry VIII Rd" is "Henry the eighth road".

    A text with nothing to write out comes back alone, as it is. So does any in a language that is not
    built in.
    """
    # A word alone has no neighbors to say what it stands for.
    if text.isalpha() or (word_lists := built_in(language)) is None:
        return [text]
    rules, matches = _rules_for(word_lists), list(_WORD.finditer(text))
    words, forms = [match[1] for match in matches], [text] * 3
    for index in reversed(range(len(matches))):
        match = matches[index]
        is_last = index + 1 == len(matches) or text[match.end()] in ",;/("
        if ways := rules.written_out(words, index, is_last):
            forms = [
                f"{form[: match.start()]}{ways[min(place, len(ways) - 1)]} {form[match.end() :]}"
                for place, form in enumerate(forms)
            ]
    return [text] if forms[0] == text else list(dict.fromkeys(" ".join(form.split()) for form in forms))
