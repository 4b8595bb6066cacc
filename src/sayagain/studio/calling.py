"""A call in which the person at the page is the caller."""

import threading
from collections.abc import Sequence
from typing import Literal, NamedTuple

from sayagain.report.transcript import beliefs_text, ending_lines, reply_text
from sayagain.runtime.masking import MASK, masked_reply
from sayagain.runtime.policy import Policy

Input = Literal["words", "keys", "hang up"]


class Turn(NamedTuple):
    prompt: str
    reason: str
    said: str
    heard: str
    beliefs: list[str]


class TrialCall:
    """Keeps each turn for the page. As everywhere, the values of sensitive slots are masked."""

    def __init__(self, policy: Policy, title: str) -> None:
        people = policy.task.identify and policy.task.identify.file
        self.call = policy.start(directory=policy.directory(people) if people else None)
        self.title, self.turns = title, list[Turn]()
        self._hidden, self._lock = policy.masked_slots(None), threading.Lock()

    def take(self, kind: Input, transcripts: Sequence[tuple[str, float | None]]) -> None:
        """Spend a turn. Keys come as the one transcript, and no words are silence."""
        with self._lock:
            call, said = self.call, transcripts[0][0] if transcripts else ""
            if kind == "hang up":
                call.hang_up()
                return
            prompt, reason, move = call.prompt.text, call.reason, call.move
            reply = call.press(said) if kind == "keys" else call.hear(list(transcripts) or "")
            if said and self._hidden & {*move.asks, *(mention.slot for mention in reply.mentions)}:
                said = MASK
            shown = {name: each for name, each in call.beliefs.items() if name not in self._hidden}
            heard = reply_text(masked_reply(reply, self._hidden))
            said = f"Keys: {said}" if kind == "keys" else said
            self.turns.append(
                Turn(prompt, reason, said, heard, [line.strip() for line in beliefs_text(shown)])
            )

    @property
    def ending(self) -> list[str]:
        return list(ending_lines(self.call, self._hidden)) if self.call.outcome else []
