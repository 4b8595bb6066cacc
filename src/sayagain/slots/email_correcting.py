"""Changing a part of what was heard of an email address: "it's J O E", "M, not N", "there's no dot"."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel, Levenshtein

from sayagain.language.lexicon import Lexicon
from sayagain.language.utterance import Utterance
from sayagain.slots.email_reading import SAME_WORD, heard_text, local_part
from sayagain.slots.email_words import Fragment
from sayagain.slots.name_frequencies import first_names, last_names
from sayagain.slots.name_words import hints_in
from sayagain.slots.word_weighing import characters_of, names_in

_MOST_WAYS = 3
_PER_EDIT = 1e-3
"""The factor on a name's frequency for each letter by which it differs from the word heard."""


def corrected(said: Utterance, fragments: Sequence[Fragment], held: str) -> list[str]:
    """List what one side of an address may become by some words that change a part of it."""
    words = _words_of(held, said.lexicon)
    for ways in (
        _hinted(said, words),
        _swapped(said, fragments, words),
        _without_a_sign(said, fragments, words),
    ):
        if found := list(dict.fromkeys(ways)):
            return found[:_MOST_WAYS]
    return []


def respelled(held: str, new: str, lexicon: Lexicon) -> str | None:
    """Put some words in the place of those that they are most like, or return None if they are like none."""
    words = _words_of(held, lexicon)
    scores = {
        (start, end): Indel.normalized_similarity(
            characters_of("".join(words[start:end])), characters_of(new)
        )
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
    }
    if new.isdigit():  # "no, forty three" is about the number, however unlike
        scores |= {(place, place + 1): SAME_WORD for place, word in enumerate(words) if word.isdigit()}
    start, end = max(scores, key=scores.__getitem__)
    return " ".join([*words[:start], new, *words[end:]]) if scores[start, end] >= SAME_WORD else None


def _words_of(held: str, lexicon: Lexicon) -> list[str]:
    """Cut what was heard into words, with names that were run together apart."""
    words = []
    for word in re.findall(r"[a-z]+|[A-Z]+|[0-9]+|\S", held):
        names = names_in(word.lower(), lexicon)[0] if word.isalpha() else (word,)
        words += [name.upper() if word.isupper() else name for name in names]
    return words


def _hinted(said: Utterance, words: list[str]) -> Iterator[str]:
    """Yield the words with one of them turned into a name that fits "with an H" or "without the E"."""
    hints, places = hints_in(said)
    named = {said.words[index] for index in range(len(said)) if index not in places}
    meant = [place for place, word in enumerate(words) if word.lower() in named] or range(len(words))
    found: dict[str, float] = {}
    for place in (place for place in meant if words[place].isalpha() and hints):
        word = words[place].lower()
        for listed in (first_names(said.lexicon), last_names(said.lexicon)):
            for name in listed.near([word], 20):
                changes = [
                    (name.count(hint.letters) - word.count(hint.letters), hint.is_present) for hint in hints
                ]
                if Levenshtein.distance(name, word) <= 2 and all(
                    change > 0 if is_present else change < 0 for change, is_present in changes
                ):
                    way = " ".join([*words[:place], name, *words[place + 1 :]])
                    found[way] = listed.shares[name] * _PER_EDIT ** Levenshtein.distance(name, word)
    yield from sorted(found, key=lambda way: -found[way])[:1]


def _swapped(said: Utterance, fragments: Sequence[Fragment], words: list[str]) -> Iterator[str]:
    """Yield the words as changed by "M, not N" or "not N, M", once for each place that the N has."""
    roles = ((each, said.phrase_at(each.start)) for each in fragments if each.is_word)
    negation = next(((each.start, role[0]) for each, role in roles if role and role[1] == "negation"), None)
    if not negation:
        return
    new = local_part(said, [each for each in fragments if each.end <= negation[0]], True)
    old = [
        each
        for each in fragments
        if each.start >= negation[1] and not (each.is_word and said.carries[each.start])
    ]
    if not new:
        old, new = old[: len(old) // 2], old[len(old) // 2 :]
    if len(old) == 2 and old[0].text == "A":  # "not a dot"
        old, new = old[1:], new[len(new) == 2 and new[0].text == "A" :]
    text, wrong = "".join(words), characters_of(heard_text(said, old))
    for match in re.finditer(re.escape(wrong), text, re.IGNORECASE) if wrong and new else ():
        yield text[: match.start()] + heard_text(said, new) + text[match.end() :]


def _without_a_sign(said: Utterance, fragments: Sequence[Fragment], words: list[str]) -> Iterator[str]:
    for sign in (each for each in fragments if each.is_sign and not each.is_written and each.text in words):
        if said.directly_follows("without", sign.start) or said.directly_follows("email_lacks", sign.start):
            yield " ".join(word for word in words if word != sign.text)
