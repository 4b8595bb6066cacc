"""Pairing each call with its row of the truth, once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from sayagain.fitting.exports.reading import FoundCall
from sayagain.fitting.importing.truth import Row, TruthTable
from sayagain.inputs.text import tidy

Note = Callable[[str, str], None]
"""Takes what was skipped or read in some special way, and where."""


def matched(calls: Iterable[FoundCall], truth: TruthTable, note: Note) -> Iterator[tuple[FoundCall, Row]]:
    """Yield each row that has just one call, with that call, and note every call and row that is left out."""
    by_row: dict[str, list[FoundCall]] = defaultdict(list)
    without_call = set(truth.rows)
    for found in _longest_copies(calls, lambda each: each.call.ids[0] or each.place + str(each.path), note):
        key = next((name for name in map(tidy, _names(found)) if name in truth.rows), None)
        without_call.discard(key or "")
        if not any(message.source != "agent" for message in found.call.messages):
            note("skipped: a call has no transcript of the caller", found.place)
        elif key is None:
            note("skipped: a call has no row", found.place)
        else:
            by_row[key].append(found)
    for key, row in truth.rows.items():
        different = _longest_copies(by_row.get(key, ()), lambda each: each.call.messages, note)
        if key in without_call:
            note("skipped: a row has no call", truth.place(row.line))
        elif len(different) == 1:
            yield different[0], row
        else:
            for found in different:
                note("skipped: different calls have the same row", found.place)
    for line in truth.repeated:
        note("skipped: a row is there twice", truth.place(line))
    for line in truth.unnamed:
        note("skipped: a row has no ID", truth.place(line))


def _longest_copies(
    calls: Iterable[FoundCall], identity: Callable[[FoundCall], Hashable], note: Note
) -> list[FoundCall]:
    """Keep the longest copy of each call, since a webhook also reports one that is under way."""
    kept: dict[Hashable, FoundCall] = {}
    for found in calls:
        if (key := identity(found)) in kept:
            note("skipped: a call is there twice", found.place)
        kept[key] = max(found, kept.get(key, found), key=lambda each: len(each.call.messages))
    return list(kept.values())


def _names(found: FoundCall) -> tuple[str, ...]:
    """List what the table may call a call: its IDs, or if it has none, the names of its file and folder."""
    path = found.path.absolute()
    own_file = (path.name, path.stem, path.parent.name) if found.is_alone and not found.call.ids[0] else ()
    return (*found.call.ids, *own_file)
