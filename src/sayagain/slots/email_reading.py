"""Finding an email address, or one side of it, among a transcript's fragments.

What was heard of a side is written as `word_weighing` takes it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from sayagain.language.lexicon import LOOK_BACK
from sayagain.language.utterance import Utterance
from sayagain.slots.answer_span import LEADING_ROLES
from sayagain.slots.email_domains import ending_for, is_an_ending, provider_named
from sayagain.slots.email_words import Fragment
from sayagain.slots.word_weighing import characters_of

SAME_WORD = 0.55
"""Letters that are this like some words are taken to spell them."""
_MOST_IN_A_LABEL = 40


class HeardEmail(NamedTuple):
    start: int
    end: int
    local: str
    """What comes before the at sign. Either side may be empty."""
    domain: str
    is_plain: bool = True
    """Nothing had to be supplied, such as the at sign or the ending."""


def addresses_in(said: Utterance, fragments: Sequence[Fragment], is_asked: bool) -> Iterator[HeardEmail]:
    """Yield each domain with what comes before it. Unless one was asked for, it needs its at sign."""
    place = floor = 0
    while place < len(fragments):
        is_at = fragments[place].text == "@"
        domain = _domain_from(said, fragments, place + is_at, is_at) if is_at or is_asked else None
        # In "reach me at jo dot li at gmail dot com" only the second "at" is a sign.
        if not domain or (domain[0] < len(fragments) and fragments[domain[0]].text == "@"):
            place += 1
            continue
        end, text, is_plain = domain
        before = list(fragments[floor:place])
        if not is_at and not is_plain and local_part(said, before, is_asked):  # "William Shaw"
            place += 1
            continue
        if not is_at and "".join(each.text for each in before[-2:]) == "AT":
            del before[-2:]
        if not is_at and before and before[-1].text == ".":  # the recognizer wrote a dot for "at"
            before.pop()
        local = local_part(said, before, is_asked)
        start = (local or fragments[place:])[0].start
        is_plain &= is_at or not local
        yield HeardEmail(start, fragments[end - 1].end, heard_text(said, local), text, is_plain)
        place = floor = end


def local_part(said: Utterance, fragments: Sequence[Fragment], is_asked: bool) -> Sequence[Fragment]:
    """Return the last of some fragments, without the words that only lead up to an address."""
    first = len(fragments)
    while first and not _leads_up(said, fragments, first - 1, is_asked):
        first -= 1
    while first < len(fragments) - 1 and _is_small_talk(said, fragments[first], fragments[first + 1]):
        first += 1
    return fragments[first:]


def heard_text(said: Utterance, fragments: Sequence[Fragment]) -> str:
    """Write fragments as what was heard. In "marsh, that's M A R S H" the letters replace the word."""
    words: list[str] = []
    for place, fragment in enumerate(fragments):
        is_linked = fragment.is_word and not fragment.is_written and _is_in_a_link(said, fragment.start)
        if is_linked and place + 1 < len(fragments):
            continue
        if words and any(test(fragment.text) and test(words[-1]) for test in (str.isupper, str.isdigit)):
            words[-1] += fragment.text
        else:
            words.append(fragment.text)
    kept: list[str] = []
    for word in words:
        kept = [*kept[: _first_respelled(kept, word)], word]
    return " ".join(kept)


def _first_respelled(words: Sequence[str], letters: str) -> int:
    """Return the place of the first of the last few words that some letters spell again, or else the end."""
    starts = [
        start
        for start in range(max(len(words) - 3, 0), len(words))
        if letters.isupper()
        and len(letters) > 1
        and all(word.isalpha() and word.islower() for word in words[start:])
    ]
    scores = {start: Indel.normalized_similarity("".join(words[start:]), letters.lower()) for start in starts}
    return max(
        (start for start in starts if scores[start] >= SAME_WORD), key=scores.__getitem__, default=len(words)
    )


def _is_in_a_link(said: Utterance, index: int) -> bool:
    """Tell whether a word belongs to a phrase such as "that's spelled" that a letter follows."""
    ends = (said.skip("spelling_link", start) for start in range(max(index - 3, 0), index + 1))
    return any(index < end < len(said) and len(said.words[end]) == 1 for end in ends)


def _domain_from(
    said: Utterance, fragments: Sequence[Fragment], first: int, follows_at: bool
) -> tuple[int, str, bool] | None:
    """Read a domain, and give its end, what was heard and whether it was whole.

    With no at sign before it, it must be a well-known provider's.
    """
    found: tuple[int, str, bool] | None = None
    for end in range(first + 1, min(first + _MOST_IN_A_LABEL * 3, len(fragments)) + 1):
        last, following = fragments[end - 1], fragments[end] if end < len(fragments) else None
        if last.text in ("@", "_", "+") or fragments[first].is_sign or (not follows_at and end > first + 12):
            break
        if last.is_sign or (following and _goes_on(said, last, following)):
            continue
        name, dot, ending = heard_text(said, fragments[first:end]).rpartition(" . ")
        if not dot:
            if not found and (provider := provider_named(characters_of(ending), said.lexicon)):
                found = end, provider, False
            continue
        standard = ending_for(characters_of(ending), said.lexicon)
        is_provider = provider_named(characters_of(name.partition(" . ")[0]), said.lexicon)
        is_ending = (
            is_an_ending(standard)
            or (fragments[end - 2].text == "." and standard.isalpha())
            or ending.isupper()
        )
        if is_ending and len(standard) > 1 and (follows_at or is_provider):
            found = end, f"{name} . {ending if standard == ending.lower() else standard}", True
            if not following or following.text != ".":
                break
    return found


def _goes_on(said: Utterance, last: Fragment, following: Fragment) -> bool:
    """Tell whether two fragments belong to one word, as spelled letters do."""
    if following.start == following.end or following.is_sign:
        return False
    is_spelled = last.text.isupper() and following.text.isupper() and not said.pause_before(following.start)
    return is_spelled or not said.tokens[following.start].gap


def _leads_up(said: Utterance, fragments: Sequence[Fragment], place: int, is_asked: bool) -> bool:
    """Tell whether a fragment comes before the address, given that all after it belong to it."""
    fragment, following = fragments[place], fragments[place + 1] if place + 1 < len(fragments) else None
    if fragment.text == "@":
        return True
    if not fragment.is_word or fragment.is_written:
        if is_asked or fragment.is_sign or not following or following.is_sign:
            return False
        return following.is_word and said.pause_before(following.start)
    if following and following.text.isupper() and _is_in_a_link(said, fragment.start):
        letters = "".join(each.text for each in fragments[place + 1 :] if each.text.isupper())
        earlier = [each.text for each in fragments[:place] if not _is_in_a_link(said, each.start)]
        return _first_respelled(earlier, letters) == len(earlier)
    if (
        following
        and following.is_sign
        and not (said.pause_before(fragment.end) and _role_ending(said, fragment.start, fragment.end))
    ):
        return False
    if any(said.follows(name, fragment.end) for name in ("introducing", "email_noun", "email_lead")):
        return True
    role = next(
        (role for start in range(fragment.end) if (role := _role_ending(said, start, fragment.end))), None
    )
    if role in LEADING_ROLES and (said.pause_before(fragment.end) or role in ("yes", "no", "correction")):
        return True
    is_apart = said.carries[fragment.start] or (
        said.pause_before(fragment.end) and following and following.is_word
    )
    return bool(following and is_apart and (following.is_written or not is_asked))


def _role_ending(said: Utterance, start: int, end: int) -> str | None:
    return said.lexicon.roles.meanings.get(said.words[start:end]) if end - start <= LOOK_BACK else None


def _is_small_talk(said: Utterance, fragment: Fragment, following: Fragment) -> bool:
    if fragment.text == "." and not is_an_ending(following.text):
        return True  # no address begins with a dot
    is_small = (
        said.carries[fragment.start] or _role_ending(said, fragment.start, fragment.end) in LEADING_ROLES
    )
    return is_small and fragment.is_word and not fragment.is_written and not following.is_sign
