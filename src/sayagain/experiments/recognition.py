"""Pietquin and Dutoit's section VI: clusters (Table 1), costs (Figure 3), perplexity (4) and scores (5)."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import spearmanr

from sayagain.errors import InputError
from sayagain.experiments.findings import PIETQUIN_DUTOIT, Finding
from sayagain.fitting.naming import Naming
from sayagain.fitting.utterance_table import Row, read_rows
from sayagain.inputs.text import fold
from sayagain.kernels import Array
from sayagain.models.confusion_report import ValueReport, confusions
from sayagain.models.scores import score_model
from sayagain.models.tables import BINS
from sayagain.phonetics.costs import cost_matrix
from sayagain.phonetics.features import NASAL
from sayagain.task.schema import Asr, Task

PUBLISHED_CLUSTERS = {"barre": (23, 0.95), "feinte": (16, 0.75), "express": (1, 0.0)}
"""Each word's cluster size and error rate."""
_CLUSTER_WORDS = """bal balle dard gare par berre car jars tard parle dalle gale pal beurre bord bore gère
    guerre père char phare sar faite sainte fente teinte peinte quinte tinte pinte geinte fonte fête sente
    vente chante faute""".split()
VOWELS = (*"ieɛaɔouyøœə", *(vowel + NASAL for vowel in "ɛɑɔœ"))
CONSONANTS = tuple("pbtdkɡfvszʃʒmnɲŋlʁjwɥ")
_TABLE_TYPES = (".csv", ".tsv", ".xlsx")
_FEWEST_LISTS = 5
_FEWEST_SCORES = 100
_GOOD_FIT = 0.1
"""The most of a histogram's mass that a fair approximation may misplace."""


@dataclass(frozen=True)
class Clusters:
    words: list[ValueReport]
    costs: Array
    """[said, heard] Over the French vowels, the consonants, and no phoneme."""
    findings: list[Finding]


class ListFigures(NamedTuple):
    name: str
    perplexity: float
    error_rate: float


class ScoreHistogram(NamedTuple):
    shares: Array
    """The share of scores in each of some even bins from 0 to 1."""
    fitted: Array
    """The shares that eq. 25 gives when fitted to them."""

    @property
    def misplaced(self) -> float:
        return float(np.abs(self.shares - self.fitted).sum() / 2)


@dataclass(frozen=True)
class RecognizerFigures:
    name: str
    vocabularies: list[ListFigures]
    scores: dict[str, ScoreHistogram]
    """For right results and for wrong ones, where there are enough."""


@dataclass(frozen=True)
class Recognizers:
    measured: list[RecognizerFigures]
    """Empty without utterance tables."""
    assumed_scores: dict[str, Array]
    """What the simulator draws from by default."""
    findings: list[Finding]


Utterances = dict[str, dict[str, list[Row]]]
"""By recognizer, then by vocabulary."""


def clusters() -> Clusters:
    report = confusions([*PUBLISHED_CLUSTERS, *_CLUSTER_WORDS], language="fr")
    by_word = {entry.value: entry for entry in report.values}
    barre, feinte, express = words = [by_word[word] for word in PUBLISHED_CLUSTERS]
    findings = [
        Finding(
            PIETQUIN_DUTOIT,
            '"Barre" has a larger cluster than "feinte" (Table 1)',
            "23 words against 16",
            f"{barre.cluster_size} against {feinte.cluster_size}",
            barre.cluster_size > feinte.cluster_size,
        ),
        Finding(
            PIETQUIN_DUTOIT,
            '"Express" is alone in its cluster (Table 1)',
            "a cluster of 1",
            f"a cluster of {express.cluster_size}",
            express.cluster_size == 1,
        ),
    ]
    return Clusters(words, cost_matrix([*VOWELS, *CONSONANTS]), findings)


def read_utterances(folder: Path, language: str) -> Utterances:
    """Read each folder of tables as a recognizer's, and each table or slot in it as a vocabulary."""
    if not folder.is_dir():
        raise InputError("no such folder", folder)
    found: Utterances = defaultdict(lambda: defaultdict(list))
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in _TABLE_TYPES or path.name.startswith((".", "~$")):
            continue
        recognizer = "/".join(path.relative_to(folder).parts[:-1]) or folder.resolve().name
        for row in read_rows(path, language):
            if row.said:
                found[recognizer][f"{path.stem} {fold(row.slot)}".strip()].append(row)
    if not found:
        raise InputError("there is no CSV, TSV or xlsx table with a filled `said` in this folder", folder)
    return found


def recognizers(utterances: Utterances, language: str = "en-us") -> Recognizers:
    measured = [_recognizer(name, lists, language) for name, lists in utterances.items()]
    assumed = score_model(Asr(), None, closeness=0.5)
    findings = [finding for recognizer in measured for finding in _findings(recognizer)]
    return Recognizers(measured, {"right": assumed.right, "wrong": assumed.wrong}, findings)


def _recognizer(name: str, lists: dict[str, list[Row]], language: str) -> RecognizerFigures:
    vocabularies, histograms = [], {}
    scores: dict[bool, list[float]] = {True: [], False: []}
    for vocabulary, rows in lists.items():
        words = sorted({fold(row.said): row.said for row in rows}.values())
        perplexity = confusions(words, language=language).acoustic_perplexity
        naming = Naming(Task.model_validate({"language": language, "slots": {"word": {"values": words}}}))
        heard = [fold(_heard(row, naming)) for row in rows]
        right = [word == fold(row.said) for row, word in zip(rows, heard, strict=True)]
        vocabularies.append(ListFigures(vocabulary, perplexity, 1 - float(np.mean(right))))
        for row, word, is_right in zip(rows, heard, right, strict=True):
            if word and row.score is not None:
                scores[is_right].append(row.score)
    for kind, is_right in (("right", True), ("wrong", False)):
        counts = np.histogram(scores[is_right], BINS, (0, 1))[0]
        if counts.sum() >= _FEWEST_SCORES:
            shares = counts / counts.sum()
            fitted = two_exponentials(shares[::-1])[::-1] if is_right else two_exponentials(shares)
            histograms[kind] = ScoreHistogram(shares, fitted)
    return RecognizerFigures(name, vocabularies, histograms)


def _heard(row: Row, naming: Naming) -> str:
    """Return the value heard. Without a `heard`, the transcript is read as a call would read it."""
    return row.heard or (naming.transcribed("word", [row.said], row.text)[0] if row.text else "")


def two_exponentials(shares: Array) -> Array:
    """Fit the likeliest mixture of two falling exponentials, cut to [0, 1], to a histogram (eq. 25)."""
    bounds = np.linspace(0, 1, len(shares) + 1)

    def mixture(parameters: Array) -> Array:
        weight, rates = expit(parameters[0]), np.exp(parameters[1:])
        masses = -np.diff(np.exp(-rates[:, None] * bounds))
        return np.array([weight, 1 - weight]) @ (masses / masses.sum(axis=1, keepdims=True))

    best = minimize(lambda each: -shares @ np.log(mixture(each)), [0.0, 0.0, 3.0], bounds=[(-8, 6)] * 3)
    return mixture(best.x)


def _findings(recognizer: RecognizerFigures) -> list[Finding]:
    findings = []
    _, perplexities, errors = zip(*recognizer.vocabularies, strict=True)
    if len(set(perplexities)) >= _FEWEST_LISTS and len(set(errors)) > 1:
        correlation, chance = spearmanr(perplexities, errors, alternative="greater")
        findings.append(
            Finding(
                PIETQUIN_DUTOIT,
                f"Acoustic perplexity explains the error rate (Figure 4): {recognizer.name}",
                "quite well; no figure",
                f"Spearman {correlation:.2f} over {len(errors)} vocabularies, p = {chance:.1g}",
                bool(chance < 0.05),
            )
        )
    if recognizer.scores:
        misplaced = {kind: histogram.misplaced for kind, histogram in recognizer.scores.items()}
        findings.append(
            Finding(
                PIETQUIN_DUTOIT,
                f"Two exponentials describe the scores, to {_GOOD_FIT:.0%} (Figure 5): {recognizer.name}",
                "for right and for wrong results",
                "misplaces "
                + " and ".join(f"{share:.0%} of {kind} ones" for kind, share in misplaced.items()),
                max(misplaced.values()) <= _GOOD_FIT,
            )
        )
    return findings
