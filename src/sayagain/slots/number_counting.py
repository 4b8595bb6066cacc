"""Finding counts, and adding up a party: "2 adults and 3 kids", "me and my wife"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayagain.language.numerals import counts_something
from sayagain.language.utterance import Context, Utterance
from sayagain.slots.number_figures import Quantity, quantity_at
from sayagain.slots.number_setting import (
    follows_label,
    is_broken,
    is_expected,
    is_time_or_date,
    is_uncertain,
    signs_beside,
)

AGES = ("adults", "children")
_HEADS = ("people", *AGES, "companions")
"""The lists of nouns in the grammar by which people are counted."""
_SELF, _OWN, _BARE, _OTHER = "self", "own", "bare", "other"
_LESS_LIKELY = 0.5
"""A judgment: the weight of the second way to read "with three friends" or "four four"."""


class Subject(NamedTuple):
    """What a slot counts."""

    nouns: frozenset[str]
    heads: str
    """Either "people", one of `AGES`, or "" if it counts something else."""


class Count(NamedTuple):
    start: int
    end: int
    weights: dict[int, float]
    is_plain: bool
    """Nothing in its wording calls for a check."""


class _Term(NamedTuple):
    start: int
    end: int
    value: int
    kind: str
    """One of `_HEADS`, _SELF (the caller), _OWN (the slot's noun), _OTHER (another noun) or _BARE (none)."""
    is_numbered: bool = True
    is_run_on: bool = False


def counts_in(said: Utterance, subject: Subject, name: str, context: Context) -> list[Count]:
    """Return the counts that may be meant for a slot."""
    expected, is_party = is_expected(said, name, context), subject.heads == "people"
    terms = list(_terms(said, subject, expected))
    groups = list(_groups(said, terms)) if subject.heads not in AGES else [[term] for term in terms]
    groups = [group for group in groups if _is_for(said, group, subject, expected, context.invites(name))]
    is_one_of_several = False
    # "One table for seven", "six people, two of them children" and "from eight to seven" each give one count.
    for is_aside, leaves_doubt in (
        (lambda group: group[0].kind == _OTHER, False),
        (lambda group: not any(term.is_numbered for term in group), False),
        (lambda group: said.directly_follows("including", group[0].start), False),
        (lambda group: said.directly_follows("span_start", group[0].start), True),
        (lambda group: is_party and len(group) == 1 and group[0].kind in (*AGES, "companions"), True),
    ):
        if (kept := [group for group in groups if not is_aside(group)]) and len(kept) < len(groups):
            groups, is_one_of_several = kept, is_one_of_several or leaves_doubt
    counts = [_count(said, group, subject, name, context) for group in groups]
    return [count._replace(is_plain=False) for count in counts] if is_one_of_several else counts


def _terms(said: Utterance, subject: Subject, expected: bool) -> Iterator[_Term]:
    index = 0
    while index < len(said):
        found = quantity_at(said, index)
        term = _numbered(said, found, subject, expected) if found else _unnumbered(said, index, subject)
        if term:
            yield term
        index = term.end if term else found.end if found else index + 1


def _numbered(said: Utterance, found: Quantity, subject: Subject, expected: bool) -> _Term | None:
    start, end = found.start, found.end
    if found.value.denominator > 1 or is_broken(said, found) or signs_beside(said, start, end):
        return None
    value, is_run_on = int(found.value), bool(found.tail)
    is_article = said.skip("article", start) == end
    if noun := _noun_at(said, end, subject):
        return _Term(said.start_of("owning", start), noun.end, value * noun.value, noun.kind, True, is_run_on)
    if is_time_or_date(said, found, expected) or (is_run_on and not expected):
        return None
    if counts_something(said, start, end) and (subject.heads or not expected):
        return None
    is_last = said.pause_before(end) or said.phrase_at(end) is not None
    if value == 1 and (said.directly_follows("pointing", start) or (is_article and not is_last)):
        return None  # "that one", "une table"
    goes_on = is_last or said.words[end] in said.lexicon.carriers or said.has("in_all", end)
    goes_on = goes_on or said.has("joining", end)
    goes_on = goes_on or any(said.lookup(table, end) for table in ("days_ahead", "weekday", "step"))
    kind = _BARE if goes_on or said.start_of("party_of", start) < start else _OTHER
    return _Term(start, said.skip("in_all", end), value, kind, True, is_run_on)


def _unnumbered(said: Utterance, start: int, subject: Subject) -> _Term | None:
    """Read "me", "my wife", "a child" or "no children"."""
    if said.has("none_of", start) and (noun := _noun_at(said, said.skip("none_of", start), subject)):
        return _Term(start, noun.end, 0, noun.kind)
    if (end := max(said.skip("article", start), said.skip("owning", start))) > start:
        is_article = said.has("article", start)
        kin = said.lookup("companion", end)
        if kin and not said.pause_before(end):
            return _Term(start, kin[0], kin[1], "companions", is_numbered=False)
        noun = _noun_at(said, end, subject)
        if noun and (is_article or said.has("one_head", end)) and not said.has("party_of", end):
            return _Term(start, noun.end, 1, noun.kind, is_numbered=said.has("one", start))
    if (end := max(said.skip("oneself", start), said.skip("speaker", start))) > start:
        return _Term(start, end, 1, _SELF, is_numbered=False)
    return None


def _noun_at(said: Utterance, start: int, subject: Subject) -> _Term | None:
    """Read what is counted, with how many people each one is."""
    if said.pause_before(start):
        return None
    for index in dict.fromkeys((start, said.skip("before_noun", start))):
        if subject.heads != "people" and index < len(said) and said.words[index] in subject.nouns:
            return _Term(start, index + 1, 1, _OWN)
        if said.has("couples", index):
            return _Term(start, said.skip("couples", index), 2, "adults")
        end, kind = max((said.skip(kind, index), kind) for kind in _HEADS)
        if end > index:
            is_company = index > start and kind != "children" and not said.has("of_us", start)
            return _Term(start, said.skip("in_all", end), 1, "companions" if is_company else kind)
        if kin := said.lookup("companion", index):
            return _Term(start, kin[0], 1, "companions")
        if index < len(said) and said.words[index] in subject.nouns:
            return _Term(start, index + 1, 1, _OWN)
    return _Term(start, said.skip("of_us", start), 1, "people") if said.has("of_us", start) else None


def _groups(said: Utterance, terms: Sequence[_Term]) -> Iterator[list[_Term]]:
    group: list[_Term] = []
    for term in terms:
        if group and not _adds(said, group, term):
            yield group
            group = []
        group.append(term)
    if group:
        yield group


def _adds(said: Utterance, group: Sequence[_Term], term: _Term) -> bool:
    """Tell whether a term names more people than those before it, and not the same ones again."""
    last = group[-1]
    kinds = {last.kind, term.kind}
    if last.end == term.start:  # "two adults, three kids", "me, my wife and our son"
        if last.kind == _SELF:
            return term.kind in (*AGES, "companions") and not said.has("speaker", last.start)
        return kinds <= {*AGES, "companions"} and (
            len(kinds) > 1 or said.words[last.end - 1] != said.words[term.end - 1]
        )
    if said.skip("joining", last.end) != term.start:
        return False
    if term.kind == _SELF:  # not "four people, and I would like a window"
        is_subject = said.has("speaker", term.start) and not said.pause_before(term.end)
        is_company = last.kind == "companions" or said.directly_follows("owning", last.start)
        return all(one.kind != _SELF for one in group) and (is_company or not is_subject)
    if last.kind == _SELF:
        return True
    if said.words[last.end : term.start] == said.lexicon.words("+"):
        return _OTHER not in kinds
    return not kinds & {_OTHER, _OWN} and term.kind != _BARE and kinds != {_BARE, "people"}


def _is_for(said: Utterance, group: Sequence[_Term], subject: Subject, expected: bool, invited: bool) -> bool:
    """Tell whether the words or the prompt point at the slot."""
    first, is_party = group[0], subject.heads == "people"
    if len(group) > 1:
        return is_party or (expected and not subject.heads)
    if first.kind == _SELF:
        is_alone = said.directly_follows("only", first.start) or said.has("alone", first.end)
        is_alone |= said.has("alone", first.start) or (expected and len(said) == 1)
        is_alone |= (
            said.pause_before(first.end) and said.directly_follows("for_count", first.start) and expected
        )
        return is_party and is_alone and (expected or invited) and not _is_subject(said, first)
    if not first.is_numbered:
        return expected and (
            first.kind in (_OWN, subject.heads) or said.directly_follows("bringing", first.start)
        )
    if first.kind in (_OWN, subject.heads):
        return True
    if first.kind in _HEADS:
        is_generic = subject.heads not in AGES or first.kind not in AGES
        return (is_party and (invited or first.kind in AGES)) or (expected and is_generic)
    if is_party and said.start_of("party_of", first.start) < first.start:
        return True
    is_led = is_party and invited and said.directly_follows("for_count", first.start) and first.kind == _BARE
    return expected or is_led or (first.kind == _BARE and follows_label(said, first.start, subject.nouns))


def _is_subject(said: Utterance, term: _Term) -> bool:
    return said.has("speaker", term.start) and not said.has("alone", term.end)


def _count(said: Utterance, group: Sequence[_Term], subject: Subject, name: str, context: Context) -> Count:
    first, end, is_party = group[0], group[-1].end, subject.heads == "people"
    total, kinds = sum(term.value for term in group), {term.kind for term in group}
    weights, is_plain = {total: 1.0}, not is_uncertain(said, first.start, end)
    if is_party and _SELF not in kinds and first.kind in ("companions", "children"):
        # The caller may have left themselves out.
        is_left_out = said.directly_follows("bringing", first.start) or not first.is_numbered
        if "adults" not in kinds:
            weights = {total + is_left_out: 1.0, total + (not is_left_out): _LESS_LIKELY}
    if any(term.is_run_on for term in group):
        is_plain = False
        if end - first.start == 2 and said.words[first.start] == said.words[end - 1]:
            weights[int(str(total)[: len(str(total)) // 2] or 0)] = _LESS_LIKELY
    is_plain &= (
        len(weights) == 1 and _OTHER not in kinds and (is_party or kinds <= {_OWN, _BARE, subject.heads})
    )
    is_plain &= not (len(group) > 1 and _BARE in kinds and _SELF not in kinds)
    start = said.start_of("party_of", first.start) if is_party else first.start
    if is_party and start == first.start and kinds == {_BARE} and said.directly_follows("for_count", start):
        # "For seven" may also be a time, unless the count alone was asked for.
        is_plain &= (context.move.asks or tuple(context.move.reads)) == (name,)
        start = said.start_of("for_count", start) if is_expected(said, name, context) else start
    return Count(start, said.skip("alone", end) if kinds == {_SELF} else end, weights, is_plain)
