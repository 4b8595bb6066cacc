"""The format of a transcript log: JSON Lines, a call a line, with what was said and the truth."""

import json
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from sayagain.errors import InputError
from sayagain.fitting.cells import as_day
from sayagain.inputs import limits
from sayagain.inputs.fields import Section
from sayagain.inputs.json_lines import stops_short
from sayagain.inputs.problems import Model, Problem, validated
from sayagain.inputs.text import fold, read_text, without_quoted
from sayagain.runtime.values import as_transcripts

MOST_TURNS = 1000

Transcripts = tuple[tuple[str, float | None], ...]


def _as_transcripts(given: Any) -> Transcripts:
    try:
        return tuple(as_transcripts(str(given) if isinstance(given, int) else given))
    except TypeError:
        raise Problem("expected a transcript, a list of them, or a list of [text, score]") from None


def _as_truth(given: Any) -> Any:
    """Keep the values that can be read as text. The rest may be for slots that the task lacks."""
    if not isinstance(given, dict):
        return given
    plain = {key: json.dumps(value) if isinstance(value, list) else value for key, value in given.items()}
    words = {key: "yes" if value else "no" for key, value in given.items() if isinstance(value, bool)}
    return {key: value for key, value in plain.items() if type(value) in (str, int, float)} | words


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _as_values(given: Any) -> Any:
    """Read a list of slots as slots whose values the log does not give."""
    given = _as_list(given)
    return dict.fromkeys(map(str, given)) if isinstance(given, list) else given


class _Logged(Section):
    model_config = ConfigDict(extra="ignore")

    @classmethod
    def spelled_out(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        # Elsewhere a null is a key left out, but here it is silence.
        return {
            fold(key): "" if item is None and fold(key) == "caller" else item for key, item in data.items()
        }


class LoggedTurn(_Logged):
    agent: str = ""
    act: str = ""
    asks: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    confirms: Annotated[dict[str, str | None], BeforeValidator(_as_values)] = Field(default={})
    caller: Annotated[Transcripts, BeforeValidator(_as_transcripts)] = ()


class LoggedCall(_Logged):
    turns: tuple[LoggedTurn, ...] = Field(max_length=MOST_TURNS)
    truth: Annotated[dict[str, str], BeforeValidator(_as_truth)]
    speaker: str = ""
    today: Annotated[date | None, BeforeValidator(as_day)] = None


def validated_quietly(model: type[Model], data: Any) -> Model:
    """Validate data, and raise a `Problem` that does not repeat it, since it may be a caller's."""
    try:
        return validated(model, data)
    except Problem as problem:
        raise Problem(without_quoted(problem.cause), *problem.keys) from None


def logged_calls(path: Path, cut_off: list[int], language: str) -> Iterator[tuple[int, LoggedCall]]:
    """Yield each call with its line. The numbers of unfinished lines are added to `cut_off`."""
    for number, line in enumerate(re.split("\r\n?|\n", read_text(path, limits.TABLE_BYTES, language)), 1):
        try:
            if line.lstrip().startswith("["):
                raise Problem("this is a JSON list; a transcript log has one whole call on each line")
            if line := line.strip():
                yield number, validated_quietly(LoggedCall, json.loads(line))
        except Problem as problem:
            raise InputError(str(problem), path, number) from None
        except (ValueError, RecursionError):
            if not stops_short(line):
                cause = "this line is not JSON; a transcript log has one whole call on each line"
                raise InputError(cause, path, number) from None
            cut_off.append(number)
