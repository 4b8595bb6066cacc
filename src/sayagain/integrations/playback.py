"""What an adapter tells of the words that it was given to say."""

import asyncio
from collections.abc import Callable
from typing import Literal

State = Literal["queued", "playing", "played", "cut", "failed"]


def now() -> float:
    return asyncio.get_running_loop().time()


class Playback:
    """One attempt to say some words. The adapter reports how far it gets."""

    def __init__(self, text: str, shown: str, on_change: Callable[[], None]) -> None:
        """`shown` is what a history or a caption gets in place of `text`."""
        self.text, self.shown, self._on_change = text, shown, on_change
        self.state: State = "queued"
        self.since = now()
        self.began: float | None = None

    @property
    def is_live(self) -> bool:
        return self.state in ("queued", "playing")

    def begin(self) -> None:
        # An interruption that crossed the words on their way has not stopped them.
        if self.began is None and self.state != "failed":
            self.began = now()
            self._become("playing")

    def begin_again(self) -> None:
        """Take back a `finish` that came too soon."""
        if self.state == "played":
            self._become("playing")

    def finish(self) -> None:
        if self.is_live:
            self._become("failed" if self.began is None else "played")

    def cut(self) -> None:
        if self.is_live:
            self._become("cut")

    def fail(self) -> None:
        if self.is_live:
            self._become("failed")

    def _become(self, state: State) -> None:
        self.state, self.since = state, now()
        self._on_change()
