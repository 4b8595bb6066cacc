"""The runs of digits in a transcript that may be a phone number, or a piece of one."""

from collections.abc import Iterator

from sayagain.language.characters import Alphabet, Chunk, readings, runs
from sayagain.language.utterance import Utterance


def joined_runs(said: Utterance, taken: frozenset[int]) -> Iterator[list[Chunk]]:
    """Yield the runs of digits. The words of "area code 617, and the number is 555 0142" do not end one."""
    joined: list[Chunk] = []
    for run in runs(said, Alphabet(digits=True, letters=False), taken):
        follows_area_code = joined and said.follows(
            "area_code", joined[0].start - said.has("is", joined[0].start - 1)
        )
        if joined and not (follows_area_code and all(said.carries[joined[-1].end : run[0].start])):
            yield joined
            joined = []
        joined += run
    if joined:
        yield joined


def without_words(run: list[Chunk]) -> list[Chunk]:
    """Take ordinary words such as "for" off the ends of a run. "Oh" stays."""
    kept = [place for place, chunk in enumerate(run) if chunk.plain or chunk.ways[0][0] == "0"]
    return run[kept[0] : kept[-1] + 1]


def digits_of(said: Utterance, chunks: list[Chunk]) -> tuple[int, list[str]]:
    """Give where a run starts and its readings, with any plus before it."""
    start = chunks[0].start
    has_plus = said.words[max(start - 1, 0) : start] == said.lexicon.words("+")
    return start - has_plus, ["+" * has_plus + "".join(way) for way in readings(chunks)]
