"""The eSpeak NG library. Its state is global: hold `LOCK` from choosing a voice until the last call."""

import atexit
import ctypes
import os
import threading
from functools import cache
from pathlib import Path

import espeakng_loader

from sayagain.errors import InputError

LOCK = threading.RLock()

# From speak_lib.h.
_SYNCHRONOUS_OUTPUT = 2
_DO_NOT_EXIT = 0x8000
_UTF8 = 1
_IPA = 2

_LONGEST_PATH = 159
"""eSpeak cuts the path of its data to fit N_PATH_HOME, which is 160 bytes with the closing null."""
_OPEN_FILES = Path("/proc/self/fd")


class _Voice(ctypes.Structure):
    """The first fields of `espeak_VOICE`."""

    _fields_ = (("name", ctypes.c_char_p), ("languages", ctypes.c_void_p), ("identifier", ctypes.c_char_p))


def library() -> ctypes.CDLL:
    """Return the library, set up to hand audio to a callback."""
    with LOCK:
        return _load()


@cache
def _load() -> ctypes.CDLL:
    espeak = ctypes.CDLL(espeakng_loader.get_library_path())
    espeak.espeak_TextToPhonemes.restype = ctypes.c_char_p
    espeak.espeak_ListVoices.restype = ctypes.POINTER(ctypes.POINTER(_Voice))
    espeak.espeak_GetCurrentVoice.restype = ctypes.POINTER(_Voice)
    data = espeakng_loader.get_data_path()
    if espeak.espeak_Initialize(_SYNCHRONOUS_OUTPUT, 0, _short_path(data), _DO_NOT_EXIT) <= 0:
        raise OSError(f"eSpeak NG could not read its data in {data}")
    return espeak


def _short_path(folder: str) -> bytes:
    """Give a path to a folder that eSpeak has room for, and that lasts as long as the process."""
    if len(os.fsencode(folder)) <= _LONGEST_PATH:
        return os.fsencode(folder)
    if _OPEN_FILES.is_dir():  # This needs no folder that can be written to.
        return os.fsencode(_OPEN_FILES / str(os.open(folder, os.O_RDONLY)))
    import shutil
    import tempfile

    try:
        link = Path(tempfile.mkdtemp(), "data")
        atexit.register(shutil.rmtree, link.parent, ignore_errors=True)
        link.symlink_to(folder, target_is_directory=True)
    except OSError as error:
        cause = f"the path of eSpeak NG's data is longer than {_LONGEST_PATH} bytes"
        raise OSError(f"{cause}; install sayagain in a folder with a shorter one than {folder}") from error
    return os.fsencode(link)


@cache
def _voices() -> dict[str, bytes]:
    """Return each voice's identifier, by its language code and by its file's name."""
    voices: dict[str, bytes] = {}
    with LOCK:
        for voice in library().espeak_ListVoices(None):
            if not voice:
                break
            identifier = voice.contents.identifier
            code = ctypes.string_at(voice.contents.languages + 1)  # the first byte is a priority
            voices.setdefault(code.decode().lower(), identifier)
            voices[identifier.decode().replace("\\", "/").rpartition("/")[2].lower()] = identifier
    return voices


def voice_of(language: str) -> bytes:
    """Return the identifier of the voice for a code such as `en-gb` or `fr_FR`."""
    code = language.strip().lower().replace("_", "-")
    if code not in _voices():
        akin = [voice for voice in _voices() if voice.partition("-")[0] == code[:2]]
        near = sorted(akin, key=len)[:4] or ["en-us", "en-gb", "fr"]
        raise InputError(f"eSpeak NG has no voice {language[:40]!r}; try {', '.join(near)}")
    return _voices()[code]


def to_ipa(text: str, language: str) -> str:
    """Return eSpeak's transcription, with its marks for stress and for a change of language."""
    voice = voice_of(language)
    buffer = ctypes.create_string_buffer(text.encode())
    cursor = ctypes.c_void_p(ctypes.addressof(buffer))
    clauses = []
    with LOCK:
        espeak = library()
        # Loading a voice takes far longer than a word, and synthesis may have chosen another since.
        if espeak.espeak_GetCurrentVoice().contents.identifier != voice:
            if espeak.espeak_SetVoiceByName(voice) != 0:
                raise InputError(f"eSpeak NG could not load the voice {language!r}")
        while cursor.value:
            clauses.append(espeak.espeak_TextToPhonemes(ctypes.byref(cursor), _UTF8, _IPA) or b"")
    return b" ".join(clauses).decode(errors="ignore")
