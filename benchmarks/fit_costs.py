"""Fit the acoustic costs to real recognizers' errors, and score them on lists that they were not fitted on.

    python benchmarks/fit_costs.py RECOGNIZERS

The last line is the `Weights` of `sayagain.phonetics.costs`, fitted on every list.
"""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from confusions import FOLDER_HELP, Observed, by_channel, print_scores, read_lists
from scipy.optimize import minimize

from sayagain.models.channel import error_odds
from sayagain.phonetics.costs import Weights
from sayagain.phonetics.distance import pack
from sayagain.phonetics.neighbors import KEPT, Entries, compare
from sayagain.phonetics.pronounce import pronounce

# Guesses from the paper's heuristics. The fit starts from them and is drawn back to them.
GUESSES = {
    "identity": 1, "sonority": 1, "voicing": 2, "manner": 1, "airflow": 1, "place": 0.4, "articulator": 0.4,
    "backness": 1, "rounding": 0.7, "glide": 1, "consonant_gap": 0.18, "vowel_gap": 0.3, "inserted": 2,
    "liquid": 0.75, "schwa": 0.5, "beside_consonant": 0.8, "at_edge": 0.8, "at_end": 1, "stressed": 1,
    "onset": 1, "between_obstruents": 1, "between_kinds": 1, "sharpness": 3, "stray": 0.2, "noise": 0.5,
    "growth": 0.6,
}  # fmt: skip
# The paper says that these edits are more likely, so their factors stay below 1.
CEILINGS = {"liquid": 0.9, "schwa": 0.9, "beside_consonant": 0.9, "at_edge": 0.9, "at_end": 1, "stray": 0.9}
# These lists are short. Above this, long ones get far more errors than `confusions.py` finds for them.
CEILINGS["growth"] = 0.7
PULL_TO_GUESSES = 5.0
ERROR_RATE_WEIGHT = 0.5


class Likelihood:
    """Of which words went wrong and of what was heard for them, with every pair compared."""

    def __init__(self, lists: list[Observed]) -> None:
        self.lists = lists
        self.forms = [pronounce(word, "en-us") for each in lists for word in each.words]
        sizes = np.array([len(each.words) for each in lists])
        list_of = np.arange(len(lists)).repeat(sizes)
        self.pairs = np.nonzero(list_of[:, None] == list_of)
        self.pair_ends = np.cumsum(sizes**2)
        # Recognizers with more rows repeat the same recordings, so rows count for less than their number.
        rows = sum(each.counts.sum(axis=(1, 2)) for each in lists)
        self.row_weight = np.sqrt(np.median(rows) / rows)

    def loss(self, weights: Weights, offsets: np.ndarray) -> float:
        entries = Entries(pack(self.forms, weights), np.arange(len(self.forms) + 1), weights.sharpness)
        total = 0.0
        by_list = np.split(compare(entries, *self.pairs)[1], self.pair_ends[:-1])
        for each, pairs in zip(self.lists, by_list, strict=True):
            size = len(each.words)
            other = 1 - np.eye(size)
            likeness = pairs.reshape(size, size) * other
            share = (1 - weights.stray) * likeness / likeness.sum(axis=1, keepdims=True)
            surprise = -np.log(share + weights.stray / (size - 1)) * other
            log_odds = (
                np.log(error_odds(np.sort(likeness)[:, -KEPT:].sum(axis=1), weights)) + offsets[:, None]
            )
            on_errors = each.said * np.logaddexp(0, log_odds) - each.errors * log_odds
            by_recognizer = (each.counts[:, :, :-1] * surprise).sum(axis=(1, 2))
            by_recognizer += ERROR_RATE_WEIGHT * on_errors.sum(axis=1)
            total += (
                self.row_weight @ by_recognizer * np.sqrt(30 / size)
            )  # long lists must not drown the rest
        return total


def fit(lists: list[Observed]) -> Weights:
    likelihood, guesses = Likelihood(lists), np.array(list(GUESSES.values()))
    recognizers = len(lists[0].counts)

    def weights_at(point: np.ndarray) -> Weights:
        return Weights(**dict(zip(GUESSES, (guesses * np.exp(point[recognizers:])).tolist(), strict=True)))

    def loss(point: np.ndarray) -> float:
        penalty = PULL_TO_GUESSES * np.sum(point[recognizers:] ** 2)
        return likelihood.loss(weights_at(point), point[:recognizers]) + penalty

    ceilings = [np.log(CEILINGS.get(name, np.inf) / guess) for name, guess in GUESSES.items()]
    bounds = [(None, None)] * recognizers + [(None, ceiling) for ceiling in ceilings]
    options = {"eps": 1e-3, "ftol": 2e-5}  # distances are single precision
    fitted = weights_at(minimize(loss, np.zeros(len(bounds)), bounds=bounds, options=options).x)
    return replace(fitted, **{name: float(f"{value:.2g}") for name, value in asdict(fitted).items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recognizers", type=Path, help=FOLDER_HELP)
    parser.add_argument("--folds", type=int, default=8, help="16 leaves out one list at a time")
    arguments = parser.parse_args()
    lists = read_lists(arguments.recognizers)
    folds = [
        fit([each for number, each in enumerate(lists) if number % arguments.folds != fold])
        for fold in range(arguments.folds)
    ]
    held_out = [
        by_channel(each.words, "phonetic", folds[number % arguments.folds])
        for number, each in enumerate(lists)
    ]
    print_scores(lists, {"Eq. 24, fitted on other lists": held_out})
    print(fit(lists))


if __name__ == "__main__":
    main()
