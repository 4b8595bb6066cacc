"""The host's own functions, which a voice adapter runs within a time limit."""

import asyncio
from collections.abc import Awaitable, Callable

from sayagain.integrations.redaction import Redactor
from sayagain.runtime.call import Call

Digression = Callable[[str], Awaitable[str | None]]
"""Given a question, or speech that matches nothing, the words to answer it with, or None."""
AfterTurn = Callable[[Call], Awaitable[None]]
"""Runs after each turn, before the next prompt is worded, so that it can `offer` and `reject`."""

MOST_DIGRESSIONS = 20
"""Digressions spend no turn, so without a limit a radio could keep a call going for ever."""


class Hooks:
    """Runs them for one call. An error in one is logged, and never raised."""

    def __init__(
        self, digression: Digression | None, after_turn: AfterTurn | None, seconds: float, redactor: Redactor
    ) -> None:
        self._digression, self._after_turn = digression, after_turn
        self._seconds, self._redactor = seconds, redactor
        self._digressions = 0

    async def answer(self, text: str) -> str | None:
        """Return the host's answer to a digression, or None if it gives none."""
        if not self._digression or self._digressions >= MOST_DIGRESSIONS:
            return None
        self._digressions += 1
        try:
            async with asyncio.timeout(self._seconds):
                return await self._digression(text)
        except Exception as error:
            self._redactor.log_error("`digression` failed", error)
            return None

    async def after_turn(self, call: Call) -> bool:
        """Run the host's `after_turn`, and return False if it failed."""
        try:
            if self._after_turn:
                async with asyncio.timeout(self._seconds):
                    await self._after_turn(call)
        except Exception as error:
            self._redactor.log_error("`after_turn` failed", error)
            return False
        return True
