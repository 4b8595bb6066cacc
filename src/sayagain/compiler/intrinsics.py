"""Operations that Numba compiles badly, each in Python and as the instructions that it should become."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

_CACHE_LINE = 64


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


def prefetch(record: Any) -> None:
    """Start to bring a record into the processor's cache."""


@type_callable(prefetch)
def _type_of_prefetch(context: Any) -> Any:
    return lambda record: types.none


@lower_builtin(prefetch, types.Record)
def _fetch_lines(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    to_read_and_keep = [cgutils.int32_t(each) for each in (0, 3, 1)]
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for offset in range(0, signature.args[0].size, _CACHE_LINE):
        builder.call(fetch, [cgutils.gep_inbounds(builder, arguments[0], 0, offset), *to_read_and_keep])
    return context.get_dummy_value()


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
