"""Arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayagain.errors import InputError

if TYPE_CHECKING:
    from sayagain.runtime.directory import Directory
    from sayagain.runtime.log import CallLog
    from sayagain.runtime.policy import Policy
    from sayagain.simulation.conversation import Line

TaskArgument = Annotated[
    str, typer.Argument(metavar="TASK", help="A task file, or a bundled example's name.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="The same seed gives the same result.")]
WorkersOption = Annotated[int | None, typer.Option(min=1, max=1024, help="Threads. By default one a core.")]
PolicyOption = Annotated[
    str,
    typer.Option(
        metavar="P",
        help="A policy file, a rule file, a task file, or ready-made, never-confirm, always-confirm, "
        "read-back, tuned-bands or tuned-belief.",
    ),
]
VoiceOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="An eSpeak variant (f2), or a Piper voice (en_US-john-medium, or an .onnx file). "
        "Repeat it, or use commas. By default eight of eSpeak's.",
    ),
]
RecognizerOption = Annotated[
    str, typer.Option(metavar="NAME", help="pocketsphinx (the default), or your own as module:function.")
]
SnrOption = Annotated[
    float | None,
    typer.Option(metavar="DB", help="Speech above the line's noise; 25 by default for synthetic speech."),
]
PolicyArgument = Annotated[
    str, typer.Argument(metavar="POLICY", help="A policy file or its folder, or a task to run untrained.")
]
CallLogOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Add finished calls to this log.")]
MaskOption = Annotated[
    list[str] | None, typer.Option(metavar="SLOT", help="Keep its values out of the log. May be repeated.")
]
DirectoryOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The people to identify callers among. By default a task's own file."),
]
WordsOption = Annotated[bool, typer.Option("--words", help="Callers speak sentences, which are parsed.")]
NoErrorsOption = Annotated[bool, typer.Option("--no-errors", help="With --words: every word is recognized.")]


def open_log(path: Path | None, mask: list[str] | None) -> "CallLog | None":
    from sayagain.runtime.log import CallLog

    return CallLog(path, mask or ()) if path else None


def open_directory(policy: "Policy", path: Path | None) -> "Directory | None":
    people = path or (policy.task.identify and policy.task.identify.file)
    return policy.directory(people) if isinstance(people, str | Path) else None


def word_line(words: bool, no_errors: bool) -> "Line | None":
    from sayagain.simulation.words import WordLine

    if no_errors and not words:
        raise InputError("--no-errors goes with --words")
    return WordLine(errors=not no_errors) if words else None
