"""Having a call's prompts spoken, and remembering what the caller can have heard of them."""

from collections.abc import Callable
from typing import Literal, Protocol

from sayagain.integrations.early_yes import end_of_values
from sayagain.integrations.playback import Playback
from sayagain.integrations.redaction import Redactor
from sayagain.runtime.call import Call
from sayagain.runtime.masking import MASK

Role = Literal["user", "assistant"]


class Line(Protocol):
    """What taking turns needs of a framework."""

    async def say(self, playback: Playback) -> None:
        """Have some words spoken, and report their progress to `playback`."""

    async def hush(self) -> None:
        """Stop the words that were last given to `say`."""

    async def note(self, role: Role, text: str) -> None:
        """Add a line to the conversation's history."""


class Prompter:
    """Says the call's current prompt, as often as it is told to, and keeps the progress of each attempt."""

    def __init__(self, call: Call, line: Line, redactor: Redactor, on_change: Callable[[], None]) -> None:
        self._call, self._line, self._redactor, self._on_change = call, line, redactor, on_change
        self.playback: Playback | None = None
        """The latest attempt. None means that the prompt is to be said."""
        self.aside = ""
        """The host's answer to a digression, which is said before the prompt."""
        self.is_saying_aside = False
        """Whether the latest attempt is the aside alone."""
        self._prompt = call.move, call.prompt.text
        self._attempts: list[Playback] = []
        """Each attempt to say the current question."""
        self._noted: Playback | None = None

    def is_outdated(self) -> bool:
        """Tell whether the host has changed the call's prompt since `move_on`."""
        return self._prompt != (self._call.move, self._call.prompt.text)

    def is_playing(self) -> bool:
        return self.playback is not None and self.playback.state == "playing"

    def needs_noting(self) -> bool:
        """Tell whether the latest attempt has begun to play and is not yet in the history."""
        playback = self.playback
        return playback is not None and playback.began is not None and playback is not self._noted

    def had_begun(self, by: float) -> bool:
        """Tell whether the current question had begun to play by some time."""
        return any(
            one.state != "failed" and one.began is not None and one.began <= by for one in self._attempts
        )

    def may_have_said_values(self, by: float) -> bool:
        return any(one.may_have_said_values(by) for one in self._attempts)

    def move_on(self, is_same_question: bool, aside: str) -> None:
        """Take up the call's new prompt. If it asks the same, replies to the earlier attempts still count."""
        self._prompt = self._call.move, self._call.prompt.text
        self._attempts = self._attempts if is_same_question else []
        self.playback, self.aside = None, aside

    async def say(self) -> None:
        call, redactor, aside = self._call, self._redactor, self.aside
        # An "okay" over an aside must not pass for the answer to a check, or to a question not yet put.
        self.is_saying_aside = bool(aside) and bool(call.prompt.confirms or not self._attempts)
        text = aside if self.is_saying_aside else f"{aside} {call.prompt.text}".strip()
        is_hidden = redactor.hides_words(aside) or (not self.is_saying_aside and redactor.hides_prompt())
        values_end = end_of_values(call.policy.task, call.move, text)
        self.playback = playback = Playback(text, MASK if is_hidden else text, values_end, self._on_change)
        if self.is_saying_aside:
            self._attempts = []
        else:
            self._attempts.append(playback)
        try:
            await self._line.say(playback)
        except Exception as error:
            redactor.log_error("a prompt could not be sent to the voice", error)
            playback.fail()

    async def note(self) -> None:
        """Add the latest attempt to the history."""
        if playback := self.playback:
            self._noted = playback
            await self._line.note("assistant", playback.shown)

    async def hush(self) -> None:
        if self.playback and self.playback.is_live:
            self.playback.cut()
            await self._line.hush()

    async def assume_failed(self) -> None:
        """Give up on an attempt that never made a sound."""
        if self.playback:
            self.playback.fail()

    async def assume_played(self) -> None:
        """Go on although the end of an attempt was never reported."""
        if self.playback:
            self.playback.finish()
        await self._line.hush()

    async def drop_aside(self) -> None:
        """Have the prompt said next, with nothing before it."""
        self.aside, self.playback = "", None
