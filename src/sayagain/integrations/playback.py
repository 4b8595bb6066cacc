"""How far the voice has got with the words that it was given to say."""

import asyncio
import math
from collections.abc import Callable
from typing import Literal

State = Literal["queued", "playing", "played", "cut", "failed"]
_FASTEST_SPEECH = 22
"""Characters a second, which is half as fast again as a usual voice."""


def now() -> float:
    return asyncio.get_running_loop().time()


class Playback:
    """One attempt to say some words. The adapter reports how far it gets."""

    def __init__(self, text: str, shown: str, values_end: int, on_change: Callable[[], None]) -> None:
        """`shown` stands for `text` in a history or a caption.

        `values_end` is how many characters of `text` it takes to say the values that a yes would confirm.
        """
        self.text, self.shown, self._values_end, self._on_change = text, shown, values_end, on_change
        self.state: State = "queued"
        self.since = now()
        """When the state last changed."""
        self.began: float | None = None
        self._sounds: list[tuple[float, float]] = []
        """When the voice began and stopped, each time that it did."""

    @property
    def is_live(self) -> bool:
        return self.state in ("queued", "playing")

    def may_have_said_values(self, by: float) -> bool:
        """Tell whether the voice can have got past the values. No framework says how far it has got."""
        if self.began is None or by < self.began or self.state == "failed":
            return False
        seconds = sum(min(stop, by) - start for start, stop in self._sounds if start < by)
        return (self.state == "played" and self.since <= by) or seconds * _FASTEST_SPEECH >= self._values_end

    def begin(self) -> None:
        # An interruption that crossed the words on their way has not stopped them.
        if self.began is None and self.state != "failed":
            self.began = now()
            self._become("playing")

    def begin_again(self) -> None:
        """Take back a `finish` that came too soon."""
        if self.state == "played":
            self._become("playing")

    def set_paused(self, is_paused: bool) -> None:
        """Note whether the voice is holding back the rest of the words, which it may yet say."""
        if self._sounds:
            start, stop = self._sounds[-1]
            self._sounds[-1] = start, min(stop, now())
        if self.state == "playing" and not is_paused:
            self._sounds.append((now(), math.inf))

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
        self.set_paused(False)
        self._on_change()
