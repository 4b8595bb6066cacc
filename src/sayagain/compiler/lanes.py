"""Operations on a whole array field of a record, each in Python and as vector instructions.

A loop over the entries in use would end at a point that the processor cannot predict.
"""

from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from sayagain.compiler.addressing import tag

_LANE = ir.IntType(32)
_SUMS_IN_REGISTERS = 64


def fill(field: np.ndarray, value: float) -> None:
    field[:] = value


@type_callable(fill)
def _type_of_fill(context: Any) -> Any:
    return lambda field, value: types.none(field, field.dtype)


@lower_builtin(fill, types.NestedArray, types.Number)
def _store_in_every_lane(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    lanes = _in_every_lane(builder, arguments[1], signature.args[0].nitems)
    _store_lanes(builder, lanes, _data(context, builder, signature, arguments, 0))
    return context.get_dummy_value()


def survey(field: np.ndarray) -> tuple[float, int, int]:
    """The sum of float64 entries that are not negative, and where the largest and the next largest are.

    Their number is a power of two. Each carries its position in its lowest bits, so ties go to the first.
    """
    last = len(field) - 1
    second, best = np.argsort(field.view(np.int64) & ~last | last - np.arange(len(field)))[-2:]
    return float(field.sum()), int(best), int(second)


@type_callable(survey)
def _type_of_survey(context: Any) -> Any:
    return lambda field: types.Tuple((types.float64, types.int64, types.int64))


@lower_builtin(survey, types.NestedArray)
def _survey_by_halves(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    def halves(lanes: Any) -> list[Any]:
        half = lanes.type.count // 2
        picks = (ir.VectorType(_LANE, half)(list(range(first, first + half))) for first in (0, half))
        return [builder.shuffle_vector(lanes, lanes, each) for each in picks]

    def pick(comparison: str, one: Any, other: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, one, other), one, other)

    def position(key: Any) -> Any:
        return builder.and_(builder.not_(builder.bitcast(key, cgutils.intp_t)), cgutils.intp_t(width - 1))

    width = signature.args[0].nitems
    total = _load_lanes(builder, _data(context, builder, signature, arguments, 0), width)
    bits = ir.VectorType(cgutils.intp_t, width)
    keys = builder.and_(builder.bitcast(total, bits), bits([-width] * width))
    best, second = builder.bitcast(builder.or_(keys, bits(list(range(width))[::-1])), total.type), None
    while total.type.count > 1:
        losers = pick("<", *halves(best))
        second = losers if second is None else pick(">", losers, pick(">", *halves(second)))
        best, total = pick(">", *halves(best)), builder.fadd(*halves(total))
    found = builder.extract_element(total, _LANE(0)), position(best), position(second)
    return context.make_tuple(builder, signature.return_type, found)


def apply_layer(
    outputs: np.ndarray, inputs: np.ndarray, weights: np.ndarray, biases: np.ndarray, least: float
) -> None:
    """As many units as `outputs` has, all float32. Compiled, the sums stay in vector registers."""
    outputs[:] = np.maximum(biases + inputs @ weights, least)[: len(outputs)]


@type_callable(apply_layer)
def _type_of_layer(context: Any) -> Any:
    return lambda outputs, inputs, weights, biases, least: types.none(
        outputs, inputs, weights, biases, types.float32
    )


@lower_builtin(apply_layer, types.NestedArray, types.Array, types.NestedArray, types.Array, types.float32)
def _sum_in_registers(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (width,), (rows, columns) = signature.args[0].shape, signature.args[2].shape
    outputs, inputs, weights, biases = (
        _data(context, builder, signature, arguments, each) for each in range(4)
    )
    # Several running sums, so that each addition need not wait for the last.
    totals = [_load_lanes(builder, biases, width)]
    totals += [totals[0].type(None)] * (_SUMS_IN_REGISTERS // width - 1)
    for row in range(rows):
        factor = _in_every_lane(builder, builder.load(cgutils.gep(builder, inputs, row)), width)
        product = builder.fmul(
            factor,
            _load_lanes(builder, cgutils.gep(builder, weights, row * columns), width),
            flags=["contract"],
        )
        totals.append(builder.fadd(totals.pop(0), product, flags=["contract"]))
    total, least = reduce(builder.fadd, totals), _in_every_lane(builder, arguments[4], width)
    _store_lanes(builder, builder.select(builder.fcmp_ordered(">", total, least), total, least), outputs)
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
    lanes = builder.bitcast(pointer, ir.VectorType(pointer.type.pointee, width).as_pointer())
    return tag(builder.load(lanes, align=1), str(pointer.type.pointee))


def _store_lanes(builder: Any, lanes: Any, pointer: Any) -> None:
    store = builder.store(lanes, builder.bitcast(pointer, lanes.type.as_pointer()), align=1)
    tag(store, str(lanes.type.element))


def _in_every_lane(builder: Any, scalar: Any, width: int) -> Any:
    first = builder.insert_element(ir.VectorType(scalar.type, width)(None), scalar, _LANE(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_LANE, width)(None))
