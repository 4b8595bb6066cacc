"""What will be misheard in a list, as a designer wants to read it.

Unlike a `Channel`, the report counts a homophone as an error. Sound cannot tell homophones apart, so
each is taken to be returned in proportion to its weight.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sayagain.errors import InputError
from sayagain.inputs.listed import Value
from sayagain.inputs.problems import Problem, validated
from sayagain.models.channel import NEIGHBORS, Channel, predict_channel
from sayagain.phonetics.espeak import voice_of
from sayagain.phonetics.lexicon import Lexicon, build_lexicon
from sayagain.phonetics.neighbors import KEPT
from sayagain.phonetics.ngrams import HIGHEST_ORDER, read_corpus
from sayagain.phonetics.perplexity import acoustic_perplexity, corpus_perplexities
from sayagain.progress import Progress, quiet
from sayagain.slots.list import ListSlot
from sayagain.task.schema import Asr
from sayagain.task.values import ValuesFile, read_values


class Confusion(NamedTuple):
    value: str
    probability: float
    """That this is heard, each time the other is said."""


class ValueReport(NamedTuple):
    value: str
    pronunciation: str
    weight: float
    """Its share of the list's weights."""
    error_rate: float
    confused_with: tuple[Confusion, ...]
    """The likeliest first."""
    cluster_size: int
    """With the value itself, as in Pietquin and Dutoit's Table 1."""
    cluster: tuple[str, ...]
    """The nearest of the others in its cluster."""


class Pair(NamedTuple):
    said: ValueReport
    heard: ValueReport
    probability: float


@dataclass(frozen=True)
class Confusions:
    language: str
    asr: Asr
    """The assumptions: `channel`, and the `error_rate` of a typical list."""
    error_rate: float
    """The mean over values, by weight."""
    cluster_error_rate: float
    """The same as the clusters of eq. 15 predict it, whichever channel was asked for."""
    acoustic_perplexity: float
    lexical_perplexity: float
    homophones: tuple[tuple[str, ...], ...]
    values: tuple[ValueReport, ...]
    """The likeliest to be misheard first."""
    listed: Mapping[str, Value] = field(default_factory=dict, repr=False, compare=False)
    """The values as they were given, with their synonyms."""

    def worst_pairs(self, count: int) -> list[Pair]:
        """Return the `count` commonest mistakes that are not homophones, each in its worse direction."""
        by_text = {entry.value: entry for entry in self.values}
        group_of = {value: group[0] for group in self.homophones for value in group}
        pairs = (
            Pair(said, by_text[heard], probability)
            for said in self.values
            for heard, probability in said.confused_with
            if group_of.get(heard, heard) != group_of.get(said.value, said.value)
        )
        worst: dict[frozenset[str], Pair] = {}
        for pair in heapq.nlargest(2 * count, pairs, key=lambda pair: pair.said.weight * pair.probability):
            worst.setdefault(frozenset((pair.said.value, pair.heard.value)), pair)
        return list(worst.values())[:count]

    def as_json(self) -> dict[str, Any]:
        return {
            "language": self.language,
            "channel": self.asr.channel,
            "assumed_error_rate": self.asr.error_rate,
            "error_rate": self.error_rate,
            "cluster_error_rate": self.cluster_error_rate,
            "acoustic_perplexity": self.acoustic_perplexity,
            "lexical_perplexity": self.lexical_perplexity,
            "homophones": self.homophones,
            "values": [
                entry._asdict()
                | {
                    "confused_with": [
                        {"value": value, "probability": chance} for value, chance in entry.confused_with
                    ]
                }
                for entry in self.values
            ],
        }


def confusions(
    values: str | Path | ValuesFile | Iterable[str | Value],
    column: str | None = None,
    language: str = "en-us",
    *,
    channel: str = "phonetic",
    error_rate: float = Asr().error_rate,
    progress: Progress = quiet,
) -> Confusions:
    """Predict what will be misheard among some values, or among those in a file.

    `column` names the file's column of values, and `language` is an eSpeak NG voice. `channel` and
    `error_rate` are as in a task's `asr`: the rate is the recognizer's on a typical list of 50 names.
    Returns the report. Raises `InputError` for a bad file, list or setting.
    """
    asr = _assumptions(language, channel, error_rate)
    if isinstance(values, str | Path):
        values = ValuesFile(file=str(values), column=column)
    listed = read_values(values, language=language) if isinstance(values, ValuesFile) else _checked(values)
    lexicon = build_lexicon(listed, language, progress)
    wanted = lexicon.prior[lexicon.prior > 0]
    perplexities = acoustic_perplexity(lexicon), float(np.exp(-wanted @ np.log(wanted)))
    return _report(listed, language, lexicon, asr, perplexities)


def corpus_confusions(
    path: str | Path,
    language: str = "en-us",
    *,
    order: int = 2,
    channel: str = "phonetic",
    error_rate: float = Asr().error_rate,
    progress: Progress = quiet,
) -> Confusions:
    """Predict what will be misheard among the words of a text, weighted by their counts.

    The perplexities are those of the text's own n-gram model of this `order`. The rest is as in `confusions`.
    """
    asr = _assumptions(language, channel, error_rate)
    if not 1 <= order <= HIGHEST_ORDER:
        raise InputError(f"the order of the n-gram model must be from 1 to {HIGHEST_ORDER}")
    corpus = read_corpus(Path(path))
    words = [Value(value=word, weight=count) for word, count in zip(corpus.words, corpus.counts, strict=True)]
    lexicon = build_lexicon(words, language, progress)
    return _report(words, language, lexicon, asr, corpus_perplexities(lexicon, corpus, order))


def _assumptions(language: str, channel: str, error_rate: float) -> Asr:
    voice_of(language)
    try:
        return validated(Asr, {"channel": channel, "error_rate": error_rate})
    except Problem as problem:
        raise InputError(str(problem)) from None


def _checked(values: Iterable[str | Value]) -> Sequence[Value]:
    entries = [value.model_dump() if isinstance(value, Value) else {"value": value} for value in values]
    if not entries:
        raise InputError("the list is empty")
    try:
        return validated(ListSlot, {"values": entries}).values
    except Problem as problem:
        raise InputError(str(problem)) from None


def _report(
    listed: Sequence[Value], language: str, lexicon: Lexicon, asr: Asr, perplexities: tuple[float, float]
) -> Confusions:
    texts = [value.value for value in listed]
    members: list[list[int]] = [[] for _ in lexicon.leader]
    for value in sorted(range(len(texts)), key=lambda value: (-lexicon.prior[value], texts[value])):
        members[lexicon.sound_of[value]].append(value)
    entries = _entries(texts, lexicon, predict_channel(lexicon, asr), members)
    values = tuple(sorted(entries, key=lambda entry: (-entry.error_rate, entry.value)))
    alike = sorted(
        (group for group in members if len(group) > 1), key=lambda group: -lexicon.prior[group].sum()
    )
    by_clusters = predict_channel(lexicon, asr.model_copy(update={"channel": "clusters"}))
    return Confusions(
        language=language,
        asr=asr,
        error_rate=min(sum(entry.weight * entry.error_rate for entry in values), 1.0),
        cluster_error_rate=min(float(lexicon.prior @ by_clusters.error), 1.0),
        acoustic_perplexity=perplexities[0],
        lexical_perplexity=perplexities[1],
        homophones=tuple(tuple(texts[value] for value in group) for group in alike),
        values=values,
        listed=dict(zip(texts, listed, strict=True)),
    )


def _entries(
    texts: list[str], lexicon: Lexicon, channel: Channel, members: list[list[int]]
) -> Iterator[ValueReport]:
    prior, sound_of, in_cluster = lexicon.prior.tolist(), lexicon.sound_of.tolist(), lexicon.in_cluster
    of_sound = lexicon.sound_prior[lexicon.sound_of]
    evenly = 1 / np.bincount(lexicon.sound_of)[lexicon.sound_of]
    returned = np.divide(lexicon.prior, of_sound, out=evenly, where=of_sound > 0).tolist()
    spread = np.maximum(1 - channel.share.sum(axis=1, keepdims=True), 0) / max(len(members) - 1, 1)
    substituted = (channel.error * (1 - channel.lost))[:, None] * (channel.share + spread)

    for sound, group in enumerate(members):
        right = 1 - float(channel.error[group[0]])
        substitutes = zip(channel.heard_as[group[0]].tolist(), substituted[group[0]].tolist(), strict=True)
        chances = {
            texts[value]: chance * returned[value]
            for heard, chance in ((group[0], right), *substitutes)
            if heard >= 0 and chance > 0
            for value in members[sound_of[heard]][: NEIGHBORS + 1]
            if returned[value] > 0
        }
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[: NEIGHBORS + 1]
        near = [
            members[other] for other in (sound, *lexicon.neighbors.nearest[sound, in_cluster[sound]].tolist())
        ]
        cluster = [texts[value] for value in islice(chain.from_iterable(near), KEPT + 1)]
        for value in group:
            text = texts[value]
            wrong = [Confusion(other, chances[other]) for other in likeliest if other != text]
            yield ValueReport(
                value=text,
                pronunciation="".join(lexicon.pronunciations[value]),
                weight=prior[value],
                error_rate=1 - right * returned[value],
                confused_with=tuple(wrong[:NEIGHBORS]),
                cluster_size=sum(map(len, near)),
                cluster=tuple([other for other in cluster if other != text][:KEPT]),
            )
