"""Gathering a caller's speech and keys into replies, and knowing when each began and when it is over."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sayagain.integrations.playback import now
from sayagain.integrations.scores import NBest
from sayagain.integrations.timing import Timing
from sayagain.runtime.values import as_score

_SHORTEST_WORD = 0.15
"""Seconds. A transcript is matched to a shorter sound only if there is no longer one."""
_LEAST_DELAY = 0.6
"""Seconds from the start of a short word until a quick recognizer has sent it."""


class Piece(NamedTuple):
    """A final transcript, and when the caller began to say it."""

    began: float
    n_best: NBest


@dataclass
class _Stretch:
    """Unbroken speech, as a voice detector reports it."""

    began: float
    ended: float = math.inf
    has_words: bool = False


class Speech:
    """The caller's speech. Transcripts come late, so each is matched to the sound that it came from."""

    def __init__(
        self, timing: Timing, counts: Callable[[float], bool], is_playing: Callable[[], bool]
    ) -> None:
        """`counts` tells whether something begun at a given time can answer the prompt."""
        self._timing, self._counts, self._is_playing = timing, counts, is_playing
        self.lag = 0.0
        """How long after the end of speech the recognizer may still send words."""
        self.pieces: list[Piece] = []
        self.last_heard = -math.inf
        self._passed_over: list[Piece] = []
        self._stretches: list[_Stretch] = []
        self._first_heard: float | None = None
        self._first_interim: float | None = None
        self._is_finalized = self._is_over = self._awaits_words = False

    @property
    def is_speaking(self) -> bool:
        return bool(self._stretches) and self._stretches[-1].ended == math.inf

    @property
    def wordless_since(self) -> float:
        """When the last speech began, if no words have been given to it."""
        return (
            self._stretches[-1].began if self._stretches and not self._stretches[-1].has_words else -math.inf
        )

    @property
    def last_words_due(self) -> float:
        """Until when the recognizer may send more words for what has been heard."""
        return self.last_heard + self._transcript_wait

    def start(self, seconds_ago: float = 0.0) -> None:
        if not self.is_speaking:
            self._stretches = [*self._without_words(), _Stretch(now() - seconds_ago)]
            self._is_finalized, self._is_over, self._awaits_words = False, False, True
            self._hear()

    def stop(self) -> None:
        if self.is_speaking:
            self._stretches[-1].ended = now()
            self._hear()

    def add_interim(self) -> None:
        """Note an interim transcript, which promises a final one."""
        if self._first_interim is None:
            self._first_interim = now()
        self._is_finalized, self._awaits_words = False, True
        self._hear()

    def add(self, n_best: NBest, is_finalized: bool = False) -> None:
        """Take a final transcript. `is_finalized` means that the recognizer will send no more."""
        if entries := [(text.strip(), as_score(score)) for text, score in n_best if text.strip()]:
            began = self.next_words_began()
            self.pieces.append(Piece(began, entries))
            self._passed_over = []
            for stretch in self._stretches:
                is_alike = self._counts(stretch.began) == self._counts(began)
                stretch.has_words |= is_alike or stretch.began < began
            self._awaits_words = bool(self._without_words())
            self._is_finalized, self._first_interim = is_finalized, None
            self._hear()

    def pass_over(self) -> None:
        """Set aside the reply so far, which the framework took for an "mm-hm" over the prompt."""
        self._passed_over = [piece for piece in self.pieces if self._counts(piece.began)]
        self.pieces = [piece for piece in self.pieces if not self._counts(piece.began)]

    def end_reply(self) -> None:
        """Note that the framework has ended the caller's turn. Words that were set aside count again."""
        if self._passed_over and not self.pieces:
            self.pieces, self._passed_over = self._passed_over, []
            self._hear()
        self._is_over = self._first_heard is not None

    def next_words_began(self) -> float:
        """Return when the caller began to say the words that arrive now, erring on the early side."""
        if waiting := self._without_words():
            return next((one for one in waiting if one.ended - one.began >= _SHORTEST_WORD), waiting[0]).began
        if self._stretches:
            last = self._stretches[-1]
            patience = (
                self._transcript_wait if last.has_words else max(self._transcript_wait, self._timing.silence)
            )
            if now() < last.ended + patience or self._is_playing():
                return last.began
        if self._first_interim is not None:
            return self._first_interim
        # Not every recognizer states a lag. Once a prompt is over, a reply may be typed and take no time.
        return now() - (max(self.lag, _LEAST_DELAY) if self._is_playing() else self.lag)

    def due(self, pause: float) -> float | None:
        """Return when the reply will be over if nothing more is heard, or None if none has begun."""
        if self._first_heard is None:
            return None
        if self.is_speaking:
            over = math.inf
        elif self._awaits_words:
            over = self.last_words_due
        elif self._is_over:
            over = self.last_heard
        else:
            may_send_more = self._stretches and not self._is_finalized
            last_words = self._stretches[-1].ended + self.lag if may_send_more else -math.inf
            over = max(self.last_heard + pause, last_words)
        return min(over, self._first_heard + self._timing.speech)

    def collect(self) -> list[Piece]:
        """Return the pieces so far, and begin another reply."""
        self.stop()
        pieces, self.pieces = self.pieces, []
        self._first_heard = self._first_interim = None
        self._is_over = self._awaits_words = False
        return pieces

    @property
    def _transcript_wait(self) -> float:
        return max(self.lag, self._timing.transcript)

    def _without_words(self) -> list[_Stretch]:
        return [
            one for one in self._stretches if not one.has_words and now() < one.ended + self._transcript_wait
        ]

    def _hear(self) -> None:
        self.last_heard = now()
        if self._first_heard is None:
            self._first_heard = self.last_heard


@dataclass
class Entry:
    """Keys that belong together."""

    began: float
    last_pressed: float
    keys: str = ""


class Keypad:
    """Groups key presses into entries, so that the end of a number is never taken for a reply of its own."""

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self.entries: list[Entry] = []

    def press(self, key: str) -> None:
        if not self.entries or self.entries[-1].keys.endswith("#"):
            if key == "#":  # callers end a spoken reply with it too, or an entry that is already over
                return
            self.entries.append(Entry(now(), now()))
        self.entries[-1].keys += key
        self.entries[-1].last_pressed = now()

    def due(self) -> float:
        """Return when the oldest entry will be over if no more keys come."""
        entry = self.entries[0]
        patience = 0.0 if entry.keys.endswith("#") else self._timing.keys
        return min(entry.last_pressed + patience, entry.began + self._timing.speech)
