"""`sayagain measure`."""

from pathlib import Path
from typing import Annotated

import typer

from sayagain.cli.options import (
    JsonOption,
    RecognizerOption,
    SeedOption,
    SnrOption,
    TaskArgument,
    VoiceOption,
)


def measure(
    task: TaskArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="LOG", help="The CSV file to write.")],
    voice: VoiceOption = None,
    recognizer: RecognizerOption = "pocketsphinx",
    recordings: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Real recordings, in place of synthetic voices.")
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, help="The most values of a list that each voice says; 50 by default.")
    ] = None,
    snr: SnrOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Speak the task's values to a real recognizer, and write a table for `fit`. A stopped run resumes."""
    from sayagain.cli.terminal import print_json, print_table, progress_bar, say
    from sayagain.speech.measure import measure as measure_task

    with progress_bar() as progress:
        result = measure_task(
            task,
            output,
            recognizer=recognizer,
            voices=voice,
            recordings=recordings,
            sample=sample,
            snr=snr,
            seed=seed,
            progress=progress,
        )
    if as_json:
        print_json(result.as_json())
        return
    for by, unnamed, groups in (
        ("slot", "(yes and no)", result.by_slot),
        ("speaker", "(unknown)", result.by_speaker),
    ):
        rows = [
            [
                name or unnamed,
                f"{counts.utterances:,}",
                *(f"{count / counts.utterances:.1%}" for count in (counts.lost, counts.substituted)),
            ]
            for name, counts in groups.items()
        ]
        print_table((by, "utterances", "lost", "substituted"), rows)
        say()
    if result.resumed:
        say(f"Resumed after {result.resumed:,} utterances.")
    if result.skipped:
        examples = ", ".join(path.name for path in result.skipped[:5])
        say(f"Recordings skipped, being of no value of the task: {len(result.skipped):,} ({examples}).")
    say(f"Wrote {len(result.utterances):,} utterances of {result.source} speech to {output}.")
    if result.source == "synthetic":
        say("People will be misheard at other rates: fit again once you have logs of real calls.")
