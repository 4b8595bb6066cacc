"""A telephone line: 8 kHz, 300 to 3,400 Hz, white noise, and 8 bits of μ-law."""

import numpy as np
from numpy.typing import NDArray
from scipy.signal import butter, resample_poly, sosfilt

from sayagain.errors import InputError

Audio = NDArray[np.float32]
"""One channel, with samples from −1 to 1."""

LINE_RATE = 8_000
RATE = 16_000
"""Samples a second of what recognizers are given."""
SNR = 25.0
"""Decibels by which synthetic speech stands above the line's noise, unless told otherwise."""

_BAND = butter(4, (300, 3400), "bandpass", fs=LINE_RATE, output="sos")
_PAUSE = LINE_RATE // 4
_PEAK = 0.5
_MU = 255
_STEPS = 127


def check_snr(snr: float) -> None:
    if not -20 <= snr <= 100:
        raise InputError(f"the signal-to-noise ratio must be from −20 to 100 dB, not {snr:g}")


def narrowband(audio: Audio, rate: int) -> Audio:
    """Resample audio to the line's rate, and keep only the line's band."""
    return sosfilt(_BAND, resample_poly(audio, LINE_RATE, rate)).astype(np.float32)


def transmit(speech: Audio, snr: float | None, rng: np.random.Generator) -> Audio:
    """Return narrowband speech as a recognizer gets it. Added noise also comes before and after it."""
    signal = speech * (_PEAK / (np.abs(speech).max() or 1.0))
    if snr is not None:
        loudness, signal = np.sqrt(np.mean(signal**2)), np.pad(signal, _PAUSE)
        signal = signal + rng.normal(0.0, loudness * 10 ** (-snr / 20), len(signal))
    steps = np.round(np.log1p(_MU * np.minimum(np.abs(signal), 1.0)) / np.log1p(_MU) * _STEPS)
    signal = np.sign(signal) * np.expm1(steps / _STEPS * np.log1p(_MU)) / _MU
    return resample_poly(signal, RATE, LINE_RATE).clip(-1.0, 1.0).astype(np.float32)
