"""A search's records as tables, with an index for counting matches 64 records at a time."""

import numpy as np

from sayagain.jit import Array
from sayagain.models.tables import NONE
from sayagain.task.schema import Task

BUCKETS = 64
"""Values share this many buckets a slot, so that the index stays small however many values there are."""


def record_values(task: Task) -> Array:
    """[record, slot] In the database's order."""
    records = task.database.records if task.database else ()
    table = np.empty((len(records), len(task.slots)), np.int32)
    for column, (name, slot) in enumerate(task.slots.items()):
        index = {value.value: position for position, value in enumerate(slot.values)} if records else {}
        table[:, column] = [index.get(record.get(name, ""), NONE) for record in records]
    return table


def record_tables(task: Task) -> tuple[Array, Array]:
    """The records, shuffled so that the first matches found are a fair sample, and their index."""
    records = np.ascontiguousarray(np.random.default_rng(0).permutation(record_values(task)))
    bits = np.zeros((len(task.slots), BUCKETS, -(-len(records) // 64)), np.uint64)
    row, slot = np.nonzero(records != NONE)
    np.bitwise_or.at(
        bits, (slot, records[row, slot] % BUCKETS, row // 64), np.uint64(1) << (row % 64).astype(np.uint64)
    )
    return records, bits
