"""A list of values as the sounds in it. Homophones are one sound."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sayagain.inputs.listed import Value
from sayagain.phonetics.costs import WEIGHTS, Weights
from sayagain.phonetics.distance import pack
from sayagain.phonetics.neighbors import Entries, Neighbors, find_neighbors
from sayagain.phonetics.pronounce import Pronunciation, pronunciations, unstressed
from sayagain.progress import Progress, quiet

CLUSTER_RADIUS = 0.5
"""The greatest distance within a cluster: a consonant added, or two near substitutions. It gives
nearly the clusters of the paper's Table 1."""


@dataclass(frozen=True)
class Lexicon:
    """The sounds of a list's values, and how much they resemble each other.

    It is unrelated to `language.lexicon.Lexicon`, which holds a language's word lists.
    """

    pronunciations: list[Pronunciation]
    """Each value's first pronunciation."""
    prior: np.ndarray
    """Each value's share of the weights."""
    sound_of: np.ndarray
    """Each value's sound."""
    leader: np.ndarray
    """Each sound's heaviest value."""
    neighbors: Neighbors
    """Between sounds."""
    weights: Weights

    @property
    def sound_prior(self) -> np.ndarray:
        return np.bincount(self.sound_of, self.prior)

    @property
    def in_cluster(self) -> np.ndarray:
        """Which of each sound's neighbors are in its cluster (section VI.B)."""
        return self.neighbors.distance <= CLUSTER_RADIUS


def build_lexicon(
    values: Sequence[Value], language: str, progress: Progress = quiet, weights: Weights = WEIGHTS
) -> Lexicon:
    """Pronounce the values, join homophones, and find each sound's neighbors."""
    forms: list[tuple[Pronunciation, ...]] = []
    for value in values:
        if len(forms) % 1000 == 999:
            progress("Pronouncing values", len(forms) / len(values))
        forms.append(pronunciations(value, language))
    sound_of, entries = sounds(forms, weights)
    wanted = np.array([value.weight for value in values])
    prior = wanted / wanted.sum() if wanted.any() else np.full(len(values), 1 / len(values))
    heaviest_first = np.argsort(-prior, kind="stable")
    leader = heaviest_first[np.unique(sound_of[heaviest_first], return_index=True)[1]]
    return Lexicon(
        pronunciations=[own[0] for own in forms],
        prior=prior,
        sound_of=sound_of,
        leader=leader,
        neighbors=find_neighbors(entries, progress),
        weights=weights,
    )


def sounds(
    forms: Sequence[Sequence[Pronunciation]], weights: Weights = WEIGHTS
) -> tuple[np.ndarray, Entries]:
    """Join the values whose first pronunciations differ at most in stress. Returns each one's sound too.

    Sounds are sorted, so that the order of a list changes nothing.
    """
    keys = [unstressed(own[0]) for own in forms]
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    sound_of = np.array([numbers[key] for key in keys])
    members: list[list[Pronunciation]] = [[] for _ in numbers]
    for sound, own in zip(sound_of.tolist(), forms, strict=True):
        members[sound] += own
    distinct = [list({unstressed(form): form for form in sorted(own)}.values()) for own in members]
    packed = pack([form for own in distinct for form in own], weights)
    return sound_of, Entries(packed, np.cumsum([0, *map(len, distinct)]), weights.sharpness)
