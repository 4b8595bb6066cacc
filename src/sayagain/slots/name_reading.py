"""Finding the words of a reply that give a name."""

from collections.abc import Iterator
from typing import NamedTuple

from sayagain.language.characters import letter_at
from sayagain.language.spelling import stated_letters
from sayagain.language.symbols import HALF_SPELLED, looks_spelled, spelled_look
from sayagain.language.utterance import Utterance
from sayagain.slots.answer_span import answer_span
from sayagain.slots.name_frequencies import first_names, last_names
from sayagain.slots.name_weighing import FIRST, LAST

_MOST_WORDS, _MOST_GARBLED = 6, 4
"""The most words in a name, and in a reply that is taken for a misheard one."""
_COMMON_NAME = 2e-5
"""An everyday word may be a name if at least this share of people have it."""
_CLEARLY = 20.0
"""How much likelier "Smith, John" must be with the last name first, to be turned round."""


class NameSpan(NamedTuple):
    start: int
    end: int
    text: str
    piece: str = ""
    is_garbled: bool = False
    """It may not be a name as it stands: its words look like none, or it was corrected."""


def name_spans(said: Utterance, in_focus: bool, is_asked: bool) -> Iterator[NameSpan]:
    """Yield the names that a phrase leads up to or, failing those, the answer to a prompt about the name."""
    introduced = list(_introduced(said, in_focus))
    if [span.piece for span in introduced] in ([FIRST, LAST], [LAST, FIRST]):
        texts = {span.piece: span.text for span in introduced}
        yield NameSpan(introduced[0].start, introduced[1].end, f"{texts[FIRST]}, {texts[LAST]}")
    elif introduced:
        yield from (*introduced[:-1], _as_corrected(said, introduced[-1]))
    elif in_focus and (span := _answer(said, is_asked)):
        yield _as_corrected(said, span)


def _as_corrected(said: Utterance, span: NameSpan) -> NameSpan:
    """Take the second name of "John Smith, no sorry, James Smith", with any of the first that it leaves."""
    start, roles = span.end, set()
    while (role := said.phrase_at(start)) and role[1] in ("no", "correction", "filler"):
        start = said.skip("introducing", role[0])
        roles.add(role[1])
    end = _end_of_name(said, start, expected=True)
    if not roles - {"filler"} or not any(_is_known(said, index) for index in range(start, end)):
        return span
    old, new = span.text.split(), said.written(start, end)
    if end == start + 1 and len(old) == 2:
        key = new.lower()
        is_first = first_names(said.lexicon).chance(key) > last_names(said.lexicon).chance(key)
        new = f"{new} {old[1]}" if is_first else f"{old[0]} {new}"
    return NameSpan(span.start, end, new, span.piece, is_garbled=True)


def _introduced(said: Utterance, in_focus: bool) -> Iterator[NameSpan]:
    index = 0
    while index < len(said):
        piece = next((name for name in (FIRST, LAST) if said.has(name, index)), "")
        after = said.skip("introducing", said.skip(piece, index)) if piece else said.skip("naming", index)
        is_loose = after > index and said.skip("loosely_naming", index) == after
        start = said.after_fillers(said.skip("spelling_link", after))
        end = _end_of_name(said, start, expected=not is_loose) if after > index else start
        # "I am e x" is L E X, and introduces no name.
        is_spelling = (
            is_loose and spelled_look(said, index, len(said)) >= HALF_SPELLED and looks_spelled(said)
        )
        if end > start and not (is_spelling and in_focus and len(said.words[start]) < 3):
            if not is_loose or any(_is_known(said, at) for at in range(start, end)):
                yield NameSpan(index, said.skip("after_name", end), said.written(start, end), piece)
                index = end
                continue
        index += 1


def _answer(said: Utterance, is_asked: bool) -> NameSpan | None:
    start, end = answer_span(said)
    start = said.skip("spelling_link", start)
    if start >= end:
        return None
    if (
        looks_spelled(said)
        and spelled_look(said, start, end) >= HALF_SPELLED
        and _goes_on_spelling(said, start, end)
    ):
        return NameSpan(start, end, said.written(start, end))
    first = next((at for at in range(start, end) if _is_name_word(said, at, expected=is_asked)), end)
    first = start if _hint_end(said, start) > start else first
    last = _end_of_name(said, first, expected=is_asked)
    is_led_up_to = all(
        said.carries[at] or said.has("framing", at) or said.has("honorific", at) for at in range(start, first)
    )
    is_all = (first, said.skip("after_name", last)) == (start, end)
    if last > first and is_led_up_to and (is_all or any(_is_known(said, at) for at in range(first, last))):
        if (
            is_all
            or said.pause_before(last)
            or end - start > _MOST_GARBLED
            or not _is_garbled(said, start, end)
        ):
            return NameSpan(first, said.skip("after_name", last), _in_order(said, first, last))
    if is_asked and _is_garbled(said, start, end):
        return NameSpan(start, end, said.written(start, end), is_garbled=True)
    return None


def _goes_on_spelling(said: Utterance, start: int, end: int) -> bool:
    """Tell whether letters run to the end, so that no remark or other value follows them."""
    tail = said.words[max(start, end - 3) : end]
    return not any(word.isdigit() and len(word) > 1 for word in said.words[start:end]) and any(
        len(word) <= 3 or letter_at(said, at) for at, word in enumerate(tail, end - len(tail))
    )


def _is_garbled(said: Utterance, start: int, end: int) -> bool:
    """Tell whether a few words mean nothing else, and so may be a name that was misheard."""
    for index in range(start, end):
        role = said.phrase_at(index)
        if said.words[index][0].isdigit() or said.has("question_word", index) or said.has("somebody", index):
            return False
        if role and role[1] not in ("filler", "agree", "first_option", "second_option"):
            return False
    everyday = (
        said.carries[at] or said.has("framing", at) or said.has("chatter", at) for at in range(start, end)
    )
    return end - start <= _MOST_GARBLED and not all(everyday) and not said.has("subject", start)


def _end_of_name(said: Utterance, start: int, expected: bool) -> int:
    """Return the end of a name's words, with any spelling and hints that follow them."""
    end, words, after_letters = start, 0, False
    while end < len(said):
        link = said.skip("spelling_link", end) if end > start else end
        spelled = _spelling_end(said, link)
        onward = max(_hint_end(said, end), spelled if spelled > link else end)
        if onward > end:
            end, after_letters = onward, True
        elif words == _MOST_WORDS or (
            end > start and _breaks_before(said, end, after_letters or end == start + 1)
        ):
            break
        elif _is_name_word(said, end, expected) or _joins_words(said, end):
            end, words, after_letters = end + 1, words + 1, False
        else:
            break
    return end


def _breaks_before(said: Utterance, index: int, may_go_on: bool) -> bool:
    """Tell whether a pause ends a name. It does not after an initial or a title, nor before a known name."""
    if not said.pause_before(index) or said.has("honorific", index - 1):
        return False
    is_an_initial = len(said.words[index - 1]) == 1 and not may_go_on
    return not (is_an_initial or (may_go_on and (_is_known(said, index) or _joins_words(said, index))))


def _in_order(said: Utterance, start: int, end: int) -> str:
    """Write a name with the first name first, which it is not in "Smith, John" and "Bond, James Bond"."""
    if (
        end - start in (2, 3)
        and "," in said.tokens[start + 1].gap
        and min(map(len, said.words[start:end])) > 1
    ):
        one, other = said.words[start], said.words[end - 1]
        firsts, lasts = first_names(said.lexicon), last_names(said.lexicon)
        if one == other and end - start == 3:
            return said.written(start + 1, end)
        if firsts.chance(other) * lasts.chance(one) > _CLEARLY * firsts.chance(one) * lasts.chance(other):
            return f"{said.written(start + 1, end)} {said.written(start, start + 1)}"
    return said.written(start, end)


def _joins_words(said: Utterance, index: int) -> bool:
    """Tell whether a small word stands inside a name, as a title, a particle or an initial does."""
    after = index + 1
    while after < len(said) and said.has("name_particle", after):
        after += 1
    is_small = any(said.has(name, index) for name in ("name_particle", "honorific", "hyphen"))
    is_initial = (
        len(said.words[index].rstrip("'")) == 1 and said.tokens[index].written[0].isupper() and index > 0
    )
    is_elided = said.words[index].endswith("'")
    return (
        (is_small or is_initial or is_elided) and after < len(said) and _is_name_word(said, after, is_small)
    )


def _hint_end(said: Utterance, index: int) -> int:
    stated = stated_letters(said, index)
    return stated[0] if stated else index


def _spelling_end(said: Utterance, start: int) -> int:
    """Return the end of two or more letters from here, or `start`."""
    end, index, count = start, start, 0
    while index < len(said):
        repeated, letter = said.lookup("times", index), letter_at(said, index)
        signs = max(said.skip(name, index) for name in ("hyphen", "apostrophe", "space"))
        if letter and (letter.plain or len(said.words[index]) == 1):
            index = end = letter.end
            count += 1
        elif repeated or (count and signs > index):
            index = repeated[0] if repeated else signs
        else:
            break
    return end if count > 1 else start


def _is_name_word(said: Utterance, index: int, expected: bool) -> bool:
    """Tell whether a word may be one of a name's. An everyday word must be a common name too, as Young is."""
    word = said.words[index]
    if (
        len(word) < 2
        or not word.isalpha()
        or any(said.has(name, index) for name in (FIRST, LAST, "honorific"))
    ):
        return False
    role = said.phrase_at(index)
    if role and (role[0] > index + 1 or role[1] not in ("agree", "filler")):
        return _is_capitalized(said, index) and _is_common_name(said, word)
    is_everyday = role or said.carries[index] or word in said.lexicon.common
    if not (
        is_everyday
        or said.has("framing", index)
        or said.has("chatter", index)
        or said.lookup("cardinal", index)
    ):
        return True
    if _is_capitalized(said, index):
        return _is_common_name(said, word) or not said.carries[index]
    if said.carries[index] or role:  # "Will Smith", but not "will you"
        follows = index + 1 < len(said) and not said.carries[index + 1] and _is_known(said, index + 1)
        return expected and follows and first_names(said.lexicon).shares.get(word, 0.0) >= _COMMON_NAME * 2
    return expected and _is_common_name(said, word)


def _is_known(said: Utterance, index: int) -> bool:
    """Tell whether a word is marked as a name by its capital, or is a listed one."""
    word = said.words[index]
    is_listed = word in first_names(said.lexicon).shares or _is_common_name(said, word)
    is_everyday = word in said.lexicon.common or said.has("chatter", index) or said.has("framing", index)
    return len(word) > 1 and (_is_capitalized(said, index) or (is_listed and not is_everyday))


def _is_common_name(said: Utterance, word: str) -> bool:
    return (
        max(first_names(said.lexicon).shares.get(word, 0.0), last_names(said.lexicon).shares.get(word, 0.0))
        >= _COMMON_NAME
    )


def _is_capitalized(said: Utterance, index: int) -> bool:
    """Tell whether a word has a capital that is not just that of a sentence's first word."""
    token = said.tokens[index]
    opens = index == 0 or any(mark in token.gap for mark in ".?!")
    return (
        token.written[:1].isupper()
        and not opens
        and not said.text.isupper()
        and token.word not in ("i", "im", "id", "ill", "ive")
    )
