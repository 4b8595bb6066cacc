"""Listed values in an utterance: word for word, by some of their words, or by a near match."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import exp

from sayagain.language.numerals import in_figures, numbers_at
from sayagain.language.utterance import Context, Find, Reading, Utterance, part
from sayagain.language.vocabulary import Near, Vocabulary

MOST_HYPOTHESES = 3
TIED = 0.7
"""The trust in the first of several values that the words fit equally."""
INEXACT = 0.9
"""The most trust in anything but a value's own words, which keeps it under the bar for accepting."""
LEAST_TRUST = 0.03
"""A near match below this is not reported."""
RIVAL_MARGIN = 2.0
"""The log odds by which a rival may trail the best match."""
MOST_SPANS, LONGEST_SPAN, LONGEST_TEXT = 5, 4, 60

# What the rest of the utterance adds to the log odds of a near match.
ALONE, BESIDE_OTHERS, UNASKED, PER_STRAY, EVERYDAY = 0.0, -3.0, -3.0, -1.5, -1.0


@dataclass(frozen=True)
class Listed:
    """A list in one call, and the slots that share it."""

    vocabulary: Vocabulary
    slots: tuple[str, ...]
    preferred: frozenset[int]
    """The values that the call narrows it to, if it does."""

    def readings(self, indices: Sequence[int], trust: float) -> dict[str, Reading]:
        values = [self.vocabulary.values[index].value for index in indices[:MOST_HYPOTHESES]]
        return {slot: (part(slot, 0, *values, trust=trust),) for slot in self.slots}

    def equals(self, indices: Sequence[int], trust: float = 1.0) -> dict[str, Reading]:
        """Readings for values that the words fit equally. A narrowed list may break the tie."""
        ranked = self.vocabulary.ranked(indices, self.preferred)
        rivals = [index for index in ranked if index in self.preferred] or ranked
        if len(rivals) == 1:
            return self.readings(rivals, trust if rivals[0] == indices[0] else min(trust, 0.98))
        return self.readings(ranked, min(trust, TIED))


def find_exact(said: Utterance, listed: Listed) -> Iterator[Find]:
    vocabulary, words = listed.vocabulary, said.lexicon.standard(said.words)
    has_number = any(numbers_at(said, index) for index in range(len(said)))
    for start in range(len(said)):
        ends = range(start + 1, min(start + vocabulary.longest, len(said)) + 1)
        keys = [(end, words[start:end]) for end in ends]
        if has_number:
            keys += islice(in_figures(said, start), 2 * vocabulary.longest)
        matches = {end: key for end, key in reversed(keys) if key in vocabulary.by_words}
        for end, key in matches.items():
            indices = _as_written(said, vocabulary, vocabulary.by_words[key])
            # A recognizer's spelling is no evidence between values that sound the same.
            indices = [*indices, *vocabulary.sound_alikes(indices[0])]
            yield Find(start, end, readings=listed.equals(indices), everyday=_is_everyday(said, start, end))


def _as_written(said: Utterance, vocabulary: Vocabulary, indices: list[int]) -> list[int]:
    """Punctuation settles "C" and "C#"."""
    if len(indices) == 1:
        return indices
    names = {index: vocabulary.values[index].value.casefold() for index in indices}
    written = [index for index in indices if names[index] in said.text.casefold()]
    return [max(written, key=lambda index: len(names[index]))] if written else indices


def _is_everyday(said: Utterance, start: int, end: int) -> bool:
    if all(said.carries[start:end]):
        return True
    word = said.words[start]
    is_number = any(number.end == end for number in numbers_at(said, start))
    is_short = len(word) < 3 or word in said.lexicon.common or (word,) in said.lexicon.roles.meanings
    return is_number or (end - start == 1 and is_short)


def find_inexact(
    said: Utterance, lists: Sequence[Listed], context: Context, cued: Collection[str]
) -> list[Find]:
    """Values in the words that nothing else explains, best first. `cued` slots have a cue among them."""
    spans, scored = _spans(said), []
    if not spans:
        return []
    texts = [_text(said, start, end) for start, end in spans]
    others = any(owner and owner.role != "filler" for owner in said.owners)
    strays = said.strays()
    for listed in lists:
        expected = any(context.in_focus(slot) or slot in cued for slot in listed.slots)
        invited = expected or any(map(context.invites, listed.slots))
        for (start, end), nearest in zip(spans, listed.vocabulary.near(texts, listed.preferred), strict=True):
            left = strays - sum(map(said.is_stray, range(start, end)))
            everyday = all(word in said.lexicon.common for word in said.words[start:end])
            alone = not others and not left and any(slot in context.move.asks for slot in listed.slots)
            setting = (ALONE if alone else BESIDE_OTHERS) + PER_STRAY * min(left, 4) + EVERYDAY * everyday
            setting += 0 if expected else UNASKED / 2 if invited else UNASKED
            words = said.lexicon.standard(said.words[start:end])
            holding = (
                listed.vocabulary.by_some_words.get(words)
                if not everyday or (alone and not all(said.carries[start:end]))
                else None
            )
            if holding and (expected or not left):
                # "Manchester" for Manchester Piccadilly, unless the words are nearly all of another value.
                trust = INEXACT / (1 + left) * (0.5 if everyday else 1)
                scored.append(
                    (
                        len("".join(words)) / 2 + setting,
                        Find(start, end, readings=listed.equals(holding, trust)),
                    )
                )
            if nearest and (readings := _near_readings(listed, nearest, setting)):
                scored.append((nearest[0].log_odds + setting, Find(start, end, readings=readings)))
    return [find for _, find in sorted(scored, key=lambda pair: -pair[0])]


def _near_readings(listed: Listed, nearest: list[Near], setting: float) -> dict[str, Reading]:
    best = nearest[0].log_odds
    rivals = [near for near in nearest if near.log_odds >= best - RIVAL_MARGIN]
    nothing = exp(min(50, -best - setting))
    trust = INEXACT / (nothing + sum(exp(near.log_odds - best) for near in nearest))
    return listed.readings([near.value for near in rivals], trust) if trust >= LEAST_TRUST else {}


def _text(said: Utterance, start: int, end: int) -> str:
    return " ".join(token.written.lower() for token in said.tokens[start:end]).replace("' ", "'")


def _spans(said: Utterance) -> list[tuple[int, int]]:
    """The runs worth matching: each whole gap, and within it runs that begin and end on unexplained words."""
    spans = []
    for first, stop in said.free_runs():
        strays = [index for index in range(first, stop) if said.is_stray(index)]
        if stop - first <= LONGEST_SPAN and (
            strays or all(said.role(i) in (None, "filler") for i in range(len(said)))
        ):
            spans.append((first, stop))
        spans += [
            (start, last + 1) for start in strays for last in strays if 0 <= last - start < LONGEST_SPAN
        ]

    def promise(span: tuple[int, int]) -> int:
        """Rare words are likelier to be a misheard name than everyday ones."""
        words = said.words[span[0] : span[1]]
        return sum(-1 if word in said.lexicon.common else len(word) for word in words)

    short = [span for span in dict.fromkeys(spans) if len(_text(said, *span)) <= LONGEST_TEXT]
    return short if len(short) <= MOST_SPANS else sorted(short, key=promise, reverse=True)[:MOST_SPANS]
