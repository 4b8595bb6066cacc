"""`sayagain reproduce`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sayagain.cli.options import JsonOption, SeedOption


def reproduce(
    experiment: Annotated[
        str | None,
        typer.Argument(
            metavar="[EXPERIMENT]",
            help="pietquin-dutoit (clusters, recognizers, computers, tickets) or young (strategies, "
            "learning, adaptation). By default all.",
        ),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path(
        "out"
    ),
    recognizer_data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Utterance tables, one a vocabulary, for Figures 4 and 5."),
    ] = None,
    language: Annotated[str, typer.Option(help="The eSpeak NG voice for those tables.")] = "en-us",
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Rerun the papers' experiments, and judge their findings. Writes DIR/papers.html."""
    from sayagain.cli.terminal import print_json, progress_bar, say
    from sayagain.experiments.reproduce import reproduce as rerun
    from sayagain.files import check_writable, write_text
    from sayagain.report.papers import papers_page

    page_file = output / "papers.html"
    check_writable([page_file])
    with progress_bar() as progress:
        reproduction = rerun(
            experiment, seed=seed, recognizer_data=recognizer_data, language=language, progress=progress
        )
    page = papers_page(reproduction)
    write_text(page_file, page.html())
    if as_json:
        print_json({"findings": [asdict(finding) for finding in reproduction.findings]})
        return
    for section in page.sections[-len(reproduction.results) :]:
        _print_text(section.blocks)
    for finding in reproduction.findings:
        say(f"{'Holds' if finding.holds else 'Does not hold'}. {finding.paper}: {finding.claim}", "bold")
        say(f"  published: {finding.published}\n  measured:  {finding.measured}")
    say(f"\n{page.lead} The figures are drawn in {page_file}.")


def _print_text(blocks: Sequence[object]) -> None:
    """All of a page's blocks but its pictures."""
    from sayagain.cli.terminal import print_table, say
    from sayagain.report.page import Columns, Heading, Note, Table

    for block in blocks:
        match block:
            case Heading(text):
                say(text, "bold")
            case Table():
                print_table(block.header, block.rows)
                say()
            case Note(text) | str(text):
                say(f"{text}\n")
            case Columns(inner):
                _print_text(inner)
