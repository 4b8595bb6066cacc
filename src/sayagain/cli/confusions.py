"""`sayagain confusions`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayagain.cli.options import JsonOption
from sayagain.errors import InputError

if TYPE_CHECKING:
    from sayagain.models.confusion_report import Confusions


def confusions(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="One value a line, CSV, TSV, xlsx, JSON or SQLite.")
    ],
    column: Annotated[str | None, typer.Option(help="The column that holds the values.")] = None,
    sheet: Annotated[
        str | None, typer.Option("--sheet", "--table", help="If several have the column.")
    ] = None,
    weight_column: Annotated[str | None, typer.Option(help="How often callers want each value.")] = None,
    synonyms_column: Annotated[str | None, typer.Option(help="Other ways to say each value.")] = None,
    language: Annotated[str, typer.Option(help="An eSpeak NG voice, such as en-gb or fr.")] = "en-us",
    channel: Annotated[str, typer.Option(help="phonetic, clusters, perplexity or flat.")] = "phonetic",
    error_rate: Annotated[
        float, typer.Option(help="Your recognizer's, on a typical list of 50 names.")
    ] = 0.15,
    corpus: Annotated[
        bool, typer.Option("--corpus", help="FILE is running text: analyze its words.")
    ] = False,
    order: Annotated[int, typer.Option(help="Of the n-gram model for --corpus.")] = 2,
    top: Annotated[int, typer.Option(min=1, help="Rows in each table.")] = 15,
    as_json: JsonOption = False,
) -> None:
    """Predict which values of a list will be misheard, and as what."""
    from sayagain.cli.terminal import print_json, progress_bar
    from sayagain.models import confusion_report
    from sayagain.task.values import ValuesFile

    if corpus and (column or sheet or weight_column or synonyms_column):
        raise InputError("--corpus reads plain text, which has no columns or sheets", file)
    with progress_bar() as progress:
        if corpus:
            report = confusion_report.corpus_confusions(
                file, language, order=order, channel=channel, error_rate=error_rate, progress=progress
            )
        else:
            source = ValuesFile(
                file=str(file),
                column=column,
                sheet=sheet,
                weight_column=weight_column,
                synonyms_column=synonyms_column,
            )
            report = confusion_report.confusions(
                source, language=language, channel=channel, error_rate=error_rate, progress=progress
            )
    if as_json:
        # Indenting would take most of a long list's time and memory.
        print_json(report.to_json(), indent=2 if len(report.values) <= 1000 else None)
    else:
        _show(report, top)


def _show(report: "Confusions", top: int) -> None:
    from sayagain.cli.terminal import print_table, say

    if report.homophones:
        sound = {entry.value: entry.pronunciation for entry in report.values}
        say(f"Values that sound the same (groups: {len(report.homophones):,})", "bold")
        print_table(
            ["Values", "Sound"],
            [(_some(group, 8), f"/{sound[group[0]]}/") for group in report.homophones[:top]],
        )
        say()
    if pairs := report.worst_pairs(top):
        say("Worst pairs", "bold")
        print_table(
            ["Said", "Sound", "Heard as", "Sound", "Chance"],
            [
                (
                    said.value,
                    f"/{said.pronunciation}/",
                    heard.value,
                    f"/{heard.pronunciation}/",
                    f"{chance:.1%}",
                )
                for said, heard, chance in pairs
            ],
        )
        say()
    say("Hardest values", "bold")
    print_table(
        ["Value", "Error", "Cluster size", "Likeliest wrong values"],
        [
            (
                entry.value,
                f"{entry.error_rate:.1%}",
                str(entry.cluster_size),
                ", ".join(other.value for other in entry.confused_with[:3]),
            )
            for entry in report.values[:top]
        ],
    )
    say()
    say(f"Values: {len(report.values):,}. Error rate: {report.error_rate:.1%}.", "bold")
    say(f"Acoustic perplexity {report.acoustic_perplexity:.2f}, lexical {report.lexical_perplexity:,.1f}.")
    assumed = f"{report.asr.error_rate * 100:g}%"
    say(f"Predicted from spelling, assuming {assumed} errors on a typical list of 50 names.")


def _some(values: tuple[str, ...], most: int) -> str:
    return ", ".join(values[:most]) + (f" and {len(values) - most:,} more" if len(values) > most else "")
