"""`sayagain simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from sayagain.cli.options import (
    JsonOption,
    NoErrorsOption,
    PolicyOption,
    SeedOption,
    TaskArgument,
    WordsOption,
    word_line,
)

SHOWN_WITH_A_LOG = 5


def simulate(
    task: TaskArgument,
    policy: PolicyOption,
    dialogs: Annotated[int, typer.Option(min=1, help="How many calls.")] = 5,
    log: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help=f"Save them as a call log, and print only the first {SHOWN_WITH_A_LOG}."
        ),
    ] = None,
    words: WordsOption = False,
    no_errors: NoErrorsOption = False,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Print simulated calls, or save them as a call log."""
    import json

    from sayagain.cli.terminal import print_json, progress_bar, say
    from sayagain.evaluation.simulate import simulate as simulate_calls
    from sayagain.report.transcript import transcript
    from sayagain.runtime.log import log_line, replace_log

    with progress_bar() as progress:
        calls = simulate_calls(
            task, policy, line=word_line(words, no_errors), dialogs=dialogs, seed=seed, progress=progress
        )
        shown = replace_log(log, calls, keep=SHOWN_WITH_A_LOG) if log else list(calls)
    if as_json:
        print_json(
            {
                "dialogs": dialogs,
                "log": log and str(log),
                "calls": [json.loads(log_line(call)) for call in shown],
            }
        )
        return
    for number, call in enumerate(shown, 1):
        say("\n".join([f"Call {number}", *transcript(call), ""]))
    if log:
        say(f"Wrote {dialogs:,} simulated calls to {log}.")
