"""One reply from the readings of each transcript in an N-best list."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import exp
from typing import NamedTuple

from sayagain.dialog.exchange import Reply
from sayagain.dialog.numbered import N_BEST
from sayagain.language.meaning import FAINT, MOST_SHARES, Mention
from sayagain.language.utterance import values_of

ONLY_LOWER_DOWN = 0.5
"""What a transcript counts against the one above it, if no scores say more."""
# A transcript's weight in a near match, as fitted to real callers' lists.
_RANK_POWER, _CLARITY_POWER, _NAMES_THE_VALUE = -0.8, 0.5, 40.0
_DIGITS_KEPT = 4


class _Entry(NamedTuple):
    """What one transcript says of a part."""

    rank: int
    score: float | None
    chance: float | None
    """That the transcript is right, if the scores tell."""
    mention: Mention

    @property
    def value(self) -> str | None:
        return self.mention.hypotheses[0][0]


def chances_from(scores: Sequence[float | None]) -> list[float] | None:
    """Turn log likelihoods into each transcript's chance of being right. Other scores give None."""
    logs = [score for score in scores if score is not None and score <= 0]
    if len(logs) < max(len(scores), 2) or not any(logs):
        return None
    weights = [exp(score - max(logs)) for score in logs]
    return [weight / sum(weights) for weight in weights]


def merged(
    replies: Sequence[Reply], scores: Sequence[float | None], chances: Sequence[float] | None
) -> Reply:
    """Merge the replies. Answers, denials and requests come from the best; the others only add values."""
    best, entries = replies[0], list[_Entry]()
    refused = {(mention.slot, mention.hypotheses[0][0]) for mention in best.mentions if mention.denied}
    lower: dict[tuple[str, int], list[_Entry]] = defaultdict(list)
    for place, reply in enumerate(replies):
        for mention in reply.mentions:
            entry = _Entry(place + 1, scores[place], (chances and chances[place]) or None, mention)
            if place == 0:
                entries.append(entry)
            elif not mention.denied and (mention.slot, mention.hypotheses[0][0]) not in refused:
                lower[mention.slot, mention.part].append(entry)
    times = Counter((mention.slot, mention.part) for mention in best.mentions if not mention.denied)
    mentions = []
    for entry in entries:
        key = entry.mention.slot, entry.mention.part
        is_alone = times[key] == 1 and not entry.mention.denied
        mentions.append(_pooled([entry, *lower[key]] if is_alone else [entry._replace(chance=None)]))
    if not best.answer and best.request is None:
        mentions += [_pooled(own) for key, own in lower.items() if own and key not in times]
    return replace(best, mentions=tuple(mentions), answer_score=None if best.answer is None else scores[0])


def _pooled(entries: list[_Entry]) -> Mention:
    """Make one mention of a part from what each transcript says of it."""
    support: dict[str | None, float] = defaultdict(float)
    for entry in entries:
        support[entry.value] += (entry.chance or ONLY_LOWER_DOWN ** (entry.rank - 1)) * entry.mention.trust
    ranked = sorted(entries, key=lambda entry: -support[entry.value])
    if entries[0].chance is not None:
        trust = min(sum(support.values()), 1.0)
        ranked = [entry for entry in ranked if support[entry.value] >= FAINT * support[ranked[0].value]]
        is_near = ranked[0].mention.shares or ranked[0].value != ranked[-1].value
        return _shared(ranked, trust) if is_near else _listed(ranked, trust)
    is_in_the_best = entries[0].rank == 1 and entries[0].mention.trust >= FAINT
    if entries[0].mention.shares:
        # Any transcript that is plainly a value makes it likelier that the caller meant one.
        return _shared(
            entries,
            max(entry.mention.trust for entry in entries) * (1 if is_in_the_best else ONLY_LOWER_DOWN),
        )
    ranked = [entry for entry in ranked if not entry.mention.shares]
    trust = max(entry.mention.trust * (1 if entry.rank == 1 else ONLY_LOWER_DOWN) for entry in ranked)
    return replace(_listed(ranked, trust), marked=entries[0].mention.marked)


def _listed(entries: list[_Entry], trust: float) -> Mention:
    """List the entries' values in order, each with its transcript's score."""
    hypotheses: dict[str | None, float | None] = {}
    for entry in entries:
        for value in values_of(entry.mention)[: 1 if entry.mention.shares else None]:
            hypotheses.setdefault(value, entry.score)
    return replace(entries[0].mention, hypotheses=tuple(hypotheses.items())[:N_BEST], trust=trust)


def _shared(entries: list[_Entry], trust: float) -> Mention:
    """Average the entries' shares, with more weight on likely and on clear ones."""
    shares: dict[str | None, float] = defaultdict(float)
    total = 0.0
    for rank, _, chance, mention in entries:
        own = mention.shares or (1 / len(mention.hypotheses),) * len(mention.hypotheses)
        weight = (
            (chance or rank**_RANK_POWER)
            * max(own) ** _CLARITY_POWER
            * (1 if mention.shares else _NAMES_THE_VALUE)
        )
        total += weight
        for (value, _), share in zip(mention.hypotheses, own, strict=True):
            shares[value] += weight * share
    first, score = entries[0].mention, entries[0].score
    # One transcript's own order also allows for how common the values are.
    values = list(shares) if len(entries) == 1 else sorted(shares, key=shares.__getitem__, reverse=True)
    return replace(
        first,
        hypotheses=tuple(
            (value, None if place else score) for place, value in enumerate(values[:MOST_SHARES])
        ),
        shares=tuple(float(f"{shares[value] / total:.{_DIGITS_KEPT}g}") for value in values[:MOST_SHARES]),
        trust=trust,
    )
