"""Two operations that Numba compiles badly, each in Python and as the instructions that it should become."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable


def copy_record(target: Any, source: Any) -> None:
    """Numba would move a record as one huge value, which takes LLVM a minute to compile."""
    for name in source.dtype.names:
        target[name] = source[name]


@type_callable(copy_record)
def _type_of_copy(context: Any) -> Any:
    return lambda target, source: types.none if target == source else None


@lower_builtin(copy_record, types.Record, types.Record)
def _copy_bytes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cgutils.raw_memcpy(builder, *arguments, context.get_constant(types.intp, 1), signature.args[0].size)
    return context.get_dummy_value()


def weighted_sums(outputs: np.ndarray, biases: np.ndarray, inputs: np.ndarray, weights: np.ndarray) -> None:
    """For float32 fields of records. Compiled, the sums stay in vector registers."""
    outputs[:] = biases + inputs @ weights


@type_callable(weighted_sums)
def _type_of_sums(context: Any) -> Any:
    return lambda outputs, biases, inputs, weights: (
        types.none if isinstance(weights, types.NestedArray) else None
    )


@lower_builtin(weighted_sums, types.Array, types.Array, types.Array, types.NestedArray)
def _sum_in_registers(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows, width = signature.args[-1].shape
    row_type, lane = ir.VectorType(ir.FloatType(), width), ir.IntType(32)
    outputs, biases, inputs, weights = (
        context.make_array(kind)(context, builder, array).data
        for kind, array in zip(signature.args, arguments, strict=True)
    )
    outputs, biases, weights = (
        builder.bitcast(each, row_type.as_pointer()) for each in (outputs, biases, weights)
    )
    total = builder.load(biases, align=4)
    for row in range(rows):
        first = builder.insert_element(
            row_type(None), builder.load(cgutils.gep(builder, inputs, row)), lane(0)
        )
        spread = builder.shuffle_vector(first, first, ir.VectorType(lane, width)(None))
        product = builder.fmul(
            spread, builder.load(cgutils.gep(builder, weights, row), align=4), flags=["contract"]
        )
        total = builder.fadd(total, product, flags=["contract"])
    builder.store(total, outputs, align=4)
    return context.get_dummy_value()
