"""Operations that Numba compiles badly, each in Python and as the instructions that it should become."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable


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


def apply_layer(
    outputs: np.ndarray, inputs: np.ndarray, weights: np.ndarray, biases: np.ndarray, least: float
) -> None:
    """For float32 fields of records. Compiled, the sums stay in vector registers."""
    outputs[:] = np.maximum(biases + inputs @ weights, least)


@type_callable(apply_layer)
def _type_of_layer(context: Any) -> Any:
    return lambda outputs, inputs, weights, biases, least: types.none(
        outputs, inputs, weights, biases, types.float32
    )


@lower_builtin(apply_layer, types.Array, types.Array, types.NestedArray, types.Array, types.float32)
def _sum_in_registers(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows, width = signature.args[2].shape
    outputs, inputs, weights, biases = (
        _data(context, builder, signature, arguments, each) for each in range(4)
    )
    totals = [_load_lanes(builder, biases, width), ir.VectorType(ir.FloatType(), width)(None)]
    for row in range(rows):  # two running sums, so that each addition need not wait for the last
        factor = _in_every_lane(builder, builder.load(cgutils.gep(builder, inputs, row)), width)
        product = builder.fmul(
            factor,
            _load_lanes(builder, cgutils.gep(builder, weights, row * width), width),
            flags=["contract"],
        )
        totals[row % 2] = builder.fadd(totals[row % 2], product, flags=["contract"])
    total, least = builder.fadd(*totals), _in_every_lane(builder, arguments[4], width)
    total = builder.select(builder.fcmp_ordered(">", total, least), total, least)
    builder.store(total, builder.bitcast(outputs, total.type.as_pointer()), align=4)
    return context.get_dummy_value()


def where_equal(field: np.ndarray, wanted: float) -> int:
    """A bit for each entry of a record's short array that equals `wanted`, all compared at once."""
    return sum(1 << int(position) for position in np.flatnonzero(field == wanted))


def where_at_most(field: np.ndarray, limit: float) -> int:
    """As `where_equal`."""
    return sum(1 << int(position) for position in np.flatnonzero(field <= field.dtype.type(limit)))


def _compare_in_lanes(function: Any, comparison: str) -> None:
    @type_callable(function)
    def type_of(context: Any) -> Any:
        return lambda field, other: types.int64(field, field.dtype)

    @lower_builtin(function, types.NestedArray, types.Number)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (width,) = signature.args[0].shape
        compare = builder.fcmp_ordered if isinstance(signature.args[1], types.Float) else builder.icmp_signed
        lanes = _load_lanes(builder, _data(context, builder, signature, arguments, 0), width)
        found = compare(comparison, lanes, _in_every_lane(builder, arguments[1], width))
        return builder.zext(builder.bitcast(found, ir.IntType(width)), ir.IntType(64))


_compare_in_lanes(where_equal, "==")
_compare_in_lanes(where_at_most, "<=")


def _data(context: Any, builder: Any, signature: Any, arguments: Any, position: int) -> Any:
    return context.make_array(signature.args[position])(context, builder, arguments[position]).data


def _load_lanes(builder: Any, pointer: Any, width: int) -> Any:
    return builder.load(
        builder.bitcast(pointer, ir.VectorType(pointer.type.pointee, width).as_pointer()), align=4
    )


def _in_every_lane(builder: Any, scalar: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, width)(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), width)(None))


def members(bits: int) -> Iterator[int]:
    """The slots or acts in a set, lowest first. Compiled, it takes no step for the others."""
    return (member for member in range(int(bits).bit_length()) if int(bits) >> member & 1)


class _Members(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("members", types.int64)


@register_model(_Members)
class _PointerToRemaining(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Members) -> None:
        super().__init__(manager, kind, manager.lookup(types.int64).get_value_type().as_pointer())


@type_callable(members)
def _type_of_members(context: Any) -> Any:
    return lambda bits: _Members()


@lower_builtin(members, types.Integer)
def _begin(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return cgutils.alloca_once_value(
        builder, context.cast(builder, arguments[0], signature.args[0], types.int64)
    )


@lower_builtin("iternext", _Members)
@iternext_impl(RefType.UNTRACKED)
def _step(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    remaining = builder.load(arguments[0])
    result.set_valid(cgutils.is_not_null(builder, remaining))
    result.yield_(builder.cttz(remaining, cgutils.false_bit))
    builder.store(builder.and_(remaining, builder.sub(remaining, remaining.type(1))), arguments[0])
