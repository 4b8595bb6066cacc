"""A script that speaks standard input with eSpeak NG, and writes 16-bit samples to standard output.

The synthesizer carries its phase and flutter from one utterance to the next, and nothing resets them.
Only in a new process do the same words always give the same sound. It imports little, to start quickly.
"""

import ctypes
import sys

# From speak_lib.h.
_SYNCHRONOUS_OUTPUT = 2
_RATE = 1
_UTF8 = 1


def main(library: str, data: str, voice: str, words_a_minute: str) -> None:
    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    def write(samples: int | None, count: int, events: int) -> int:
        if samples:
            sys.stdout.buffer.write(ctypes.string_at(samples, 2 * count))
        return 0

    espeak, text = ctypes.CDLL(library), sys.stdin.buffer.read()
    espeak.espeak_Initialize(_SYNCHRONOUS_OUTPUT, 0, data.encode(), 0)
    espeak.espeak_SetSynthCallback(write)
    espeak.espeak_ng_SetRandSeed(ctypes.c_long(1))
    sys.exit(
        espeak.espeak_SetVoiceByName(voice.encode())
        or espeak.espeak_SetParameter(_RATE, int(words_a_minute), 0)
        or espeak.espeak_Synth(text, ctypes.c_size_t(len(text) + 1), 0, 0, 0, _UTF8, None, None)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
