"""`sayagain chat`."""

import csv
import re
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sayagain.cli.options import CallLogOption, DirectoryOption, MaskOption, PolicyArgument
from sayagain.errors import InputError

if TYPE_CHECKING:
    from sayagain.runtime.call import Call

HELP = """Type what a caller would say. An empty line is silence, and Ctrl-D hangs up.
End a line with @0.4 to give it a score. Begin it with # to press keys."""


def chat(
    policy: PolicyArgument,
    beliefs: Annotated[
        bool, typer.Option("--beliefs", help="Show what was heard, the beliefs and the reasons.")
    ] = False,
    known: Annotated[
        list[str] | None, typer.Option(metavar="SLOT=VALUE", help="A value not to ask for. May be repeated.")
    ] = None,
    options: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SLOT=A,B",
            help='The only values for a slot; write "A, B" for one with a comma. May be repeated.',
        ),
    ] = None,
    directory: DirectoryOption = None,
    log: CallLogOption = None,
    mask: MaskOption = None,
) -> None:
    """Take one call in the terminal."""
    from sayagain.cli.options import open_directory, open_log
    from sayagain.runtime.policy import load_policy

    agent = load_policy(Path(policy))
    with ExitStack() as closing:
        try:
            given = {name: value for name, _, value in (each.partition("=") for each in known or ())}
            offered = {
                name: _values_in(values)
                for name, _, values in (each.partition("=") for each in options or ())
            }
            people = open_directory(agent, directory)
            if call_log := open_log(log, mask):
                closing.callback(call_log.close)
            call = agent.start(given, options=offered, directory=people, log=call_log)
        except ValueError as error:
            raise InputError(str(error)) from None
        _take_turns(call, beliefs)


def _values_in(text: str) -> list[str]:
    """Split at commas as in CSV, so that a value in double quotation marks may hold one."""
    try:
        return next(csv.reader([text], skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError("write --options on one line, as in 'town=\"Newton, South\",Leeds'") from None


def _take_turns(call: "Call", beliefs: bool) -> None:
    from sayagain.cli.terminal import say
    from sayagain.report.transcript import beliefs_text, ending_lines, reply_text
    from sayagain.runtime.masking import masked_reply

    hidden = call.policy.masked_slots(call.log)
    if sys.stdin.isatty():
        say(HELP, "dim")
    while True:
        if beliefs:
            say(f"  why: {call.reason}", "dim")
        say(f"Agent: {call.prompt.text}", "bold")
        if call.outcome is not None:
            break
        try:
            line = input("You:   " if sys.stdin.isatty() else "").strip()
        except (EOFError, KeyboardInterrupt):
            call.hang_up()
            break
        if line.startswith("#"):
            reply = call.press(line[1:])
        elif scored := re.search(r"@(-?\d{0,9}\.?\d{1,20})$", line):
            reply = call.hear(line[: scored.start()], float(scored[1]))
        else:
            reply = call.hear(line)
        if beliefs:
            heard = reply_text(masked_reply(reply, hidden))
            shown = {name: entries for name, entries in call.beliefs.items() if name not in hidden}
            say("\n".join([f"  heard: {heard}", *beliefs_text(shown)]), "dim")
    say("\n" + "\n".join(ending_lines(call, hidden)))
