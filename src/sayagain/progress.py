"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the name of a stage and the share of it that is done."""


def quiet(stage: str, done: float) -> None:
    """Show nothing."""
