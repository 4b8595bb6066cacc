"""Fit the edit model that ships with the package, and the weights of its comparisons.

python benchmarks/fit_edits.py EVI TABLES

It writes `language/default_edits.json`, and prints the weights for `language/nearness.py`. It uses two thirds
of EVI's speakers, and one of the three voices that Whisper transcribed, so that the rest can test it.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from evi import FOLDER_HELP, SPELLED_ATTEMPT, calls_in, is_held_out, listed_in
from scipy.optimize import minimize

from sayagain.fitting.edits import counted_edits
from sayagain.fitting.observations import Transcribed
from sayagain.inputs.listed import Value
from sayagain.language.edit_counts import DEFAULTS_FILE, Edits
from sayagain.language.lexicon import lexicon_for
from sayagain.language.nearness import WEIGHTING, Comparisons, EditModel, Weighting
from sayagain.language.symbols import heard_in
from sayagain.language.utterance import Utterance
from sayagain.language.vocabulary import ValueIndex

VOICE = "john"
UNRELATED = 0.01
"""The share of transcripts that are taken to have nothing to do with the value."""


class Corpus(NamedTuple):
    language: str
    values: list[str]
    utterances: list[Transcribed]


def corpora(evi: Path, tables: Path) -> Iterator[Corpus]:
    calls = [call for call in calls_in(evi) if not is_held_out(call["speaker"])]
    speakers = sorted({call["speaker"] for call in calls})
    for slot in ("name", "postcode"):
        utterances = [
            Transcribed(
                speakers.index(call["speaker"]),
                (call["truth"][slot],),
                tuple(n_best),
                slot == "postcode" or attempt == SPELLED_ATTEMPT,
            )
            for call in calls
            for attempt, n_best in enumerate(call["attempts"][slot])
            if n_best
        ]
        yield Corpus("en-gb", listed_in(evi, slot), utterances)
    for path in sorted(tables.glob("*.csv")):
        with path.open(encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if row["speaker"] == VOICE]
        utterances = [
            Transcribed(number, (row["said"],), (row["text"],), False) for number, row in enumerate(rows)
        ]
        yield Corpus("en-us", sorted({row["said"] for row in rows}), utterances)


def counts_in(some: list[Corpus], half: int | None = None) -> Edits:
    total = Edits()
    for language in dict.fromkeys(corpus.language for corpus in some):
        own = (each for corpus in some if corpus.language == language for each in corpus.utterances)
        kept = [each for each in own if half in (None, each.caller % 2)]
        total += counted_edits(kept, lexicon_for(language), Edits())
    return total


def compared(some: list[Corpus]) -> Iterator[tuple[Comparisons, np.ndarray, int]]:
    """Yield each shortlist under the other half's counts, with which value is true and the list's size."""
    for half in (0, 1):
        edits = counts_in(some, 1 - half)
        for corpus in some:
            lexicon = lexicon_for(corpus.language)
            model = EditModel(lexicon, edits)
            index = ValueIndex([Value(value=value) for value in corpus.values], lexicon, {}, model)
            for each in corpus.utterances:
                if each.caller % 2 == half and len(said := Utterance(each.transcripts[0], lexicon)):
                    heard = heard_in(said, 0, len(said), model.stand_ins)
                    variants = index.shortlist(heard)  # a value here has one variant, in the list's order
                    is_true = variants == index.index_of[each.texts[0]]
                    yield model.compare(heard, index.listings(variants)), is_true, len(corpus.values)


def fitted_weighting(some: list[Corpus]) -> Weighting:
    """Maximize the likelihood of the true values."""
    found, is_true, sizes = zip(*compared(some), strict=True)
    utterance = np.repeat(np.arange(len(found)), list(map(len, is_true)))
    columns = [np.concatenate(each) for each in list(zip(*found, strict=True))[:-1]]
    joined = Comparisons(*columns, np.array([each.spelled_look for each in found])[utterance])
    truths, size = np.concatenate(is_true), np.array(sizes)

    def surprise(weights: np.ndarray) -> float:
        likelihoods = np.exp(Weighting(*weights).said_and_spelled(joined)).sum(axis=0)
        share = (np.bincount(utterance, likelihoods * truths) + 1) / (
            np.bincount(utterance, likelihoods) + size
        )
        return float(-np.log((1 - UNRELATED) * share + UNRELATED / size).mean())

    return Weighting(*minimize(surprise, WEIGHTING, method="L-BFGS-B").x.round(2).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evi", type=Path, help=FOLDER_HELP)
    parser.add_argument("tables", type=Path, help="Whisper's utterance tables; see docs/data.md")
    arguments = parser.parse_args()
    some = list(corpora(arguments.evi, arguments.tables))
    DEFAULTS_FILE.write_text(counts_in(some).model_dump_json() + "\n", encoding="utf-8")
    print(fitted_weighting(some))


if __name__ == "__main__":
    main()
