"""Random numbers for kernels: splitmix64, whose state is a counter.

`mix(seed, dialog_number)` gives each dialog its own stream, so results do not depend on how dialogs
are shared among threads. Sums and products go through ufuncs, which wrap without a warning when
a kernel runs uncompiled.
"""

import math

import numpy as np

from sayagain.kernels import Record, kernel

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


class Stream(Record):
    """Any record with this field can serve as a stream."""

    state: np.uint64


@kernel
def _scramble(bits: np.uint64) -> np.uint64:
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), _FIRST_MULTIPLIER)
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), _SECOND_MULTIPLIER)
    return bits ^ (bits >> np.uint64(31))


@kernel
def mix(key: int | np.uint64, number: int | np.uint64) -> np.uint64:
    """Make a new key from a key and a number, neither negative. Neighbors in either give unrelated keys."""
    base = _scramble(np.add(np.uint64(key), _STEP))
    return _scramble(np.add(base, np.multiply(np.uint64(number), _STEP)))


@kernel
def far_along(state: np.uint64, leaps: int) -> np.uint64:
    """Jump a million draws along a stream for each leap, which is cheaper than `mix`."""
    return np.add(state, np.multiply(np.uint64(leaps) << np.uint64(20), _STEP))


@kernel
def uniform(stream: Stream) -> float:
    """Draw a number that is at least 0 and below 1."""
    stream.state = np.add(stream.state, _STEP)
    return float(np.int64(_scramble(stream.state) >> np.uint64(11))) * 2.0**-53


@kernel
def below(stream: Stream, count: int) -> int:
    """Draw one of 0 to `count` − 1, each as likely."""
    return int(uniform(stream) * count)


@kernel
def normal(stream: Stream) -> float:
    """Draw from the standard normal distribution by Box and Muller's method, which always takes two draws."""
    radius = math.sqrt(-2.0 * math.log(1.0 - uniform(stream)))
    return radius * math.cos(2.0 * math.pi * uniform(stream))
