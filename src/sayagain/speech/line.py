"""Whole calls through audio (Young, eq. 2.2 and section 6): a `Line` for `evaluate`."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from sayagain.dialog.exchange import Reply
from sayagain.simulation.conversation import SimulatedCaller
from sayagain.simulation.words import with_unlisted_named
from sayagain.speech.grammar import Grammar
from sayagain.speech.recognizer import BUILT_IN, Hypothesis, Recognizer, load_recognizer, transcribe
from sayagain.speech.telephone import SNR, check_snr
from sayagain.speech.voices import CALLING_VOICES, Voice, load_voices, random_for
from sayagain.speech.wording import Wording
from sayagain.task.load import as_task
from sayagain.task.schema import Task

DIALOGS = 200
"""Calls through audio, unless told otherwise."""


class AudioLine:
    """Callers take the voices in turn, and keep one for the call. Two policies meet the same audio."""

    def __init__(
        self,
        task: Task | str | Path,
        *,
        voices: Sequence[str] | None = None,
        recognizer: Recognizer | str = BUILT_IN,
        snr: float | None = None,
    ) -> None:
        task, snr = as_task(task), SNR if snr is None else snr
        check_snr(snr)
        self._recognizer, self._snr = load_recognizer(recognizer, task.language), snr
        self.voices, self._wording = load_voices(voices or CALLING_VOICES, task.language), Wording(task)
        self._heard = lru_cache(1024)(self._hear)
        self._caller: SimulatedCaller | None = None
        self._times_said = Counter[str]()

    def voice_of(self, number: int) -> Voice:
        return self.voices[number % len(self.voices)]

    def __call__(self, caller: SimulatedCaller, said: Reply) -> Reply:
        if said.silent:
            return said
        if any(mention.method == "keypad" for mention in said.mentions):
            return caller.recognized()
        if caller is not self._caller:
            self._caller, self._times_said = caller, Counter()
        move = caller.call.move
        text = self._wording.sentence(move, with_unlisted_named(caller, said))
        self._times_said[text] += 1
        take = caller.seed, caller.number, self._times_said[text]
        n_best = self._heard(text, self.voice_of(caller.number), take, self._wording.grammar(move))
        return caller.call.understand(n_best) if n_best else Reply()

    def _hear(self, text: str, voice: Voice, take: tuple[int, ...], grammar: Grammar) -> list[Hypothesis]:
        return transcribe(self._recognizer, voice.say(text, self._snr, random_for(take, text)), grammar)
