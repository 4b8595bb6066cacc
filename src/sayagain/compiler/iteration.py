"""Compiles a loop over `members` as a scan for set bits, which takes no step for the others."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import lower_builtin, models, register_model, type_callable

from sayagain.sets import members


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
