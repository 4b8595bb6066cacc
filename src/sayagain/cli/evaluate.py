"""`sayagain evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from sayagain.cli.options import (
    JsonOption,
    NoErrorsOption,
    PolicyOption,
    RecognizerOption,
    SeedOption,
    SnrOption,
    TaskArgument,
    VoiceOption,
    WordsOption,
    WorkersOption,
    word_line,
)
from sayagain.errors import InputError


def evaluate(
    task: TaskArgument,
    policy: PolicyOption,
    against: Annotated[
        str | None, typer.Option(metavar="P2", help="Another, to compare on the same callers.")
    ] = None,
    dialogs: Annotated[
        int | None, typer.Option(min=1, help="How many calls; 100,000 by default, or 1,000 with --words.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Save P as a policy file.")] = None,
    audio: Annotated[
        bool, typer.Option("--audio", help="Run calls (200 by default) through synthetic speech.")
    ] = False,
    voice: VoiceOption = None,
    recognizer: RecognizerOption = "pocketsphinx",
    snr: SnrOption = None,
    words: WordsOption = False,
    no_errors: NoErrorsOption = False,
    replay: Annotated[
        list[Path] | None,
        typer.Option(metavar="LOG", help="Hear calls (1,000 by default) as a log's speakers were heard."),
    ] = None,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a policy or a rule on simulated calls."""
    from sayagain.cli.terminal import print_json, print_table, progress_bar, say
    from sayagain.evaluation.evaluate import evaluate as evaluate_policy
    from sayagain.files import check_replaceable, check_writable
    from sayagain.fitting.replay import Replay
    from sayagain.policy.file import read_policy
    from sayagain.report.figures import SCORE_HEADER, score_row
    from sayagain.task.load import task_path

    if save:
        check_writable(
            [save], inputs=[task_path(task), *map(Path, filter(None, (policy, against))), *(replay or ())]
        )
        check_replaceable(save, "valid policy file", read_policy)
    if words + audio + bool(replay) > 1:
        raise InputError("give only one of --words, --audio and --replay")
    line = None
    if audio:
        from sayagain.speech.line import DIALOGS, AudioLine

        line, dialogs = AudioLine(task, voices=voice, recognizer=recognizer, snr=snr), dialogs or DIALOGS
    elif voice or recognizer != "pocketsphinx" or snr is not None:
        raise InputError("--voice, --recognizer and --snr go with --audio")
    replayed = Replay(task, replay) if replay else None
    with progress_bar() as progress:
        result = evaluate_policy(
            task,
            policy,
            against=against,
            line=word_line(words, no_errors) or line or replayed,
            dialogs=dialogs,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    if save and result.policy:
        result.policy.save(save)
    if as_json:
        origin = {"speech": "synthetic"} if audio else {"replayed": replayed.share} if replayed else {}
        print_json(result.as_json() | origin)
        return
    rows = [score_row(policy, result)]
    if against and result.rival and result.difference:
        rows += [score_row(against, result.rival), score_row("difference", result.difference, signed=True)]
    print_table(SCORE_HEADER, rows)
    say(f"\n{result.dialogs:,} simulated calls, with 95% intervals.")
    if audio:
        say(f"The speech is synthetic, heard by {recognizer}. The intervals hold for these voices only.")
    if replayed:
        say(f"{replayed.share:.1%} of utterances were logged results. The intervals hold for these speakers.")
    say(f"One call in 20 takes over {result.duration.p95:.0f} s.")
    say("Acts a call: " + ", ".join(f"{act} {count:.2f}" for act, count in result.acts.items() if count))
