"""A folder of real recordings, each of one value."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs.tables import read_table
from sayagain.inputs.text import quoted
from sayagain.speech.extra import require
from sayagain.speech.telephone import Audio, narrowband

MOST_SECONDS = 60
MOST_SAMPLES_A_SECOND = 192_000
_AUDIO = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".aiff")
_INDEXES = ("index.csv", "index.tsv", "index.xlsx")


@dataclass(frozen=True)
class Recording:
    path: Path
    said: str
    speaker: str
    slot: str = ""


def find_recordings(folder: Path, language: str = "en") -> list[Recording]:
    """List the recordings in the folder's index, or else every file in the folder.

    Such files are named VALUE_SPEAKER_TAKE or SPEAKER/VALUE_TAKE.
    """
    if not folder.is_dir():
        raise InputError("there is no such folder", folder)
    indexes = [path for path in sorted(folder.iterdir()) if path.name.lower() in _INDEXES]
    if len(indexes) > 1:
        raise InputError(f"both {indexes[0].name} and {indexes[1].name} are here; keep one", folder)
    recordings = list(_indexed(indexes[0], language) if indexes else _named(folder))
    if not recordings:
        raise InputError(f"there are no recordings ({', '.join(_AUDIO)})", folder)
    return recordings


def _indexed(index: Path, language: str) -> Iterator[Recording]:
    table = read_table(index, ["file", "said"], ["speaker", "slot"], language=language)
    for line, (file, said, speaker, slot) in table.select("file", "said", "speaker", "slot"):
        path = index.parent / file.replace("\\", "/")
        if not path.is_file():
            raise table.error(f"there is no file {quoted(file)}", line)
        yield Recording(path, said, speaker, slot)


def _named(folder: Path) -> Iterator[Recording]:
    for path in sorted(folder.rglob("*")):
        inside = path.relative_to(folder)
        if path.suffix.lower() in _AUDIO and not any(name.startswith(".") for name in inside.parts):
            words, speaker = path.stem.split("_"), "/".join(inside.parts[:-1])
            if len(words) > 1 and words[-1].isdigit():
                words.pop()
            if len(words) > 1 and not speaker:
                speaker = words.pop()
            yield Recording(path, " ".join(words), speaker)


def read_audio(path: Path) -> Audio:
    """Read a recording as one channel of narrowband audio."""
    soundfile = require("soundfile", "reading recordings")
    try:
        with soundfile.SoundFile(path) as file:
            if file.samplerate > MOST_SAMPLES_A_SECOND or file.frames > MOST_SECONDS * file.samplerate:
                limit = f"{MOST_SECONDS} s or {MOST_SAMPLES_A_SECOND:,} Hz"
                raise InputError(f"the recording is over the limit of {limit}", path)
            samples, rate = file.read(dtype="float32", always_2d=True), file.samplerate
    except soundfile.LibsndfileError as error:
        raise InputError(f"this cannot be read as audio: {error.error_string}", path) from None
    if not len(samples):
        raise InputError("the recording is empty", path)
    return narrowband(samples.mean(axis=1), rate)
