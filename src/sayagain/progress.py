"""How long work reports its progress."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

Done = TypeVar("Done")

Progress = Callable[[str, float], None]
"""Called with the name of a stage and the share of it that is done."""


def quiet(stage: str, done: float) -> None:
    """Show nothing."""


@contextmanager
def meanwhile(work: Callable[[Progress], Done]) -> Iterator[Future[Done]]:
    """Do `work` on another thread. Once the block is left, as by Ctrl-C, its next report stops it."""
    left = Event()

    def stop_if_left(stage: str, done: float) -> None:
        if left.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(work, stop_if_left)
        finally:
            left.set()
