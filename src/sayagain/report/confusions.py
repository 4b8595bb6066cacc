"""What `confusions` found: tables for the terminal and the page, and every value as a spreadsheet."""

from collections.abc import Iterator

from sayagain.models.confusion_report import Confusions
from sayagain.phonetics.pronounce import pronunciations
from sayagain.phonetics.synonyms import nearest_names
from sayagain.report.confusion_map import CORNER, HOW_TO_READ, MOST_VALUES, all_names, called
from sayagain.report.figures import series
from sayagain.report.page import Matrix, Note, Page, PageSection, Table, Tiles

SHEET_HEADER = ("value", "pronunciation", "weight", "error_rate", "likeliest_wrong_value", "probability")
_ROWS_ON_A_PAGE = 50


def tables(found: Confusions, top: int) -> dict[str, Table]:
    """Return the tables that have rows, by title."""
    sound = {entry.value: entry.pronunciation for entry in found.values}
    alike = [(series(group, 8), f"/{sound[group[0]]}/") for group in found.homophones[:top]]
    pairs = [
        (*_with_sounds(found, said.value, heard.value), f"{chance:.1%}")
        for said, heard, chance in found.worst_pairs(top)
    ]
    hardest = [
        (
            entry.value,
            f"{entry.error_rate:.1%}",
            str(entry.cluster_size),
            ", ".join(_rival(found, entry.value, other.value) for other in entry.confused_with[:3]),
        )
        for entry in found.values[:top]
    ]
    titled = {
        f"Values that sound the same (groups: {len(found.homophones):,})": Table(("Values", "Sound"), alike),
        "Worst pairs": Table(("Said", "Sound", "Heard as", "Sound", "Chance"), pairs),
        "Hardest values": Table(("Value", "Error", "Cluster size", "Likeliest wrong values"), hardest),
    }
    return {title: table for title, table in titled.items() if table.rows}


def _with_sounds(found: Confusions, said: str, heard: str) -> Iterator[str]:
    """Name two values, each with its sound, by the names that make them alike."""
    pair = found.listed[said], found.listed[heard]
    for value, name in zip(pair, nearest_names(*pair, found.language), strict=True):
        yield called(value, name)
        yield f"/{''.join(pronunciations(name, found.language)[0])}/"


def _rival(found: Confusions, said: str, heard: str) -> str:
    own, other = nearest_names(found.listed[said], found.listed[heard], found.language)
    return called(found.listed[heard], other) + f" if said as “{own.value}”" * (own.value != said)


def assumption(found: Confusions) -> str:
    assumed = f"{found.asr.error_rate * 100:g}%"
    return f"Predicted from spelling, assuming {assumed} errors on a typical list of 50 names."


def confusions_page(found: Confusions, name: str) -> Page:
    sections = [PageSection(title, [table]) for title, table in tables(found, _ROWS_ON_A_PAGE).items()]
    if matrix := _matrix(found):
        sections.insert(0, PageSection("Confusion map", [HOW_TO_READ, matrix]))
    tiles = [
        ("Values", f"{len(found.values):,}", f"spoken in {found.language}"),
        ("Error rate", f"{found.error_rate:.1%}", "on a first try"),
        ("Acoustic perplexity", f"{found.acoustic_perplexity:.2f}", "1 if nothing sounds alike"),
        ("Lexical perplexity", f"{found.lexical_perplexity:,.1f}", "how many values compete"),
    ]
    return Page(
        f"Confusions in {name}",
        f"About {found.error_rate:.0%} of values will be misheard on a first try. {assumption(found)}",
        sections,
        [
            Tiles(tiles),
            Note(f"Each table has at most {_ROWS_ON_A_PAGE} rows. confusions.csv has every value."),
        ],
    )


def sheet_rows(found: Confusions) -> Iterator[tuple[str | float | None, ...]]:
    for entry in found.values:
        rival = entry.confused_with[0] if entry.confused_with else (None, None)
        yield entry.value, entry.pronunciation, entry.weight, entry.error_rate, *rival


def _matrix(found: Confusions) -> Matrix | None:
    pairs = found.worst_pairs(MOST_VALUES // 2)
    shown = {entry.value: dict(entry.confused_with) for pair in pairs for entry in (pair.said, pair.heard)}
    chances = [[heard.get(other, 0.0) for other in shown] for heard in shown.values()]
    return Matrix(CORNER, [all_names(found.listed[each]) for each in shown], chances) if shown else None
