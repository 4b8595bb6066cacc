"""Passing named tuples to kernels by reference.

Numba hands a named tuple to a function field by field, seven words for each array. For a model of a
dozen arrays that is most of the time spent compiling, and much of the time spent running. So such a tuple
is put on the stack for the length of a call, and the kernels below pass one pointer and read the same fields.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


def is_worth_a_reference(kind: Any) -> bool:
    """Tell whether a Numba type is a named tuple that holds more than numbers."""
    return isinstance(kind, types.BaseNamedTuple) and not all(isinstance(each, types.Number) for each in kind)


def by_reference(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a kernel so that it gets a reference in place of each large named tuple."""

    def with_references(*arguments: Any) -> Any:
        return _without_references(function(*_with_references(arguments)))

    with_references.__qualname__ = f"{function.__qualname__}_by_reference"
    return with_references


@intrinsic
def _with_references(typing: Any, arguments: Any) -> Any:
    passed = types.Tuple([Reference(kind) if is_worth_a_reference(kind) else kind for kind in arguments])

    def put_on_stack(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(arguments, cgutils.unpack_tuple(builder, values[0]), strict=True)
        placed = [
            cgutils.alloca_once_value(builder, value) if is_worth_a_reference(kind) else value
            for kind, value in pairs
        ]
        return context.make_tuple(builder, passed, placed)

    return passed(arguments), put_on_stack


@intrinsic
def _without_references(typing: Any, returned: Any) -> Any:
    """Refuse to compile a kernel that would let a reference outlive the call."""
    if _holds_a_reference(returned):
        raise TypingError("a kernel cannot return a named tuple that it was given")
    return returned(returned), lambda context, builder, signature, values: values[0]


def _holds_a_reference(kind: Any) -> bool:
    inner = (
        kind if isinstance(kind, types.BaseTuple) else [kind.type] if isinstance(kind, types.Optional) else []
    )
    return isinstance(kind, Reference) or any(map(_holds_a_reference, inner))


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(name=f"&{target.instance_class.__name__}")

    @property
    def key(self) -> Any:
        return self.target

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.name, ()

    def field(self, name: str) -> Any:
        """Give a field's type. A nested named tuple is by reference too."""
        kind = self.target[self.target.fields.index(name)]
        return Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@register_model(Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())

    def from_argument(self, builder: Any, value: Any) -> Any:
        value.add_attribute("noalias")  # nothing writes to a tuple, so its fields need not be read again
        return value


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        return reference.field(name) if name in reference.target.fields else None


@lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, reference: Reference, pointer: Any, name: str) -> Any:
    position = reference.target.fields.index(name)
    field = cgutils.gep_inbounds(builder, pointer, 0, position)
    if isinstance(reference.target[position], types.BaseNamedTuple):
        return field
    return builder.load(field)
