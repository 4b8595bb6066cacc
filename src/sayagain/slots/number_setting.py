"""What the words around a quantity show: that it is a time or a date, a guess, or meant for a slot."""

import unicodedata
from collections.abc import Collection

from sayagain.language.numerals import numbers_at
from sayagain.language.utterance import Context, Utterance
from sayagain.slots.number_figures import Quantity, is_glued
from sayagain.slots.time_naming import half_at, time_at

_LABEL_REACH = 5
"""How many small words may lie between a label and its value, as for any other cue."""


def is_expected(said: Utterance, name: str, context: Context) -> bool:
    """Tell whether a bare number may be the slot's. After `ask_confirm` it answers the question instead."""
    move = context.move
    opening = said.phrase_at(said.after_fillers(0))
    objects = opening is not None and opening[1] in ("no", "wrong", "correction", "negation")
    return name in move.asks or (name in move.reads and (objects or not move.asks))


def follows_label(said: Utterance, start: int, nouns: Collection[str]) -> bool:
    """Tell whether one of a slot's nouns leads up to this word, and is not the unit of an earlier number."""
    for index in range(start - 1, max(-1, start - _LABEL_REACH - 1), -1):
        if said.words[index] in nouns:
            return not (index and numbers_at(said, index - 1) and not said.has("article", index - 1))
        if not said.carries[index]:
            break
    return False


def signs_beside(said: Utterance, start: int, end: int) -> str:
    """Return the currency signs that belong to some words: "$45", "45 €"."""
    before = said.tokens[start].gap
    after = said.tokens[end].gap if end < len(said) else said.text.rpartition(said.tokens[-1].written)[2]
    if start and said.words[start - 1].isdigit() and before[-1:].isspace():
        before = ""  # it closes the number before
    if end < len(said) and after[:1].isspace() and not after[-1:].isspace():
        after = ""  # it opens the next
    return "".join(sign for sign in before + after if unicodedata.category(sign) == "Sc")


def is_broken(said: Utterance, found: Quantity) -> bool:
    """Tell whether a quantity is negative, or only a piece of figures such as 7:30, 3/4 and 12-03-2027."""
    start, end = found.start, found.end
    gap = said.tokens[start].gap.rstrip("$£€")
    if said.directly_follows("negative", start) or (gap.endswith("-") and (not start or gap[:1].isspace())):
        return True
    marks = [said.tokens[at].gap for at in (start - 1, start, end, end + 1) if at > 0 and is_glued(said, at)]
    return (is_glued(said, start) or is_glued(said, end)) and marks != ["-"]  # "4-5" is a span


def is_time_or_date(said: Utterance, found: Quantity, is_asked: bool) -> bool:
    """Tell whether a quantity with no unit belongs to a time or a date."""
    start, end = found.start, found.end
    if not said.pause_before(end):
        is_in_month = not said.has("on", end) and said.lookup("month", said.skip("date_link", end))
        if half_at(said, end) or said.has("oclock", end) or is_in_month:
            return not said.lookup("days_ahead", end)  # "four tonight"
    if said.directly_follows("at", start) and not (is_asked and said.directly_follows("roughly", start)):
        return True
    if said.directly_follows("day_article", start):
        return True
    if not said.pause_before(start) and (
        said.lookup("month", start - 1) or said.lookup("weekday", start - 1)
    ):
        return True
    near = range(max(start - 4, 0), start)
    if 1900 <= found.value < 2100 and any(said.lookup("month", index) for index in near):
        return True
    # "Half past seven" and "ten past seven" hold more than the number.
    times = ((index, time_at(said, index)) for index in (*near, start))
    return any(
        time and time.sure and time.end >= end and (index, time.end) != (start, end) for index, time in times
    )


def is_uncertain(said: Utterance, start: int, end: int) -> bool:
    """Tell whether some words give a guess, a bound or one end of a span: "about four", "four or five"."""
    if said.directly_follows("guessing_amount", start) or said.has("open_ended", end):
        return True
    after = said.skip("span_link", end)
    if (after > end and numbers_at(said, after) and not said.has("article", after)) or is_glued(said, end):
        return True
    before = range(max(start - 3, 1), start)
    is_linked = any(said.skip("span_link", at) == start and numbers_at(said, at - 1) for at in before)
    return is_linked or is_glued(said, start)
