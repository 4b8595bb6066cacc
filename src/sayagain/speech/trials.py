"""The utterances that `measure` sends to the recognizer, in a fixed order."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from sayagain.errors import InputError
from sayagain.inputs.tables import matches
from sayagain.inputs.text import fold, quoted, suggestion
from sayagain.speech.lists import SpokenList
from sayagain.speech.recordings import Recording, read_audio
from sayagain.speech.telephone import Audio, transmit
from sayagain.speech.voices import Voice, random_for

_TAKES = 2
"""The second shows how often an error repeats."""
_FEWEST = 16
"""Utterances from each voice for a list, however short. Every call depends on yes and no."""


@dataclass(frozen=True)
class Trial:
    spoken_list: SpokenList
    said: str
    speaker: str
    audio: Callable[[], Audio]
    identity: object
    """Differs wherever the audio might."""


def synthetic_trials(
    lists: Sequence[SpokenList], voices: Sequence[Voice], sample: int, snr: float, seed: int
) -> Iterator[Trial]:
    for turn, voice in enumerate(voices):
        for spoken_list in lists:
            chosen = _sampled(spoken_list, sample, turn, seed)
            for said in chosen:
                for take in range(max(_TAKES, math.ceil(_FEWEST / len(spoken_list.values)))):
                    words = spoken_list.words[said]
                    key = seed, voice.name, spoken_list.slot, words, take
                    yield Trial(spoken_list, said, voice.name, partial(_say, voice, words, snr, key), key)


def _sampled(spoken_list: SpokenList, sample: int, turn: int, seed: int) -> list[str]:
    """Draw the values that one voice says, by weight, since the common ones matter most."""
    values = spoken_list.values
    if len(values) <= sample or not spoken_list.slot:
        return [value.value for value in values]
    luck = random_for(seed, spoken_list.slot, turn).exponential(size=len(values))
    likeliest = np.argsort(-np.array([value.weight for value in values]) / luck, kind="stable")[:sample]
    return [values[index].value for index in sorted(likeliest)]


def _say(voice: Voice, words: str, snr: float, key: object) -> Audio:
    return voice.say(words, snr, random_for(key))


def recorded_trials(
    lists: Sequence[SpokenList], recordings: Sequence[Recording], snr: float | None, seed: int
) -> tuple[list[Trial], list[Recording]]:
    """Return the trials, and the recordings of no value of the task.

    One recording may serve several slots.
    """
    homes: dict[str, dict[str, tuple[SpokenList, str]]] = {}
    # A value's own name comes before another's synonym.
    for names_of in (lambda value, words: [value.value], lambda value, words: [words, *value.synonyms]):
        for spoken_list in lists:
            for value in spoken_list.values:
                for name in names_of(value, spoken_list.words[value.value]):
                    homes.setdefault(fold(name), {}).setdefault(spoken_list.slot, (spoken_list, value.value))
    slots = list(dict.fromkeys(each.slot for each in lists if each.slot))
    trials, skipped = [], []
    for number, recording in enumerate(recordings):
        found = homes.get(fold(recording.said), {})
        if recording.slot:
            named = [slots[position] for position in matches(recording.slot, slots)]
            if not named:
                hint = suggestion(recording.slot, slots, "slots")
                raise InputError(f"the task has no slot {quoted(recording.slot)}; {hint}", recording.path)
            found = {slot: found[slot] for slot in named if slot in found} or {
                slot: home for slot, home in found.items() if not slot
            }
        if not found:
            skipped.append(recording)
        status, audio = recording.path.stat(), partial(_play, recording, snr, (seed, number))
        identity = str(recording.path.resolve()), status.st_size, status.st_mtime_ns, seed
        trials += [Trial(*home, recording.speaker, audio, identity) for home in found.values()]
    return trials, skipped


def _play(recording: Recording, snr: float | None, key: object) -> Audio:
    return transmit(read_audio(recording.path), snr, random_for(key))
