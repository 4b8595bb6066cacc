"""Replies that point at one of a host's options without saying it: "the earliest", "the second one"."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import PartValues
from sayagain.language.utterance import Reading, Utterance

_MOST_WORDS, _MOST_CHARACTERS = 20, 400
"""A longer reply does more than point."""
_HARMLESS_ROLES = ("filler", "yes", "agree", "no", "correction", "aside")
_HARMLESS_PHRASES = ("option_noun", "on_offer", "availability", "question_word", "chatter", "suits")


class Pointing(NamedTuple):
    option: PartValues | None = None
    """None for a caller who wants to hear others."""
    is_sure: bool = True
    """False where the words may as well be a value, as "the second" may be a date."""
    direction: int = 0
    """1 or −1 where those others are to be later or earlier."""


def pointing_in(
    text: str, lexicon: Lexicon, options: Sequence[PartValues], named: Mapping[PartValues, str]
) -> Pointing | None:
    """Find what a transcript points at, if that is all that it does.

    `options` are in rising order, and `named` has the words of those that the caller has just heard.
    """
    said, heard = Utterance(text[:_MOST_CHARACTERS], lexicon), list(named)
    if len(said) > _MOST_WORDS or any(said.has("all_but", index) for index in range(len(said))):
        return None
    listed = heard or options
    meanings = {
        "earliest": options[0],
        "latest": options[-1],
        "last_option": listed[-1],
        "other_options": None,
    } | ({"middle_option": heard[1]} if len(heard) == 3 else {})
    for start in range(len(said)):
        for phrase, option in meanings.items():
            if (end := said.skip(phrase, start)) > start and not _others(said, range(start, end)):
                return Pointing(option)
        for phrase, direction in (("later_options", 1), ("earlier_options", -1)):
            if (end := said.skip(phrase, start)) > start and not _others(said, range(start, end)):
                return Pointing(direction=direction)
        for end, role in lexicon.roles.all_at(said.words, start):
            if role == "any" and not _others(said, range(start, end)):
                return Pointing(listed[0])
        end, place = said.lookup("ordinal", start) or (start, 0)
        if 0 < place <= (len(heard) or 1) and not _others(said, range(start, end)):
            return Pointing(listed[place - 1], is_sure=said.has("option_noun", end))
    fitting = holding_the_words(text, lexicon, named)
    return Pointing(fitting[0], is_sure=False) if len(fitting) == 1 else None


def holding_the_words(text: str, lexicon: Lexicon, options: Mapping[PartValues, str]) -> list[PartValues]:
    """List the options whose words hold all the telling ones of a transcript, as a date's hold "Friday"."""
    said = Utterance(text[:_MOST_CHARACTERS], lexicon)
    telling = {said.words[index] for index in _others(said, range(0))}
    return [option for option, words in options.items() if telling and telling <= set(lexicon.words(words))]


def asked_about(said: Utterance, slot: str) -> Reading:
    """Return the one value of a slot that a question asks the availability of, if that is all it asks."""
    finds = [find for find in said.finds("value") if slot in find.readings]
    asks = any(
        said.has(phrase, index) for index in range(len(said)) for phrase in ("on_offer", "availability")
    )
    if len(finds) != 1 or not asks or said.finds("negation"):
        return ()
    return () if _others(said, range(finds[0].start, finds[0].end)) else finds[0].readings[slot]


def bare_answer(text: str, lexicon: Lexicon) -> bool | None:
    """Read a transcript that is only a yes or a no. After a question, the listener finds no answer in one."""
    said, answers, index = Utterance(text[:_MOST_CHARACTERS], lexicon), set[bool](), 0
    while index < len(said):
        end, role = said.phrase_at(index) or (index + 1, "")
        if role in ("yes", "agree", "no"):
            answers.add(role != "no")
        elif said.skip("none_of_them", index) > index:
            answers.add(False)
            end = said.skip("none_of_them", index)
        elif role not in ("filler", "aside") and not said.carries[index]:
            return None
        index = end
    return answers.pop() if len(answers) == 1 else None


def direction_in(text: str, lexicon: Lexicon) -> int:
    """Give 1 for a transcript that wants something after a value, −1 for before it, and otherwise 0."""
    said = Utterance(text[:_MOST_CHARACTERS], lexicon)
    for index in range(len(said)):
        later, earlier = (said.skip(phrase, index) for phrase in ("later_than", "earlier_than"))
        if later != earlier:
            return 1 if later > earlier else -1
    return 0


def _others(said: Utterance, pointing: range) -> list[int]:
    """List the places of the words that may change what a reply means, besides those that point."""
    places, covered = [], 0
    for index in range(len(said)):
        end, role = said.phrase_at(index) or (index, "")
        ends = (said.skip(phrase, index) for phrase in _HARMLESS_PHRASES)
        covered = max(covered, end if role in _HARMLESS_ROLES else 0, *ends)
        is_harmless = index < covered or (said.carries[index] and role != "negation")
        if index not in pointing and not is_harmless:
            places.append(index)
    return places
