"""The command line. Commands parse arguments and print; they import the rest only when run."""

import io
import sys
from importlib import import_module
from keyword import iskeyword

import typer

from sayagain.errors import InputError

# Each is a function in the module of the same name, which ends in _ if it is a keyword.
COMMANDS = [
    "init",
    "studio",
    "train",
    "evaluate",
    "simulate",
    "solve",
    "confusions",
    "fit",
    "import",
    "measure",
    "reproduce",
    "sweep",
    "chat",
    "serve",
    "mcp",
    "update",
    "monitor",
]

app = typer.Typer(
    help="Work out when a voice agent should ask, confirm or accept.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name in COMMANDS:
    _module = f"{_name}_" if iskeyword(_name) else _name
    app.command(_name)(getattr(import_module(f"{__name__}.{_module}"), _module))


def main() -> None:
    for stream in (sys.stdin, sys.stdout):
        # A terminal may lack a value's letters, or send bytes that its encoding does not have.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="sayagain")
    except InputError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _refuse(message: str) -> None:
    from sayagain.cli.terminal import printable

    print(f"sayagain: {printable(message)}", file=sys.stderr)
    sys.exit(2)
