"""The nearest words to each word, without comparing all pairs.

Words that begin alike share a path in a tree, and so share columns of the edit distance. The search
goes down one level at a time and follows only the `BEAM` most promising paths, as a recognizer does.
Its cost for one word is therefore bounded whatever the list's size, and up to `BEAM` words it is exact.
"""

from typing import NamedTuple

import numpy as np

from sayagain.kernels import Record, entry, kernel
from sayagain.phonetics.costs import NONE
from sayagain.phonetics.distance import Packed, first_column, next_column

BEAM = 350


class Node(Record):
    phoneme: int
    first_child: int
    children: int
    first_word: int
    """Where, in `Tree.words`, the words that end here start."""
    words: int


class Tree(NamedTuple):
    nodes: np.ndarray
    words: np.ndarray


class Ranked(Record):
    """An entry in a heap that has its costliest on top."""

    cost: np.float32
    label: int
    """A word, or a row of the columns."""


class _Room(NamedTuple):
    """What a search writes in. Paths and columns have one row for this level and one for the next."""

    nearest: np.ndarray
    beams: np.ndarray
    nodes: np.ndarray
    columns: np.ndarray


def build_tree(packed: Packed) -> Tree:
    """Nodes lie level by level, so that each one's children are adjacent."""
    lengths, phonemes = np.diff(packed.starts) - 1, packed.positions["phoneme"]
    alphabet = len(packed.costs.deletion)
    node_of = np.zeros(len(lengths), np.int64)
    going = np.arange(len(lengths))
    levels, total = [np.array([NONE * alphabet])], 1
    for depth in range(1, lengths.max() + 1):
        going = going[lengths[going] >= depth]
        steps = node_of[going] * alphabet + phonemes[packed.starts[going] + depth]
        level, place = np.unique(steps, return_inverse=True)
        node_of[going] = total + place
        levels.append(level)
        total += len(level)
    nodes = Node.zeros(total)
    parents, nodes["phoneme"] = np.divmod(np.concatenate(levels), alphabet)
    nodes["first_child"] = np.searchsorted(parents, np.arange(total))
    nodes["children"] = np.bincount(parents[1:], minlength=total)
    nodes["words"] = np.bincount(node_of, minlength=total)
    nodes["first_word"] = np.cumsum(nodes["words"]) - nodes["words"]
    return Tree(nodes, np.argsort(node_of, kind="stable"))


def nearest_words(packed: Packed, tree: Tree, owners: np.ndarray, words: range, count: int) -> np.ndarray:
    """For each of `words`, the `count` nearest that have another owner, in no order. `NONE` pads."""
    longest = np.diff(packed.starts[words.start : words.stop + 1]).max()
    room = _Room(
        nearest=Ranked.zeros(count),
        beams=Ranked.zeros(2, BEAM),
        nodes=np.zeros((2, BEAM + 1), np.int32),
        columns=np.zeros((2, BEAM + 1, longest), np.float32),
    )
    found = np.full((len(words), count), NONE, np.int32)
    _fill_nearest(packed, tree, owners, words.start, room, found)
    return found


@entry
def _fill_nearest(
    packed: Packed, tree: Tree, owners: np.ndarray, first: int, room: _Room, found: np.ndarray
) -> None:
    for row in range(len(found)):
        _search(packed, tree, owners, first + row, room)
        for place in range(len(room.nearest)):
            found[row, place] = room.nearest[place].label


@kernel
def _search(packed: Packed, tree: Tree, owners: np.ndarray, word: int, room: _Room) -> None:
    said, nearest = packed.positions[packed.starts[word] : packed.starts[word + 1]], room.nearest
    for kept in nearest:
        kept.cost, kept.label = np.inf, NONE
    here, below = 0, 1
    _clear(room.beams[here])
    room.beams[here, 0].cost = 0
    room.nodes[here, 0] = 0
    first_column(said, room.columns[here, 0])
    _keep_words(tree, 0, room.columns[here, 0, len(said) - 1], owners, word, nearest)
    going = True
    while going:
        going, beam, spare = False, room.beams[below], BEAM
        _clear(beam)
        for path in room.beams[here][::-1]:  # a heap's cheaper half comes last
            if path.cost >= min(beam[0].cost, nearest[0].cost):
                continue
            node, column = tree.nodes[room.nodes[here, path.label]], room.columns[here, path.label]
            for child in range(node.first_child, node.first_child + node.children):
                extended = room.columns[below, spare]
                least = next_column(packed.costs, said, tree.nodes[child].phoneme, column, extended)
                if extended[len(said) - 1] < nearest[0].cost:
                    _keep_words(tree, child, extended[len(said) - 1], owners, word, nearest)
                if least < beam[0].cost and least < nearest[0].cost and tree.nodes[child].children:
                    room.nodes[below, spare] = child
                    spare = _replace_costliest(beam, least, spare)
                    going = True
        here, below = below, here


@kernel
def _keep_words(
    tree: Tree, node: int, cost: float, owners: np.ndarray, word: int, nearest: np.ndarray
) -> None:
    """Offer the words that end at a node as neighbors of `word`."""
    first = tree.nodes[node].first_word
    for other in tree.words[first : first + tree.nodes[node].words]:
        if cost >= nearest[0].cost:
            break
        if owners[other] != owners[word]:
            _replace_costliest(nearest, cost, other)


@kernel
def _clear(beam: np.ndarray) -> None:
    for place in range(len(beam)):
        beam[place].cost, beam[place].label = np.inf, place


@kernel
def _replace_costliest(heap: np.ndarray, cost: float, label: int) -> int:
    """Returns the label that was dropped."""
    dropped, place = heap[0].label, 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap):
            child += heap[child + 1].cost > heap[child].cost
        if heap[child].cost <= cost:
            break
        heap[place].cost, heap[place].label = heap[child].cost, heap[child].label
        place = child
    heap[place].cost, heap[place].label = cost, label
    return dropped
