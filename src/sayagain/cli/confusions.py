"""`sayagain confusions`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayagain.cli.options import JsonOption
from sayagain.errors import InputError

if TYPE_CHECKING:
    from sayagain.models.confusion_report import Confusions

_MOST_INDENTED = 1000
"""The JSON for more values than this is not indented, which would take most of the time and memory."""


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
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="Write DIR/confusions.html and DIR/confusions.csv."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Predict which values of a list will be misheard, and as what."""
    from sayagain.cli.terminal import print_json, progress_bar, say
    from sayagain.files import check_writable
    from sayagain.models import confusion_report
    from sayagain.task.values import ValuesFile

    if corpus and (column or sheet or weight_column or synonyms_column):
        raise InputError("--corpus reads plain text, which has no columns or sheets", file)
    written = [output / "confusions.html", output / "confusions.csv"] if output else []
    check_writable(written, inputs=[file])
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
    if written:
        _write(report, file.name, *written)
    if as_json:
        print_json(report.as_json(), indent=2 if len(report.values) <= _MOST_INDENTED else None)
    else:
        _show(report, top)
        for path in written:
            say(f"Wrote {path}")


def _write(report: "Confusions", name: str, page_file: Path, sheet_file: Path) -> None:
    from sayagain.files import write_text
    from sayagain.inputs.export import write_csv
    from sayagain.report.confusions import SHEET_HEADER, confusions_page, sheet_rows

    html = confusions_page(report, name).html()
    write_csv(sheet_file, SHEET_HEADER, sheet_rows(report))
    write_text(page_file, html)


def _show(report: "Confusions", top: int) -> None:
    from sayagain.cli.terminal import print_table, say
    from sayagain.report.confusions import assumption, tables

    for title, table in tables(report, top).items():
        say(title, "bold")
        print_table(table.header, table.rows)
        say()
    say(f"Values: {len(report.values):,}. Error rate: {report.error_rate:.1%}.", "bold")
    say(f"Acoustic perplexity {report.acoustic_perplexity:.2f}, lexical {report.lexical_perplexity:,.1f}.")
    say(assumption(report))
