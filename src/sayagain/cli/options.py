"""Arguments that several commands share."""

from typing import Annotated

import typer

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
        help="A policy file, a rule file, or never-confirm, always-confirm, read-back, tuned-bands "
        "or tuned-belief.",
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
