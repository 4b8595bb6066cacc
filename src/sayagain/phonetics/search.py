"""Finding the nearest words to each word, without comparing all pairs.

Words that begin alike share a path in a tree, and so share columns of the edit distance. The search
goes down one level at a time and follows only a beam of the most promising paths, as a recognizer does.
Its cost for one word is therefore bounded whatever the list's size.
"""

from typing import NamedTuple

import numpy as np

from sayagain.phonetics.distance import Packed, edit_costs, first_columns, next_columns
from sayagain.sets import NONE

EXACT_UP_TO = 900
"""In a list of up to this many words the beam holds every path. It then narrows as the list grows."""
NARROWEST_BEAM = 200
_PATHS_AT_ONCE = 8000
"""Enough to repay NumPy's overhead, and few enough for the processor's cache."""
_COST_AHEAD = 0.06
"""What each phoneme said is expected to add to a path that has yet to reach it. It gave the best recall
on the census surnames and on British stations."""


class Tree(NamedTuple):
    """The words' beginnings. Nodes lie level by level, so that each one's children are adjacent."""

    alphabet: np.ndarray
    phoneme: np.ndarray
    """[node] An index into `alphabet`."""
    child_starts: np.ndarray
    """Each node's first child, and then the total."""
    word_starts: np.ndarray
    """Where, in `words`, those that end at each node start, and then the total."""
    words: np.ndarray


def build_tree(packed: Packed, most: int) -> Tree:
    """Arrange the packed words by their beginnings, keeping no more than `most` of any identical ones."""
    going = np.arange(len(packed.starts) - 1)
    lengths, node_of = packed.lengths(going), np.zeros_like(going)
    alphabet, phonemes = np.unique(packed.positions.phoneme, return_inverse=True)
    levels, total = [np.array([NONE * len(alphabet)])], 1
    for depth in range(1, lengths.max() + 1):
        going = going[lengths[going] >= depth]
        steps = node_of[going] * len(alphabet) + phonemes[packed.starts[going] + depth]
        level, place = np.unique(steps, return_inverse=True)
        node_of[going] = total + place
        levels.append(level)
        total += len(level)
    parents, phoneme = np.divmod(np.concatenate(levels), len(alphabet))
    words, nodes = np.argsort(node_of, kind="stable"), np.arange(total + 1)
    words = words[rank_in_group(node_of[words]) < most]
    return Tree(
        alphabet, phoneme, np.searchsorted(parents, nodes), np.searchsorted(node_of[words], nodes), words
    )


def nearest_words(
    packed: Packed, tree: Tree, owners: np.ndarray, words: np.ndarray, count: int
) -> np.ndarray:
    """Find, for each of `words`, the `count` nearest words that have another owner. `NONE` pads."""
    beam = max(EXACT_UP_TO**2 // len(owners), NARROWEST_BEAM)
    found = np.empty((len(words), count), np.int64)
    by_length = np.argsort(packed.lengths(words), kind="stable")
    at_once = max(_PATHS_AT_ONCE // min(beam, len(owners)), 1)
    for start in range(0, len(words), at_once):
        batch = by_length[start : start + at_once]
        found[batch] = _search(packed, tree, owners, words[batch], count, beam)
    return found


def _search(
    packed: Packed, tree: Tree, owners: np.ndarray, words: np.ndarray, count: int, beam: int
) -> np.ndarray:
    """Search for several words at once. A path is one of them (`said`), a node, and their column."""
    edits = edit_costs(packed, words, tree.alphabet)
    said, nodes, columns = np.arange(len(words)), np.zeros(len(words), np.int64), first_columns(edits)
    nearest = np.full((len(words), count), NONE)
    cost = np.full((len(words), count), np.inf, np.float32)
    ahead = _COST_AHEAD * np.arange(len(columns), 0, -1, dtype=np.float32)[:, None]
    while len(nodes):
        # Keep the words that end here, if they are among the nearest so far.
        near = np.flatnonzero(columns[-1] < cost[:, -1][said])
        path, place = members(tree.word_starts, nodes[near])
        path, heard = near[path], tree.words[place]
        is_other = owners[heard] != owners[words[said[path]]]
        path, heard = path[is_other], heard[is_other]
        costs = np.append(cost, columns[-1, path])
        kept = least_of_each(np.append(np.arange(len(words)).repeat(count), said[path]), costs, count)
        nearest, cost = np.append(nearest, heard)[kept].reshape(-1, count), costs[kept].reshape(-1, count)

        # No word further down a path is nearer than the least entry of its column.
        going = np.flatnonzero(
            (columns.min(axis=0) < cost[:, -1][said])
            & (tree.child_starts[nodes + 1] > tree.child_starts[nodes])
        )
        expected = (columns.take(going, axis=1) + ahead).min(axis=0)
        going = going[least_of_each(said[going], expected, beam)]
        parent, nodes = members(tree.child_starts, nodes[going])
        said = said[going[parent]]
        columns = next_columns(edits, said, tree.phoneme[nodes], columns.take(going[parent], axis=1))
    return nearest


def members(starts: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List the members of some groups, where group g runs from `starts[g]` up to `starts[g + 1]`.

    Returns the place in `groups` that each member comes from, and the members.
    """
    first = starts[groups]
    sizes = starts[groups + 1] - first
    source = np.arange(len(groups)).repeat(sizes)
    return source, np.arange(len(source)) + (first - np.cumsum(sizes) + sizes)[source]


def rank_in_group(groups: np.ndarray) -> np.ndarray:
    """Number the members of each group from 0, given every member's group in rising order."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)


def least_of_each(group: np.ndarray, cost: np.ndarray, count: int) -> np.ndarray:
    """Return the places of each group's `count` least costs, in order of group and then of cost."""
    # Floats that are not negative sort as their bits do, so one sort of integers does it all.
    bits = len(group).bit_length()
    keys = np.sort((group << 31 | cost.view(np.int32)) << bits | np.arange(len(group)))
    is_kept = np.ones(len(keys), bool)
    group = keys >> (bits + 31)
    is_kept[count:] = group[count:] != group[:-count]
    return keys[is_kept] & ((1 << bits) - 1)
