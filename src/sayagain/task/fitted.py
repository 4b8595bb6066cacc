"""The task file's record of a fit: the logs that went in, and how sure each measured setting is."""

from typing import Annotated, Literal

from pydantic import Field

from sayagain.inputs.fields import Amount, Section

DRAWS = 24
"""The most `draws` that a measurement has."""
Source = Literal["people", "synthetic speech", "simulation", "unlabelled speech"]
Figure = Amount | tuple[Amount, ...]


class Blocks(Section):
    """Digests of a log's records a few at a time, by which it is still known once lines have been removed."""

    size: int = Field(ge=1)
    marks: str = Field(pattern=r"^([A-Za-z0-9+/]{8})+$", max_length=4096)


class FittedLog(Section):
    name: str
    sources: tuple[Source, ...]
    records: int = Field(ge=1)
    """Rows or calls."""
    digest: str
    """Of those records, so that they are never counted again."""
    blocks: Blocks | None = None
    utterances: int = Field(ge=0)
    callers: int = Field(ge=0)


class Measurement(Section):
    value: Figure | None = None
    """What the fit wrote. A setting that has been edited since no longer counts as measured."""
    count: Amount
    """How many independent observations it is worth."""
    sources: tuple[Source, ...]
    draws: Annotated[tuple[Figure, ...], Field(max_length=DRAWS)] = ()
    """What the fit might have been with other callers. The draws at one position belong together."""


class Fitted(Section):
    version: Literal["1"]
    logs: tuple[FittedLog, ...]
    settings: dict[str, Measurement]
    """By the setting's place in this file, such as `asr.repeat`."""
