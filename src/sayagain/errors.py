"""The errors that stand for bad input."""

from pathlib import Path


class InputError(ValueError):
    """Something a user supplied cannot be used. The message names the place and the cause."""

    def __init__(self, cause: str, file: str | Path | None = None, line: int | None = None) -> None:
        self.cause, self.file, self.line = cause, file, line
        self.keys: tuple[str | int, ...] = ()
        """In a task, those that lead to the setting at fault or to the file's name, as far as is known."""
        place = f"{file}, line {line}: " if file and line else f"{file}: " if file else ""
        super().__init__(place + cause)


class ArgumentError(ValueError):
    """A host program gave a call something that it cannot use. The message is fit to show to that host."""
