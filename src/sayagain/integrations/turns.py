"""From a voice framework's events to a call's turns: pieces of speech, key presses, and silence."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from sayagain.runtime.call import Call
from sayagain.runtime.values import as_score

NBest = Sequence[tuple[str, float | None]]
Digression = Callable[[str], Awaitable[str | None]]
"""Given speech that matches nothing, the words to answer it with, or None to count it as a no-match."""


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    silence: float = 7.0
    """From the end of a prompt until the lack of a reply counts as a turn."""
    pause: float = 0.8
    """From the last words until the reply is taken to be over. LiveKit decides this itself."""
    keys: float = 3.0
    """From the last key until the entry is taken to be over. # ends it at once."""
    speech: float = 60.0
    """The longest that a caller, or a noise, holds the floor."""
    wait: float = 30.0
    """In place of `silence`, after the caller has asked for a moment."""


def joined(pieces: Sequence[NBest]) -> NBest:
    """One N-best list from those of a reply's pieces. Each entry scores as its weakest piece."""
    n_best = []
    for rank in range(max(map(len, pieces), default=0)):
        texts, scores = zip(*(piece[min(rank, len(piece) - 1)] for piece in pieces), strict=True)
        n_best.append((" ".join(texts), None if None in scores else min(scores)))
    return n_best


class TurnTaker:
    """Gathers a reply until its timer runs out or `commit` is called, then has the next prompt said."""

    def __init__(
        self, call: Call, say: Callable[[str], Awaitable[None]], timing: Timing, digression: Digression | None
    ) -> None:
        self.call, self._say, self._timing, self._digression = call, say, timing, digression
        self.pieces: list[NBest] = []
        self._keys = ""
        self._caller_speaks = self._agent_speaks = self._is_waiting = False
        self._timer: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()

    def add_speech(self, n_best: NBest) -> None:
        if entries := [(text.strip(), as_score(score)) for text, score in n_best if text.strip()]:
            self.pieces.append(entries)
        self.restart_timer()

    def add_key(self, key: str) -> None:
        self._keys += key
        self.restart_timer()

    def caller_speaks(self, speaks: bool) -> None:
        self._caller_speaks = speaks
        self.restart_timer()

    def agent_speaks(self, speaks: bool) -> None:
        self._agent_speaks = speaks
        self.restart_timer()

    def restart_timer(self) -> None:
        self._stop_timer()
        if self.call.outcome is None and (seconds := self._patience()) is not None:
            self._timer = asyncio.create_task(self._commit_after(seconds))

    def _patience(self) -> float | None:
        if self._keys:
            return 0.0 if self._keys.endswith("#") else self._timing.keys
        if self._caller_speaks:
            return self._timing.speech
        if self.pieces:
            return self._timing.pause
        return None if self._agent_speaks else self._timing.wait if self._is_waiting else self._timing.silence

    async def _commit_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self._timer = None  # from here on, new events must not cancel the turn
        await self.commit()

    async def commit(self) -> None:
        self._stop_timer()
        call, keys, n_best = self.call, self._keys, joined(self.pieces)
        self._keys, self.pieces, self._caller_speaks = "", [], False
        async with self._one_at_a_time:
            if call.outcome is not None:
                return
            reply, aside = call.understand_keys(keys) if keys else call.understand(n_best), None
            if self._digression and reply.kind == "no_match" and not keys:
                aside = await self._digression(n_best[0][0])
            if call.outcome is not None:  # the caller hung up meanwhile
                return
            if aside is None:
                call.take(reply)
                self._is_waiting = reply.request == "wait"
            await self._say(f"{aside or ''} {call.prompt.text}".strip())

    def hang_up(self) -> None:
        self._stop_timer()
        if self.call.outcome is None:
            self.call.hang_up()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
