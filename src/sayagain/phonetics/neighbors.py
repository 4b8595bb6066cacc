"""How much each entry of a list resembles the others.

An entry has one or more forms (pronunciations or spellings). Between two entries:

    distance = the mean over their forms                                 (Pietquin and Dutoit, VI.A)
    likeness = Σ over forms heard, mean over forms said, of exp(−λ·d)    (eq. 21 and 24)

Likeness is given relative to the entry's likeness to itself.
"""

import hashlib
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from sayagain.kernels import entry, source_digest
from sayagain.phonetics.costs import NONE
from sayagain.phonetics.distance import Packed, first_column, next_column
from sayagain.phonetics.search import Tree, build_tree, nearest_words
from sayagain.progress import Progress, quiet

KEPT = 32
SAMPLED = 128
"""How many entries stand for those that are not among the nearest."""
CACHED_FROM = 500
"""Shorter lists take less time to compare than to store."""
CACHED_LISTS = 24
_CHUNK = 1000


class Entries(NamedTuple):
    forms: Packed
    starts: np.ndarray
    """Each entry's first form, and then the total."""
    sharpness: float
    """λ of eq. 24."""


class Neighbors(NamedTuple):
    nearest: np.ndarray
    """[entries, KEPT], the most alike first. `NONE` pads."""
    distance: np.ndarray
    likeness: np.ndarray
    """0 in the padding."""
    background: np.ndarray
    """[entries] The mean likeness of all the other entries."""


def find_neighbors(entries: Entries, progress: Progress = quiet) -> Neighbors:
    """Long lists are cached on disk, by their content and by this code."""
    if len(entries.starts) <= CACHED_FROM:
        return _compute(entries, progress)
    digest = hashlib.sha256(f"{source_digest(Path(__file__))} {entries.sharpness}".encode())
    for array in (entries.starts, entries.forms.starts, entries.forms.positions, *entries.forms.costs):
        digest.update(hashlib.sha256(array.tobytes()).digest())
    path = user_cache_path("sayagain") / "neighbors" / f"{digest.hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        return _load(path, len(entries.starts) - 1)
    neighbors = _compute(entries, progress)
    with suppress(OSError):
        _store(path, neighbors)
    return neighbors


def compare(entries: Entries, said: np.ndarray, heard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distance and the likeness, before it is made relative, for pairs of entries."""
    pairs = np.stack(np.broadcast_arrays(said, heard), axis=-1, dtype=np.int64)
    distance, likeness = np.empty((2, *pairs.shape[:-1]), np.float32)
    column = np.empty(np.diff(entries.forms.starts).max(), np.float32)
    _fill_pairs(entries, pairs.reshape(-1, 2), column, distance.reshape(-1), likeness.reshape(-1))
    return distance, likeness


@entry
def _fill_pairs(
    entries: Entries, pairs: np.ndarray, column: np.ndarray, distance: np.ndarray, likeness: np.ndarray
) -> None:
    positions, starts, costs = entries.forms
    for pair in range(len(pairs)):
        said_entry, heard_entry = pairs[pair, 0], pairs[pair, 1]
        said_forms = entries.starts[said_entry + 1] - entries.starts[said_entry]
        heard_forms = entries.starts[heard_entry + 1] - entries.starts[heard_entry]
        total_distance = total_likeness = 0.0
        for said_form in range(entries.starts[said_entry], entries.starts[said_entry + 1]):
            said = positions[starts[said_form] : starts[said_form + 1]]
            for heard_form in range(entries.starts[heard_entry], entries.starts[heard_entry + 1]):
                first_column(said, column)
                for heard in positions[starts[heard_form] + 1 : starts[heard_form + 1]]:
                    next_column(costs, said, heard.phoneme, column, column)
                total_distance += column[len(said) - 1]
                total_likeness += np.exp(-entries.sharpness * column[len(said) - 1])
        distance[pair] = total_distance / (said_forms * heard_forms)
        likeness[pair] = total_likeness / said_forms


def _compute(entries: Entries, progress: Progress) -> Neighbors:
    size = len(entries.starts) - 1
    tree, owners = build_tree(entries.forms), np.repeat(np.arange(size), np.diff(entries.starts))
    sample = np.random.default_rng(0).permutation(size)[:SAMPLED]
    chunks = []
    for start in range(0, size, _CHUNK):
        if start:
            progress("Comparing values", start / size)
        rows = np.arange(start, min(start + _CHUNK, size))
        index, distance, likeness = _nearest(entries, tree, owners, rows)
        far = (sample != rows[:, None]) & ~(sample[:, None] == index[:, None, :]).any(axis=2)
        sampled = compare(entries, rows[:, None], sample)[1]
        background = (sampled * far).sum(axis=1) / np.maximum(far.sum(axis=1), 1)
        own = compare(entries, rows, rows)[1]
        chunks.append((index, distance, likeness / own[:, None], background / own))
    return Neighbors(*map(np.concatenate, zip(*chunks, strict=True)))


def _nearest(entries: Entries, tree: Tree, owners: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """Rank the owners of the forms that are nearest to any of an entry's forms."""
    size, forms = len(entries.starts) - 1, range(entries.starts[rows[0]], entries.starts[rows[-1] + 1])
    found = nearest_words(entries.forms, tree, owners, forms, KEPT)
    pairs = owners[forms.start : forms.stop, None] * size + owners[found]
    said, heard = np.divmod(np.unique(pairs[found != NONE]), size)
    distance, likeness = compare(entries, said, heard)
    order = np.lexsort((distance, -likeness, said))
    rank = np.arange(len(said)) - np.searchsorted(said, said)
    cells = said[rank < KEPT] - rows[0], rank[rank < KEPT]
    tables = []
    for column, padding in ((heard.astype(np.int32), NONE), (distance, np.inf), (likeness, 0)):
        tables.append(np.full((len(rows), KEPT), padding, column.dtype))
        tables[-1][cells] = column[order[rank < KEPT]]
    return tuple(tables)


def _load(path: Path, size: int) -> Neighbors:
    """The archive's checksums catch damage."""
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        neighbors = Neighbors(*(archive[name] for name in Neighbors._fields))
    if [table.shape for table in neighbors] != [(size, KEPT)] * 3 + [(size,)]:
        raise ValueError("the cache is of another list")
    with suppress(OSError):
        path.touch()
    return neighbors


def _store(path: Path, neighbors: Neighbors) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / path.name
        np.savez(draft, **neighbors._asdict())
        draft.replace(path)
    for stale in sorted(path.parent.glob("*.npz"), key=lambda file: file.stat().st_mtime)[:-CACHED_LISTS]:
        stale.unlink()
