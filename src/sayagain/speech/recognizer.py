"""A recognizer is one function, from audio and a grammar to what it heard."""

import math
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from numbers import Real
from pathlib import Path

from sayagain.errors import InputError
from sayagain.inputs.text import quoted, tidy
from sayagain.speech.grammar import Grammar
from sayagain.speech.sphinx import Sphinx
from sayagain.speech.telephone import Audio

Hypothesis = tuple[str, float | None]
Recognizer = Callable[[Audio, Grammar], str | Hypothesis | Sequence[str | Hypothesis] | None]
"""Takes 16 kHz audio. Returns a transcript, a (transcript, score), a list of either, best first, or None."""

BUILT_IN = "pocketsphinx"


def load_recognizer(recognizer: Recognizer | str, language: str) -> Recognizer:
    """Return the recognizer named `pocketsphinx` or `module:function`, which may be in the working folder."""
    if not isinstance(recognizer, str):
        return recognizer
    if recognizer.lower() == BUILT_IN:
        return Sphinx(language)
    module, _, name = recognizer.partition(":")
    module = module.removesuffix(".py")
    if not all(word.isidentifier() for word in (*module.split("."), name)):
        raise InputError(f"a recognizer is {BUILT_IN} or module:function, not {quoted(recognizer)}")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        function = getattr(import_module(module), name, None)
    except ImportError as error:
        raise InputError(f"the recognizer {quoted(recognizer)} could not be imported: {error}") from None
    if not callable(function):
        raise InputError(f"the module {quoted(module)} has no function {quoted(name)}")
    return function


def name_of(recognizer: Recognizer | str) -> str:
    if isinstance(recognizer, str):
        return recognizer
    return f"{recognizer.__module__}:{getattr(recognizer, '__qualname__', type(recognizer).__qualname__)}"


def transcribe(recognizer: Recognizer, audio: Audio, grammar: Grammar) -> list[Hypothesis]:
    """Return the recognizer's N-best list, which is empty if nothing was heard."""
    result = recognizer(audio, grammar)
    if result is None:
        return []
    is_list = isinstance(result, list | tuple) and _hypothesis(result) is None
    hypotheses = [_hypothesis(each) for each in (result if is_list else [result])]
    if None in hypotheses:
        raise InputError(
            f"the recognizer returned {quoted(result)}; expected text, (text, score), a list of those or None"
        )
    return [each for each in hypotheses if each and each[0]]


def _hypothesis(result: object) -> Hypothesis | None:
    match result:
        case str(text) | (str(text), None):
            return tidy(text), None
        case (str(text), Real() as score):
            return tidy(text), float(score) if math.isfinite(score) else None
    return None
