"""Synthetic speakers: eSpeak NG's variants, and Piper's voices. The same seed gives the same sound."""

import hashlib
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import espeakng_loader
import numpy as np

from sayagain.errors import InputError
from sayagain.inputs.text import quoted, suggestion
from sayagain.phonetics.espeak import voice_of
from sayagain.speech import espeak_process
from sayagain.speech.extra import require
from sayagain.speech.telephone import LINE_RATE, Audio, narrowband, transmit

# eSpeak's numbered men, women and Klatt voices, dealt alternately so that calls meet other voices.
MEASURING_VOICES = ("m1", "m3", "m5", "m7", "f1", "f3", "f5", "klatt2")
CALLING_VOICES = ("m2", "m4", "m6", "m8", "f2", "f4", "klatt", "klatt3")

_PACES = (0.9, 1.0, 1.1)
_ESPEAK_RATE = 22_050
_WORDS_A_MINUTE = 150
_PIPER_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_PIPER_REPOSITORY = "rhasspy/piper-voices"
# Both synthesizers read phonemes between double brackets, and eSpeak takes commands after a control code.
_UNSPOKEN = re.compile(r"[\x00-\x1f\[\]_]")

Synthesizer = Callable[[str, float], Audio]
"""Text at a pace, as narrowband audio."""


def random_for(*key: object) -> np.random.Generator:
    """Return a random stream that depends on the key alone, and not on what was drawn before."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr(key).encode()).digest()))


class Voice:
    def __init__(self, name: str, language: str) -> None:
        self.name = name
        is_piper = name.endswith(".onnx") or _PIPER_NAME.fullmatch(name)
        self._synthesize = lru_cache(512)((_piper if is_piper else _espeak)(name, language))

    def say(self, text: str, snr: float, rng: np.random.Generator) -> Audio:
        """Say the words over the telephone, at a pace and with noise drawn for this utterance."""
        pace = _PACES[rng.integers(len(_PACES))]
        return transmit(self._synthesize(_UNSPOKEN.sub(" ", text), pace), snr, rng)


def load_voices(names: Sequence[str], language: str) -> list[Voice]:
    """Load the named voices. One text may hold several names, with commas between them."""
    single = dict.fromkeys(name.strip() for several in names for name in several.split(",") if name.strip())
    if not single:
        raise InputError("name at least one voice")
    return [Voice(name, language) for name in single]


def _narrowband(samples: bytes, rate: int) -> Audio:
    """Convert a synthesizer's samples to narrowband. No samples give a moment of silence."""
    if not samples:
        return np.zeros(LINE_RATE // 10, np.float32)
    return narrowband((np.frombuffer(samples, np.int16) / 2**15).astype(np.float32), rate)


def _espeak(name: str, language: str) -> Synthesizer:
    accent, _, variant = name.rpartition("+")
    data = espeakng_loader.get_data_path()
    # eSpeak itself passes over a variant that it lacks.
    variants = {path.name.lower(): path.name for path in sorted(Path(data, "voices", "!v").iterdir())}
    if variant.lower() not in variants:
        hint = suggestion(variant, variants.values(), "variants of eSpeak")
        raise InputError(f"there is no voice {quoted(name)} (Piper's are like en_US-john-medium); {hint}")
    voice = f"{voice_of(accent or language).decode()}+{variants[variant.lower()]}"
    script = [sys.executable, "-I", "-S", espeak_process.__file__, espeakng_loader.get_library_path(), "."]

    def synthesize(text: str, pace: float) -> Audio:
        command = [*script, voice, str(round(_WORDS_A_MINUTE * pace))]
        # It runs in the folder of its data, whose whole path may be too long for eSpeak.
        spoken = subprocess.run(command, input=text.encode(), cwd=data, capture_output=True, check=False)
        if spoken.returncode:
            raise OSError(f"eSpeak NG could not say {quoted(text)} in the voice {quoted(name)}")
        return _narrowband(spoken.stdout, _ESPEAK_RATE)

    return synthesize


def _piper(name: str, language: str) -> Synthesizer:
    piper = require("piper", "a Piper voice")
    model = name if name.endswith(".onnx") else _downloaded(name)
    try:
        voice = piper.PiperVoice.load(model)
    except Exception as error:  # ONNX Runtime's errors share no other base.
        raise InputError(f"this is not a Piper voice with its .onnx.json beside it ({error})", name) from None
    if voice.config.espeak_voice[:2] != language[:2].lower():
        raise InputError(f"the voice {quoted(name)} speaks {voice.config.espeak_voice}, not {language}")

    def synthesize(text: str, pace: float) -> Audio:
        # The model's own noise cannot be seeded.
        settings = piper.SynthesisConfig(length_scale=1 / pace, noise_scale=0.0, noise_w_scale=0.0)
        samples = b"".join(chunk.audio_int16_bytes for chunk in voice.synthesize(f"{text}.", settings))
        return _narrowband(samples, voice.config.sample_rate)

    return synthesize


def _downloaded(name: str) -> str:
    hub = require("huggingface_hub", "loading a Piper voice by name")
    model = _PIPER_NAME.sub(r"\2/\1/\3/\4/\g<0>.onnx", name)
    try:
        hub.hf_hub_download(_PIPER_REPOSITORY, f"{model}.json")
        return hub.hf_hub_download(_PIPER_REPOSITORY, model)
    except (OSError, hub.errors.EntryNotFoundError):
        cause = f"the voice {quoted(name)} could not be fetched from {_PIPER_REPOSITORY} on Hugging Face"
        raise InputError(f"{cause}; check its name and the connection, or give an .onnx file") from None
