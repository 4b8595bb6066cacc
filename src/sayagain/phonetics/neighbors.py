"""How much each entry of a list resembles the others.

An entry has one or more forms (pronunciations or spellings). Between two entries:

    distance = the mean over their forms                                 (Pietquin and Dutoit, VI.A)
    likeness = Σ over forms heard, mean over forms said, of exp(−λ·d)    (eq. 21 and 24)

Likeness is given relative to the entry's likeness to itself.
"""

import hashlib
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from sayagain.phonetics.distance import Packed, distances
from sayagain.phonetics.search import Tree, build_tree, members, nearest_words, rank_in_group
from sayagain.progress import Progress, quiet
from sayagain.sets import NONE

KEPT = 32
SAMPLED = 128
"""How many entries stand for those that are not among the nearest."""
CACHED_FROM = 500
"""Shorter lists take less time to compare than to store."""
CACHED_LISTS = 24
_CHUNK = 1000
"""How many entries of one form each are compared at once."""
_CACHE_FAILURES = OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error


class Entries(NamedTuple):
    """A list to compare, with each entry's forms adjacent."""

    forms: Packed
    starts: np.ndarray
    """Each entry's first form, and then the total."""
    sharpness: float
    """λ of eq. 24."""


class Neighbors(NamedTuple):
    """The entries that each entry is most like."""

    nearest: np.ndarray
    """[entries, KEPT], the most alike first. `NONE` pads."""
    distance: np.ndarray
    likeness: np.ndarray
    """0 in the padding."""
    background: np.ndarray
    """[entries] The mean likeness of all the other entries."""


def find_neighbors(entries: Entries, progress: Progress = quiet) -> Neighbors:
    """Find each entry's nearest entries. A long list's are cached on disk, where that is possible."""
    if len(entries.starts) <= CACHED_FROM:
        return _compute(entries, progress)
    with suppress(*_CACHE_FAILURES):
        return _load(_cache_path(entries), len(entries.starts) - 1)
    neighbors = _compute(entries, progress)
    with suppress(*_CACHE_FAILURES):
        _store(_cache_path(entries), neighbors)
    return neighbors


def compare(entries: Entries, said: np.ndarray, heard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distance and the likeness, not yet made relative, of pairs of entries. The two broadcast."""
    said, heard = np.broadcast_arrays(said, heard)
    pair, said_form = members(entries.starts, said.ravel())
    source, heard_form = members(entries.starts, heard.ravel()[pair])
    between = distances(entries.forms, entries.forms, said_form[source], heard_form).astype(float)
    distance, likeness = (
        np.bincount(pair[source], each).reshape(said.shape)
        for each in (between, np.exp(-entries.sharpness * between))
    )
    forms = np.diff(entries.starts)
    distance, likeness = distance / (forms[said] * forms[heard]), likeness / forms[said]
    return distance.astype(np.float32), likeness.astype(np.float32)


def _compute(entries: Entries, progress: Progress) -> Neighbors:
    """Search for the nearest entries a chunk at a time, and estimate the rest from a sample."""
    size = len(entries.starts) - 1
    tree, owners = build_tree(entries.forms, KEPT + 1), np.repeat(np.arange(size), np.diff(entries.starts))
    sample = np.random.default_rng(0).permutation(size)[:SAMPLED]
    chunks, step = [], max(round(_CHUNK * (size / len(owners)) ** 2), 1)
    for start in range(0, size, step):
        if start:
            progress("Comparing values", start / size)
        rows = np.arange(start, min(start + step, size))
        index, distance, likeness = _nearest(entries, tree, owners, rows)
        far = (sample != rows[:, None]) & ~(sample[:, None] == index[:, None, :]).any(axis=2)
        sampled, (row, column) = np.zeros(far.shape, np.float32), far.nonzero()
        sampled[far] = compare(entries, rows[row], sample[column])[1]
        background = sampled.sum(axis=1) / np.maximum(far.sum(axis=1), 1)
        own = compare(entries, rows, rows)[1]
        chunks.append((index, distance, likeness / own[:, None], background / own))
    return Neighbors(*map(np.concatenate, zip(*chunks, strict=True)))


def _nearest(entries: Entries, tree: Tree, owners: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """Rank the owners of the forms that are nearest to any of an entry's forms."""
    size, forms = len(entries.starts) - 1, np.arange(entries.starts[rows[0]], entries.starts[rows[-1] + 1])
    found = nearest_words(entries.forms, tree, owners, forms, KEPT)
    pairs = owners[forms, None] * size + owners[found]
    pairs = np.sort(pairs[found != NONE])
    said, heard = np.divmod(pairs[rank_in_group(pairs) == 0], size)
    distance, likeness = compare(entries, said, heard)
    order = np.lexsort((distance, -likeness, said))
    rank = rank_in_group(said)
    cells = said[rank < KEPT] - rows[0], rank[rank < KEPT]
    tables = []
    for column, padding in ((heard.astype(np.int32), NONE), (distance, np.inf), (likeness, 0)):
        tables.append(np.full((len(rows), KEPT), padding, column.dtype))
        tables[-1][cells] = column[order[rank < KEPT]]
    return tuple(tables)


def _cache_path(entries: Entries) -> Path:
    """Name the cached neighbors by the entries' content and by this package's code."""
    code = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    arrays = entries.starts, entries.forms.starts, *entries.forms.positions, *entries.forms.costs
    digest = hashlib.sha256(str(entries.sharpness).encode())
    for content in (*code, *(array.tobytes() for array in arrays)):
        digest.update(hashlib.sha256(content).digest())
    return user_cache_path("sayagain") / "neighbors" / f"{digest.hexdigest()[:32]}.npz"


def _load(path: Path, size: int) -> Neighbors:
    """Read cached neighbors. The archive's checksums catch damage."""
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
