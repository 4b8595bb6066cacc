"""The kinds of value that the task file's keys take."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sayagain.inputs import limits
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import tidy


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,  # a live process uses few of the sections on their own
        coerce_numbers_to_str=True,
    )

    @classmethod
    def with_defaults(cls) -> Self:
        """Return the section with nothing set. Unlike `cls()`, it builds no validator, which is slow."""
        return cls.model_construct()

    @classmethod
    def spelled_out(cls, data: Any) -> Any:
        """Write this section's shorthands out in full."""
        return data

    @model_validator(mode="before")
    @classmethod
    def _prepare(cls, data: Any) -> Any:
        data = cls.spelled_out(data)
        if isinstance(data, dict) and None in data.values():
            # A known key with nothing after it keeps its default.
            return {key: item for key, item in data.items() if item is not None or key not in _keys(cls)}
        return data


@cache
def _keys(section: type[Section]) -> frozenset[str]:
    return frozenset(section.model_fields)


def _filled(text: str) -> str:
    if not (text := tidy(text)):
        raise Problem("this is empty")
    if "\0" in text:
        raise Problem("this holds a null character")
    return text


def _as_list(data: Any) -> Any:
    return [data] if isinstance(data, str | int | float) else data


def _with_yes_and_no(data: Any) -> Any:
    return ("yes" if data else "no") if isinstance(data, bool) else data


def _distinct(texts: tuple[str, ...]) -> tuple[str, ...]:
    if len(texts := tuple(dict.fromkeys(texts))) > limits.ALTERNATIVES:
        raise Problem(f"more items than the limit of {limits.ALTERNATIVES}")
    return texts


def check_shares(shares: Sequence[float], *key: str) -> None:
    # Room for shares that were rounded to six places.
    if abs(sum(shares) - 1) > 1e-5:
        raise Problem(f"these must add up to 1, not {sum(shares):g}", *key)


def _adding_to_one(shares: tuple[float, ...]) -> tuple[float, ...]:
    check_shares(shares)
    return shares


Probability = Annotated[float, Field(ge=0, le=1)]
ByCount = (
    Probability
    | Annotated[tuple[Probability, ...], Field(min_length=1, max_length=limits.BY_COUNT, fail_fast=True)]
)
"""One probability, or one for each earlier prompt about the slot: none, one, two... The last carries on."""
CLARITIES = (0.2, 0.45, 0.7, 0.87, 0.99)
"""The share that a near match gives its first value, at each level of clarity."""
Clarity = Annotated[
    tuple[Probability, ...],
    Field(min_length=len(CLARITIES) + 1, max_length=len(CLARITIES) + 1),
    AfterValidator(_adding_to_one),
]
"""How transcripts divide among near matches at each of those levels and, last, the value's own words."""
Amount = Annotated[float, Field(ge=0, le=limits.MAGNITUDE)]
Cost = Annotated[float, Field(ge=-limits.MAGNITUDE, le=0)]
Payoff = Annotated[float, Field(ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]

Name = Annotated[str, Field(max_length=limits.VALUE_LENGTH), AfterValidator(_filled)]
Texts = Annotated[
    tuple[Name, ...],
    Field(fail_fast=True),
    AfterValidator(_distinct),
    BeforeValidator(_as_list, json_schema_input_type=str | float | list[str | float]),
]
"""A list, or a single text."""
Columns = Annotated[
    tuple[Name, ...],
    Field(max_length=limits.COLUMNS, fail_fast=True),
    BeforeValidator(_as_list, json_schema_input_type=str | list[str]),
]
"""The names of some columns, or of one."""
Wanted = Annotated[
    Texts,
    Field(min_length=1),
    BeforeValidator(_with_yes_and_no, json_schema_input_type=str | float | bool | list[str | float]),
]
"""The values that a condition allows."""
Cell = Annotated[str, BeforeValidator(lambda cell: "" if cell is None else cell)]
_Prompt = Annotated[str, Field(min_length=1, max_length=limits.PROMPT_LENGTH)]
Wording = _Prompt | Annotated[tuple[_Prompt, ...], Field(min_length=1, max_length=limits.ALTERNATIVES)]
FileName = Annotated[str, Field(min_length=1, max_length=1000)]
