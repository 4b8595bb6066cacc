"""Keeping the garbage collector from slowing a start."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the collector, which would go over a long list's million new objects again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # Move the new objects to the oldest generation, so that collecting them slows no reply.
            gc.freeze()
            gc.unfreeze()
        if was_on:
            gc.enable()
