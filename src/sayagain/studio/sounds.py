"""How a task's listed values are pronounced, in writing and aloud."""

import io
import wave
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sayagain.inputs.text import fold
from sayagain.phonetics.abbreviations import spoken_forms
from sayagain.phonetics.pronounce import LONGEST, pronunciations
from sayagain.speech.telephone import RATE
from sayagain.speech.voices import Voice, random_for
from sayagain.task.editing import Edits, as_keys, item_at
from sayagain.task.schema import Task

MOST_SHOWN = 30
_VOICE, _QUIET_LINE = "m3", 60.0


class Sound(NamedTuple):
    value: str
    phonemes: str
    correction: str
    """As the task gives it, or empty."""

    @property
    def can_be_played(self) -> bool:
        """eSpeak NG reads spelling, and not IPA."""
        return not self.correction.startswith("/")


def sounds(task: Task, sought: str) -> list[Sound]:
    """List the first few values whose names hold some text, with one more if there are more."""

    def found() -> Iterator[Sound]:
        for name, value in {each.name: each for slot in task.slots.values() for each in slot.values}.items():
            if fold(sought) in fold(name):
                phonemes = "".join(pronunciations(value, task.language)[0])
                yield Sound(name, phonemes, next(iter(value.pronunciations), ""))

    return list(islice(found(), MOST_SHOWN + 1))


def correction(data: Any, value: str, respelling: str) -> Edits:
    written = as_keys(item_at(data, ("pronunciations",)))
    key = next((name for name in written if fold(name) == fold(value)), value)
    return {("pronunciations", key): respelling.strip() or None}


def spoken(words: str, language: str) -> bytes:
    """Say some words as they would come over a telephone, and return a WAV file."""
    text = spoken_forms(words[:LONGEST], language)[0]
    audio = Voice(_VOICE, language).say(text, _QUIET_LINE, random_for(text))
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes((audio * np.iinfo(np.int16).max).astype("<i2").tobytes())
    return file.getvalue()
