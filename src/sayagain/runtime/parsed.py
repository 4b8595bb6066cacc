"""A reply made from what a host's own parser found."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import get_args

from sayagain.dialog.exchange import Reply, Request
from sayagain.errors import ArgumentError
from sayagain.inputs.text import quoted
from sayagain.language.meaning import Mention
from sayagain.runtime.values import GivenValue, Score, Values, as_score

Answer = tuple[str, float | None] | str | None
"""A "yes" or a "no", with or without a score."""
NBestLists = Mapping[str, Iterable[tuple[GivenValue, Score]]]
Denials = Mapping[str, Iterable[str | None]]


def parsed_reply(
    values: Values,
    n_best: NBestLists,
    answer: Answer,
    denied: Denials,
    request: Request | None,
    trust: Mapping[str, float],
) -> Reply:
    """Check the arguments of `Call.hear_values` and return them as a reply. Raises `ValueError`."""
    word, score = (answer, None) if answer is None or isinstance(answer, str) else answer
    if word is not None and (word := str(word).strip().lower()) not in ("yes", "no"):
        raise ArgumentError('an answer is "yes", "no" or None')
    if request is not None and request not in get_args(Request):
        raise ArgumentError(f"a request is one of {', '.join(get_args(Request))}")
    mentions = _mentions(values, n_best, denied, trust)
    return Reply(None if word is None else word == "yes", as_score(score), mentions, request)


def _mentions(
    values: Values, n_best: NBestLists, denied: Denials, trust: Mapping[str, float]
) -> tuple[Mention, ...]:
    for name, given in trust.items():
        values.check_slot(name)
        if (chance := as_score(given)) is None or not 0 <= chance <= 1:
            raise ArgumentError(f"the trust for the slot {quoted(name)} must be a number from 0 to 1")
    mentions = [
        replace(mention, trust=float(trust.get(name, 1.0)))
        for name, entries in n_best.items()
        for mention in values.mentions(name, entries)
    ]
    for name, texts in denied.items():
        values.check_slot(name)
        for text in dict.fromkeys([texts] if isinstance(texts, str) else texts):
            mentions += [replace(one, denied=True) for one in values.mentions(name, [(text, None)])]
    return tuple(mention for mention in mentions if mention.trust > 0)
