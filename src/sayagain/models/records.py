"""A search's records as tables, with an index that counts matches without reading every record.

Each value has the list of the records that hold it. A value held by at least one record in WORD also has
them as bits, so that common values are combined a word at a time. A slot has at most WORD such values.
"""

import numpy as np

from sayagain.kernels import Array
from sayagain.models.tables import WORD, Holders, RecordIndex
from sayagain.sets import NONE
from sayagain.task.schema import Task


def record_values(task: Task) -> Array:
    """Return each value's number as a table [record, slot], in the database's order."""
    records = task.database.records if task.database else ()
    table = np.empty((len(records), len(task.slots)), np.int32)
    for column, (name, slot) in enumerate(task.slots.items()):
        index = {value.value: position for position, value in enumerate(slot.values)} if records else {}
        table[:, column] = [index.get(record.get(name, ""), NONE) for record in records]
    return table


def record_tables(task: Task) -> tuple[Array, RecordIndex]:
    """Return the records and their index, shuffled so that the first matches found are a fair sample."""
    records = np.ascontiguousarray(np.random.default_rng(0).permutation(record_values(task)))
    sizes = [len(slot.values) if task.database else 0 for slot in task.slots.values()]
    first_value = np.cumsum([0, *sizes])
    record, slot = np.nonzero(records != NONE)
    value = first_value[slot] + records[record, slot]

    holders = Holders.zeros(first_value[-1])
    counts = holders["number"] = np.bincount(value, minlength=len(holders))
    holders["start"] = counts.cumsum() - counts
    common = counts * WORD >= len(records)
    holders["bit_row"] = np.where(common, common.cumsum() - 1, NONE)

    bits = np.zeros((common.sum(), -(-len(records) // WORD)), np.int64)
    rows, marked = holders["bit_row"][value[common[value]]], record[common[value]]
    np.bitwise_or.at(bits, (rows, marked // WORD), 1 << marked % WORD)
    lists = record[np.argsort(value, kind="stable")].astype(np.int32)
    return records, RecordIndex(first_value, holders, lists, bits)
