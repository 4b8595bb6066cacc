"""Named tuples by reference, for kernels.

Numba hands a named tuple to a function field by field, seven words for each array. For a model of a
dozen arrays that is most of the time spent compiling, and much of the time spent running. An entry
calls `refer` on such a tuple once, and the kernels below it then pass one pointer and read the same
fields. Uncompiled, `refer` does nothing.
"""

from typing import Any, TypeVar

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)

from sayagain.compiler.addressing import tag

Fields = TypeVar("Fields", bound=tuple[Any, ...])


def refer(fields: Fields) -> Fields:
    """The reference lasts until the calling function returns, so it must not be returned."""
    return fields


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
        """A nested tuple is by reference too."""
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
    return tag(builder.load(field), "tuple")


@type_callable(refer)
def _type_of_refer(context: Any) -> Any:
    return lambda fields: Reference(fields)


@lower_builtin(refer, types.BaseNamedTuple)
def _put_on_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return cgutils.alloca_once_value(builder, arguments[0])
