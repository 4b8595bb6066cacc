"""One reply from the readings of each transcript in an N-best list.

Scores that are log likelihoods give each transcript's chance of being right. Otherwise a transcript counts
by its rank, and the scores go on to the tracker as confidences.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import exp
from typing import NamedTuple

from sayagain.dialog.exchange import Reply
from sayagain.dialog.numbered import N_BEST
from sayagain.language.meaning import FAINT, MOST_SHARES, Mention
from sayagain.language.utterance import values_of

ONE_RANK_DOWN = 0.5
"""A transcript's weight relative to the one above it, where scores give no chances."""
_MOST_DISSENT = 0.25
"""A yes does not count if transcripts that say no have this share of the two."""
_RANK_POWER, _LEAST_DOUBT = -0.8, 0.025
"""In a near match, a transcript's weight is rank ** power / (least doubt + its own doubt)."""
_ATTEMPT_RANK_POWER, _MOST_TEXTS = -1.5, 8
"""The same power for an open slot, and how many ways of hearing one attempt are kept."""
_LEAST_LOG_CHANCE = -50.0
"""Keeps the chance of a transcript that is far behind the best from becoming 0."""


class _Entry(NamedTuple):
    """What one transcript says of a part."""

    rank: int
    score: float | None
    weight: float
    """The transcript's chance, or else what its rank counts."""
    mention: Mention

    @property
    def value(self) -> str | None:
        return self.mention.hypotheses[0][0]


def rounded(share: float) -> float:
    """Keep four digits of a share, so that saved calls and logs stay small."""
    return float(f"{share:.4g}")


def chances_from(scores: Sequence[float | None]) -> list[float] | None:
    """Turn log likelihoods into each transcript's chance of being right. Other scores give None."""
    logs = [score for score in scores if score is not None and score <= 0]
    if len(logs) < max(len(scores), 2) or not any(logs):
        return None
    weights = [exp(max(score - max(logs), _LEAST_LOG_CHANCE)) for score in logs]
    return [weight / sum(weights) for weight in weights]


def merged(
    replies: Sequence[Reply], scores: Sequence[float | None], chances: Sequence[float] | None
) -> Reply:
    """Merge the replies. Answers, denials and requests come from the best; others add values and doubt."""
    best = replies[0]

    def pool(entries: list[_Entry]) -> Mention:
        if entries[0].mention.attempt:
            return _as_one_attempt(entries, bool(chances))
        return _by_chance(entries) if chances else _by_rank(entries)

    weights = chances or [ONE_RANK_DOWN**place for place in range(len(replies))]
    refused = {(mention.slot, mention.hypotheses[0][0]) for mention in best.mentions if mention.denied}
    lower: dict[tuple[str, int], list[_Entry]] = defaultdict(list)
    for place in range(1, len(replies)):
        for mention in replies[place].mentions:
            if not mention.denied and (mention.slot, mention.hypotheses[0][0]) not in refused:
                lower[mention.slot, mention.part].append(
                    _Entry(place + 1, scores[place], weights[place], mention)
                )
    times = Counter((mention.slot, mention.part) for mention in best.mentions if not mention.denied)
    mentions = []
    for mention in best.mentions:
        key, entry = (mention.slot, mention.part), _Entry(1, scores[0], weights[0], mention)
        # Of two values for one part, there is no telling which a lower transcript's belongs with.
        mentions.append(
            pool([entry, *lower[key]]) if times[key] == 1 and not mention.denied else _by_rank([entry])
        )
    if not best.answer and best.request is None and not best.out_of_range:
        mentions += [pool(entries) for key, entries in lower.items() if entries and key not in times]
    answer = None if best.answer and _is_disputed(replies, scores, weights) else best.answer
    return replace(
        best, answer=answer, mentions=tuple(mentions), answer_score=None if answer is None else scores[0]
    )


def _is_disputed(replies: Sequence[Reply], scores: Sequence[float | None], weights: Sequence[float]) -> bool:
    """Tell whether too much of the list says no for its first entry's yes to count."""
    confidences = [score for score in scores if score is not None and score > 0]
    pairs = list(zip(replies, confidences if len(confidences) == len(scores) else weights, strict=True))
    yes, no = (sum(weight for reply, weight in pairs if reply.answer is answer) for answer in (True, False))
    return no > _MOST_DISSENT * (yes + no)


def _as_one_attempt(entries: list[_Entry], has_chances: bool) -> Mention:
    """Gather what the transcripts say for an open slot, which its kind then weighs."""
    first, weights = entries[0], defaultdict[str, float](float)
    best = first.mention.attempt
    assert best
    for entry in entries:
        attempt = entry.mention.attempt
        if attempt and (attempt.piece, attempt.change) == (best.piece, best.change):
            weight = entry.mention.trust * (entry.weight if has_chances else entry.rank**_ATTEMPT_RANK_POWER)
            for text, own in zip(attempt.texts, attempt.weights, strict=True):
                weights[text] += weight * own
    kept, total = list(weights)[:_MOST_TEXTS], sum(weights.values())
    shares = tuple(rounded(weights[text] / total) for text in kept)
    return replace(
        first.mention,
        hypotheses=((first.value, first.score),),
        trust=first.mention.trust * (1 if first.rank == 1 else ONE_RANK_DOWN),
        attempt=replace(best, texts=tuple(kept), weights=shares),
    )


def _by_chance(entries: list[_Entry]) -> Mention:
    """Pool a part's entries, trusting it by the chance of the transcripts that hold it."""
    support = _support(entries)
    least = FAINT * max(support.values())
    ranked = sorted(
        (each for each in entries if support[each.value] >= least), key=lambda each: -support[each.value]
    )
    trust = min(sum(support.values()), 1.0)
    if ranked[0].mention.shares or ranked[0].value != ranked[-1].value:
        return _shared(ranked, [each.weight for each in ranked], trust)
    return _listed(ranked, trust)


def _by_rank(entries: list[_Entry]) -> Mention:
    """Pool a part's entries. The result is a near match unless the first of them names its value."""
    first = entries[0]
    if first.mention.shares:
        # Any transcript that is plainly a value makes it likelier that the caller meant one.
        trust = max(each.mention.trust for each in entries)
        is_in_the_best = first.rank == 1 and (first.mention.trust >= FAINT or trust < FAINT)
        weights = [each.rank**_RANK_POWER for each in entries]
        return _shared(entries, weights, trust if is_in_the_best else trust * ONE_RANK_DOWN)
    support = _support(entries)
    ranked = sorted(
        (each for each in entries if not each.mention.shares), key=lambda each: -support[each.value]
    )
    trust = max(each.mention.trust * (1 if each.rank == 1 else ONE_RANK_DOWN) for each in ranked)
    return replace(_listed(ranked, trust), marked=first.mention.marked)


def _support(entries: list[_Entry]) -> dict[str | None, float]:
    """Add up, for each value that comes first in some entries, their weights times their trusts."""
    support: dict[str | None, float] = defaultdict(float)
    for entry in entries:
        support[entry.value] += entry.weight * entry.mention.trust
    return support


def _listed(entries: list[_Entry], trust: float) -> Mention:
    """List the entries' values in order, each with its transcript's score."""
    hypotheses: dict[str | None, float | None] = {}
    for entry in entries:
        for value in values_of(entry.mention)[: 1 if entry.mention.shares else None]:
            hypotheses.setdefault(value, entry.score)
    return replace(entries[0].mention, hypotheses=tuple(hypotheses.items())[:N_BEST], trust=trust)


def _shared(entries: list[_Entry], weights: list[float], trust: float) -> Mention:
    """Average the entries' shares by some weights. One that leaves little doubt counts for more."""
    shares: dict[str | None, float] = defaultdict(float)
    total = 0.0
    for weight, (*_, mention) in zip(weights, entries, strict=True):
        own = mention.shares or (1 / len(mention.hypotheses),) * len(mention.hypotheses)
        weight /= _LEAST_DOUBT + (1 - max(own) * mention.trust if mention.shares else 0.0)
        total += weight
        for (value, _), share in zip(mention.hypotheses, own, strict=True):
            shares[value] += weight * share
    # One transcript's own order also allows for how common the values are.
    ranked = list(shares) if len(entries) == 1 else sorted(shares, key=lambda value: -shares[value])
    values = ranked[:MOST_SHARES]
    return replace(
        entries[0].mention,
        hypotheses=tuple((value, None if place else entries[0].score) for place, value in enumerate(values)),
        shares=tuple(rounded(shares[value] / total) for value in values),
        trust=trust,
    )
