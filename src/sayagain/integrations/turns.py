"""Taking a call's turns in a voice framework.

A reply counts only for a prompt that had begun to play, and whatever is awaited has a deadline.
"""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress

from sayagain.dialog.exchange import Reply
from sayagain.integrations.early_yes import without_yes
from sayagain.integrations.gathering import Keypad, Speech
from sayagain.integrations.hooks import AfterTurn, Digression, Hooks
from sayagain.integrations.playback import Playback, now
from sayagain.integrations.prompting import Line, Prompter
from sayagain.integrations.redaction import Redactor
from sayagain.integrations.scores import joined
from sayagain.integrations.timing import Timing
from sayagain.runtime.call import Call
from sayagain.runtime.masking import MASK
from sayagain.runtime.reasons import HUNG_UP

_Step = Callable[[], Awaitable[None]]

MOST_ATTEMPTS = 3
"""How often in a row a prompt may fail before the call ends, or go unanswered before that is a turn."""
_LONGEST_SLEEP = 0.25
"""Seconds between looks at the call, which the host may change at any time without notice."""
_SLOWEST_SPEECH = 3
"""Characters a second. A prompt that takes longer is taken to have ended unreported."""
_logger = logging.getLogger("sayagain")


class TurnTaker:
    """An adapter feeds `speech` and `keypad`, calls `wake` after each event, and awaits `run`."""

    def __init__(
        self,
        call: Call,
        line: Line,
        timing: Timing,
        digression: Digression | None = None,
        after_turn: AfterTurn | None = None,
    ) -> None:
        self.call, self._line, self._timing = call, line, timing
        self.redactor = Redactor(call)
        self._prompter = Prompter(call, line, self.redactor, self.wake)
        self._hooks = Hooks(digression, after_turn, timing.host, self.redactor)
        self.speech, self.keypad = Speech(timing, self.counts, self.is_playing), Keypad(timing)
        self.reply_timeout: float | None = None
        """Set by a framework that says itself when a reply is over: how long to wait for it to do so."""
        self.voice_last_busy = -math.inf
        """When the voice was last heard saying the host's own words, which prompts and silence wait for."""
        self._unmatched_keys: Reply | None = None
        """Keys that meant nothing and came during speech. They are the reply if that speech gives none."""
        self._hand_back_by = math.inf
        """When a call that is over is handed back, whatever the caller is saying."""
        self._is_waiting = self._is_done = False
        self._failures = self._repeats = 0
        self._event = asyncio.Event()

    def wake(self) -> None:
        self._event.set()

    def counts(self, began: float) -> bool:
        """Tell whether something that the caller began at this time can be a reply to the prompt."""
        is_current = self.call.outcome is None and not (self._is_done or self._prompter.is_outdated())
        return is_current and self._prompter.had_begun(began)

    def is_playing(self) -> bool:
        return self._prompter.is_playing()

    async def run(self) -> None:
        """Take turns until the closing words are said. If it stops sooner, the call is hung up."""
        try:
            await self._take_steps(lambda: None if self._is_done else self._next_step())
            self.hang_up()
            await self._take_steps(self._next_after_end)
        finally:
            self.hang_up()

    def hang_up(self) -> None:
        self._is_done = True
        self._hand_back_by = min(self._hand_back_by, now() + self._timing.speech)
        if self.call.outcome is None:
            self.call.hang_up()

    def may_be_hearing_a_secret(self) -> bool:
        """Tell whether words or keys are still to come that only this call knows to mask."""
        is_speech_due = self.speech.due(0.0) is not None or now() < self.speech.last_words_due
        return bool(self.redactor.slots and (is_speech_due or self.keypad.entries))

    async def _take_steps(self, plan: Callable[[], tuple[float, _Step] | None]) -> None:
        """Take each step when it is due, until there is none or one fails."""
        try:
            while planned := plan():
                self._event.clear()
                due, step = planned
                if due <= now():
                    await step()
                    continue
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(min(due, now() + _LONGEST_SLEEP)):
                        await self._event.wait()
        except Exception as error:
            self.redactor.log_error("the call could not go on", error)

    def _next_after_end(self) -> tuple[float, _Step] | None:
        """Plan to take what the caller has begun, since nothing is masked once the call is handed back."""
        if now() >= self._hand_back_by or not self.may_be_hearing_a_secret():
            return None
        if self.keypad.entries:
            return self.keypad.due(), self._take_keys
        over = self.speech.due(self._timing.pause)
        return self.speech.last_words_due if over is None else over, self._take_speech

    def _next_step(self) -> tuple[float, _Step]:
        """Return what to do if nothing else happens first, and when."""
        playback, entries = self._prompter.playback, self.keypad.entries
        if self._prompter.needs_noting():
            return now(), self._prompter.note
        if self._prompter.is_outdated() or self._host_has_hung_up():
            return now(), self._follow_host
        if entries:
            if playback and playback.is_live and self.counts(entries[0].began):
                return now(), self._prompter.hush
            return self.keypad.due(), self._take_keys
        if (over := self._end_of_speech()) is not None:
            return over, self._take_speech
        return self._next_for(playback) if playback else (now(), self._prompter.say)

    def _end_of_speech(self) -> float | None:
        """Return when to take the speech so far as a reply, or None if there is none to take yet."""
        if self.reply_timeout is None or not any(self.counts(piece.began) for piece in self.speech.pieces):
            return self.speech.due(self._timing.pause)
        # Whether words stop a prompt is for the framework to say.
        return None if self.is_playing() else self.speech.due(self.reply_timeout)

    def _next_for(self, playback: Playback) -> tuple[float, _Step]:
        """Return the step that the prompt's progress calls for while the caller is quiet, and when."""
        timing, since = self._timing, playback.since
        # Noise, or the host's own words, may put a deadline off, but not for ever.
        last_sound = max(since, self.voice_last_busy, self.speech.last_heard)
        quiet_since = min(last_sound, since + timing.speech)
        if playback.state == "queued":
            return quiet_since + timing.voice, self._prompter.assume_failed
        if playback.state == "playing":
            return since + timing.voice + len(playback.text) / _SLOWEST_SPEECH, self._prompter.assume_played
        if playback.state == "failed":
            return since + timing.pause, self._retry
        if self._prompter.is_saying_aside:
            return now(), self._prompter.drop_aside
        if self.call.outcome is not None:
            # The host can still reopen the call while late words, which need masking, are awaited.
            last_words = min(self.speech.last_words_due, since + timing.speech)
            return last_words if self.redactor.slots else now(), self._finish
        if playback.state == "cut":
            return since + timing.pause, self._repeat
        return quiet_since + (timing.wait if self._is_waiting else timing.silence), self._take_silence

    async def _retry(self) -> None:
        await self._line.hush()
        self._failures += 1
        self._prompter.playback = None
        if self._failures >= MOST_ATTEMPTS:
            _logger.error("the voice failed %d times in a row, so the call has ended", self._failures)
            self._is_done = True

    async def _repeat(self) -> None:
        """Say the prompt again, since it was cut off or its reply did not count."""
        self._repeats += 1
        await self._prompter.drop_aside()
        if self._repeats >= MOST_ATTEMPTS:
            await self._take_silence()

    async def _finish(self) -> None:
        self._is_done = True

    def _host_has_hung_up(self) -> bool:
        """Tell whether the call is over although its prompt is no closing one."""
        return self.call.outcome == "abandoned" and self.call.reason == HUNG_UP

    async def _follow_host(self) -> None:
        await self._prompter.hush()
        self._is_done, self._is_waiting = self._host_has_hung_up(), False
        self._move_on(is_same_question=False)

    def _move_on(self, is_same_question: bool, aside: str = "") -> None:
        self._prompter.move_on(is_same_question, aside)
        self._failures, self._repeats, self._unmatched_keys = 0, 0, None

    async def _take_keys(self) -> None:
        entry = self.keypad.entries.pop(0)
        heard = self.call.understand_keys(entry.keys) if self.counts(entry.began) else None
        reply = heard and self._without_early_yes(heard, entry.began)
        waits_for_speech = reply and reply.kind == "no_match" and self.speech.due(0.0) is not None
        if reply and not waits_for_speech:
            await self._note_uncounted([piece.n_best[0][0] for piece in self.speech.collect()])
        # The closing # tells keys from digits that were spoken, for `import` and for a language model.
        await self._line.note("user", MASK if self.redactor.slots else entry.keys.removesuffix("#") + "#")
        if waits_for_speech:
            self._unmatched_keys = reply
        elif reply:
            await self._take(reply)
        else:
            await self._ask_again_after(entry.last_pressed)

    async def _take_speech(self) -> None:
        last_heard, pieces = self.speech.last_heard, self.speech.collect()
        keys, self._unmatched_keys = self._unmatched_keys, None
        counted = [piece for piece in pieces if self.counts(piece.began)]
        n_best = joined([piece.n_best for piece in counted])
        heard = self.call.understand(n_best) if n_best else None
        await self._note_uncounted([piece.n_best[0][0] for piece in pieces if piece not in counted])
        if heard is None:
            if keys and not self._is_done:
                await self._take(keys)
            elif pieces:
                await self._ask_again_after_words(last_heard)
            return
        text, reply = n_best[0][0], self._without_early_yes(heard, counted[0].began)
        is_hidden = self.redactor.hides_speech(text, heard)
        if reply:
            await self._prompter.hush()
        await self._line.note("user", MASK if is_hidden else text)
        if reply is None:
            await self._ask_again_after(now())
            return
        is_digression = reply.kind == "no_match" or reply.request == "question"
        aside = await self._hooks.answer(text) if is_digression and not is_hidden else None
        if aside is not None and reply.kind == "no_match" and not self._prompter.is_outdated():
            self._move_on(is_same_question=True, aside=aside)
        else:
            await self._take(reply, aside or "")

    def _without_early_yes(self, reply: Reply, began: float) -> Reply | None:
        """Drop a yes that began before the values were said, and return None if nothing else is left."""
        is_in_time = self._prompter.may_have_said_values(began)
        return reply if is_in_time else without_yes(reply, self.call.move)

    async def _note_uncounted(self, texts: list[str]) -> None:
        if text := " ".join(texts):
            await self._line.note("user", MASK if self.redactor.hides_speech(text) else text)

    async def _ask_again_after(self, last_heard: float) -> None:
        """Repeat the prompt for a caller who had the last word, and may believe that they have answered."""
        playback = self._prompter.playback
        has_played = playback and playback.state == "played" and playback.since < last_heard
        if has_played and self.call.outcome is None and not self._prompter.is_saying_aside:
            await self._repeat()

    async def _ask_again_after_words(self, last_heard: float) -> None:
        if self.counts(self.speech.wordless_since):
            # The words were given to a sound before the prompt, but may have been a reply to it.
            await self._prompter.hush()
            await self._repeat()
        else:
            await self._ask_again_after(last_heard)

    async def _take_silence(self) -> None:
        await self._take(self.call.understand(None))

    async def _take(self, reply: Reply, aside: str = "") -> None:
        call = self.call
        if call.outcome is not None or self._prompter.is_outdated():  # the host changed the call meanwhile
            self._prompter.aside = aside
            return
        question = self._question()
        call.take(reply)
        if not await self._hooks.after_turn(call):
            # The closing words could promise a booking that was never made.
            self._is_done |= call.outcome == "completed"
        self._is_waiting = reply.request == "wait"
        says_nothing = reply.silent or reply.is_only_a_request
        self._move_on(says_nothing and question == self._question(), aside)

    def _question(self) -> tuple[object, ...]:
        """Return what the prompt asks, apart from its wording."""
        prompt = self.call.prompt
        return prompt.act, prompt.asks, prompt.confirms, prompt.options, self.call.move.piece
