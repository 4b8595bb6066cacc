"""How well spelling predicts real recognizers' errors.

python benchmarks/confusions.py RECOGNIZERS [--grow STATIONS SURNAMES]

`--grow` checks how errors rise as a list is lengthened, which bounds `growth` in `fit_costs.py`.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein
from scipy.stats import spearmanr

from sayagain.inputs.listed import Value
from sayagain.inputs.tables import read_table
from sayagain.models.channel import predict_channel
from sayagain.phonetics.costs import WEIGHTS, Weights
from sayagain.phonetics.lexicon import build_lexicon
from sayagain.phonetics.perplexity import acoustic_perplexity
from sayagain.phonetics.spelling import letters
from sayagain.task.schema import Asr
from sayagain.task.values import ValuesFile, read_values

RECOGNIZERS = ("pocketsphinx", "wav2vec2", "whisper_tiny")
FOLDER_HELP = f"a folder with the subfolders {', '.join(RECOGNIZERS)}; see docs/data.md"


@dataclass
class Observed:
    words: list[str]
    counts: np.ndarray
    """[recognizer, said, heard]. The last column is for nothing heard."""

    @property
    def said(self) -> np.ndarray:
        return self.counts.sum(axis=2)

    @property
    def errors(self) -> np.ndarray:
        return self.said - self.counts.diagonal(axis1=1, axis2=2)


class Predicted(NamedTuple):
    overall: float
    by_word: np.ndarray
    top_three: np.ndarray


def read_lists(folder: Path) -> list[Observed]:
    """The lists that every recognizer was given."""
    lists = []
    for path in sorted((folder / RECOGNIZERS[-1]).glob("*.csv")):
        tables = [read_table(folder / name / path.name, ["said", "heard"]) for name in RECOGNIZERS]
        rows = [
            (number, *row) for number, table in enumerate(tables) for _, row in table.select("said", "heard")
        ]
        words = sorted({said for _, said, _ in rows})
        counts = np.zeros((len(RECOGNIZERS), len(words), len(words) + 1))
        for recognizer, said, heard in rows:
            counts[recognizer, words.index(said), words.index(heard) if heard else -1] += 1
        lists.append(Observed(words, counts))
    return lists


def by_channel(words: list[str], channel: str, weights: Weights = WEIGHTS) -> Predicted:
    lexicon = build_lexicon([Value(value=word) for word in words], "en-us", weights=weights)
    predicted = predict_channel(lexicon, Asr(channel=channel))
    overall = acoustic_perplexity(lexicon) if channel == "perplexity" else predicted.error.mean()
    return Predicted(overall, predicted.error, predicted.heard_as[:, :3])


def by_letters(words: list[str], sharpness: float) -> Predicted:
    edits = process.cdist(words, words, scorer=Levenshtein.distance, processor=str.lower, dtype=np.float64)
    likeness = np.exp(-sharpness * edits)
    np.fill_diagonal(likeness, 0)
    total = likeness.sum(axis=1)
    return Predicted(total.mean(), total, np.argsort(-likeness, axis=1, kind="stable")[:, :3])


def over_lists(lists: list[Observed], predictions: list[Predicted]) -> np.ndarray:
    measured = np.array([each.errors.sum(axis=1) / each.said.sum(axis=1) for each in lists])
    return np.array([spearmanr([each.overall for each in predictions], rates)[0] for rates in measured.T])


def over_words(lists: list[Observed], predictions: list[Predicted]) -> np.ndarray:
    predicted = np.concatenate([each.by_word for each in predictions])
    return np.array(
        [spearmanr(predicted, rates)[0] for rates in np.hstack([e.errors / e.said for e in lists])]
    )


def in_top_three(lists: list[Observed], predictions: list[Predicted]) -> np.ndarray:
    """Of the substitutions in lists of ten or more."""
    named = substituted = np.zeros(len(RECOGNIZERS))
    for each, predicted in zip(lists, predictions, strict=True):
        if len(each.words) >= 10:
            hits = np.take_along_axis(each.counts, predicted.top_three[None], axis=2) * (
                predicted.top_three >= 0
            )
            named = named + hits.sum(axis=(1, 2))
            substituted = substituted + (each.errors - each.counts[:, :, -1]).sum(axis=1)
    return named / substituted


def print_scores(lists: list[Observed], predictors: dict[str, list[Predicted]]) -> None:
    print(f"{' / '.join(RECOGNIZERS)}; 95% intervals from resampling the {len(lists)} lists")
    draws = np.random.default_rng(0).integers(len(lists), size=(300, len(lists)))
    scores = {"Spearman over lists": over_lists, "Spearman over words": over_words, "Top three": in_top_three}
    for name, predictions in predictors.items():
        print(name)
        for title, score in scores.items():
            again = [score([lists[i] for i in draw], [predictions[i] for i in draw]) for draw in draws]
            figures = zip(score(lists, predictions), *np.percentile(again, [2.5, 97.5], axis=0), strict=True)
            print(
                f"  {title:20}", " / ".join(f"{at:.3f} ({low:.2f}-{high:.2f})" for at, low, high in figures)
            )


def print_growth(folder: Path, station_table: Path, census: Path) -> None:
    """Lengthen a list, and take the entry nearest to each free transcript, as was done for Whisper."""
    stations = read_values(ValuesFile(file=station_table.name, column="stationName"), station_table.parent)
    surnames = [line.split()[0] for line in census.read_text().splitlines()]
    print("As a list grows: predicted, then observed for wav2vec2 and whisper_tiny")
    for name, more in (("uk_stations", [value.value for value in stations]), ("first_names", surnames)):
        tables = [read_table(folder / each / f"{name}.csv", ["said"]) for each in RECOGNIZERS[1:]]
        rows = [[row for _, row in table.select("said", "text")] for table in tables]
        own = sorted({said.lower() for said, _ in rows[0]})
        short = error_figures(own, rows)
        longer = list(dict.fromkeys([*own, *map(str.lower, more)]))
        long = error_figures(longer, rows)
        print(f"  {name}, from {len(own)} to {len(longer):,} values")
        print(f"    odds of error times {(long[0] / short[0]).round(1)}")
        print(f"    substitutes in the top 8 go from {short[1].round(2)} to {long[1].round(2)}")


def error_figures(words: list[str], transcripts: list[list[list[str]]]) -> np.ndarray:
    """The odds of error, and the share of substitutes that the channel names, for the words spoken."""
    channel = predict_channel(build_lexicon([Value(value=word) for word in words], "en-us"), Asr())
    index, spelled, figures = {word: place for place, word in enumerate(words)}, list(map(letters, words)), []
    for rows in transcripts:
        said = np.array([index[word.lower()] for word, _ in rows])
        heard = process.cdist([letters(text) for _, text in rows], spelled, scorer=fuzz.ratio).argmax(axis=1)
        wrong = channel.sound[heard] != channel.sound[said]
        named = (channel.heard_as[said] == channel.sound[heard, None]).any(axis=1)
        figures.append((wrong.mean(), named[wrong].mean()))
    share = channel.share[said].sum(axis=1).mean()
    rates, named = np.transpose(
        [(channel.error[said].mean(), share + (1 - share) * 8 / len(words)), *figures]
    )
    return np.array([rates / (1 - rates), named])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recognizers", type=Path, help=FOLDER_HELP)
    parser.add_argument("--grow", type=Path, nargs=2, metavar=("STATIONS", "SURNAMES"))
    arguments = parser.parse_args()
    lists = read_lists(arguments.recognizers)
    # The baseline gets the λ that suits this very data best.
    baseline = max(
        (
            [by_letters(each.words, sharpness) for each in lists]
            for sharpness in (0.25, 0.5, 0.75, 1, 1.5, 2, 3)
        ),
        key=lambda predictions: over_lists(lists, predictions).mean(),
    )
    channels = {
        "Eq. 24, as shipped": "phonetic",
        "Acoustic perplexity": "perplexity",
        "Eq. 15-16": "clusters",
    }
    predictors = {title: [by_channel(each.words, name) for each in lists] for title, name in channels.items()}
    print_scores(lists, predictors | {"Letter edit distance": baseline})
    if arguments.grow:
        print_growth(arguments.recognizers, *arguments.grow)


if __name__ == "__main__":
    main()
