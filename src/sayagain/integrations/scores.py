"""Reading a recognizer's alternatives and scores, and joining those of a reply that came in pieces."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sayagain.runtime.values import as_score

NBest = Sequence[tuple[str, float | None]]


def joined(pieces: Sequence[NBest]) -> NBest:
    """Make one N-best list from those of a reply's pieces. Each entry scores as its weakest scored piece."""
    n_best = []
    for rank in range(max(map(len, pieces), default=0)):
        entries = [piece[min(rank, len(piece) - 1)] for piece in pieces]
        # An alternative with no score of its own must not borrow another piece's, and so overtake the best.
        scores = [score for (_, score), piece in zip(entries, pieces, strict=True) if piece[0][1] is not None]
        known = [score for score in scores if score is not None]
        weakest = min(known) if known and len(known) == len(scores) else None
        n_best.append((" ".join(text for text, _ in entries), weakest))
    return n_best


def n_best_in(result: Any, text: str) -> NBest:
    """Return the transcripts and scores in a provider's raw result. One of unknown shape gives `text`."""
    for alternatives, key in (
        (_field(result, "channel", "alternatives"), "transcript"),  # Deepgram
        (_field(result, "alternatives"), "transcript"),  # Google
        (_field(result, "Alternatives"), "Transcript"),  # AWS
        (_field(_parsed(_field(result, "result", "json")), "NBest"), "Display"),  # Azure
    ):
        n_best = [(_field(each, key), _score(each)) for each in _listed(alternatives)]
        if n_best and all(isinstance(words, str) for words, _ in n_best):
            return n_best
    if isinstance(result, list):  # Soniox
        return [(text, _weakest(result))]
    # Gladia, or else AssemblyAI, Deepgram Flux and ElevenLabs.
    return [(text, _score(_field(result, "data", "utterance") or result))]


def _score(transcript: Any) -> float | None:
    """Return a transcript's own score, or else its weakest word's. Google sends 0.0 for none."""
    return _confidence(transcript) or _weakest(_field(transcript, "words") or _field(transcript, "Items"))


def _weakest(words: Any) -> float | None:
    return min(filter(None, map(_confidence, filter(_is_spoken, _listed(words)))), default=None)


def _is_spoken(word: Any) -> bool:
    """Tell a word from the spaces, punctuation and sounds that some providers score beside it."""
    text, kind = _field(word, "text"), _field(word, "type") or _field(word, "Type")
    has_letters = not isinstance(text, str) or any(map(str.isalnum, text))
    return has_letters and kind not in ("spacing", "audio_event", "punctuation")


def _confidence(item: Any) -> float | None:
    if (log_chance := as_score(_field(item, "logprob"))) is not None:
        return math.exp(min(log_chance, 0.0))
    return as_score(_field(item, "confidence") or _field(item, "Confidence"))


def _field(item: Any, *path: str) -> Any:
    for name in path:
        item = item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)
    return item


def _listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else []


def _parsed(text: Any) -> Any:
    try:
        return json.loads(text)
    except (TypeError, ValueError):
        return None
