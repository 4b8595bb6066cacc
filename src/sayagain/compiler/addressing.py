"""Cheap access to arrays and records, for kernels.

Numba wraps every index around in case it is negative, and lets LLVM assume that any write may change
any field, so each field is read again after each write. Here a computed index must not be negative,
which `NUMBA_BOUNDSCHECK=1` enforces, and each access is tagged with the field or the type of element
that it touches. So a kernel must not reach one field both through its record and through an array view.
"""

from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir, lowering
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering


def tag(access: Any, kind: str) -> Any:
    """Tell LLVM that this load or store overlaps only those of the same kind."""
    module, start = access.parent.module, llvm.IntType(64)(0)
    node = module.add_metadata([kind, module.add_metadata(["sayagain"]), start])
    access.set_metadata("tbaa", module.add_metadata([node, node, start]))
    return access


def _is_scalar(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


class _Lower(lowering.Lower):
    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not self._is_one_element(value, index):
            return super().lower_getitem(resty, expr, value, index, signature)
        element, pointer = self.typeof(value.name).dtype, self._element_pointer(value, index)
        return (
            self._read(pointer, element, str(pointer.type.pointee), resty) if _is_scalar(element) else pointer
        )

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        if not self._is_one_element(target, index) or not _is_scalar(self.typeof(value.name)):
            return super().lower_setitem(target, index, value, signature)
        element, pointer = self.typeof(target.name).dtype, self._element_pointer(target, index)
        return self._write(pointer, element, str(pointer.type.pointee), value)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "getattr" and (field := self._scalar_field(expr.value, expr.attr)):
            return self._read(*field, resty)
        return super().lower_expr(resty, expr)

    def lower_inst(self, inst: Any) -> Any:
        if isinstance(inst, ir.SetAttr) and (field := self._scalar_field(inst.target, inst.attr)):
            return self._write(*field, inst.value)
        return super().lower_inst(inst)

    def _is_one_element(self, array: Any, index: Any) -> bool:
        kind, position = self.typeof(array.name), self.typeof(index.name)
        indices = list(position) if isinstance(position, types.BaseTuple) else [position]
        return (
            isinstance(kind, types.Array)
            and kind.layout == "C"
            and kind.ndim == len(indices)
            and all(isinstance(each, types.Integer) for each in indices)
            and all(getattr(each, "literal_value", 0) >= 0 for each in indices)
        )

    def _element_pointer(self, array: Any, index: Any) -> Any:
        builder, kind, position = self.builder, self.typeof(array.name), self.typeof(index.name)
        fields = self.context.make_array(kind)(self.context, builder, self.loadvar(array.name))
        indices = [(self.loadvar(index.name), position)]
        if isinstance(position, types.BaseTuple):
            indices = list(zip(cgutils.unpack_tuple(builder, indices[0][0]), position, strict=True))
        offset = cgutils.intp_t(0)
        for each, length in zip(indices, cgutils.unpack_tuple(builder, fields.shape), strict=True):
            step = self.context.cast(builder, *each, types.intp)
            if self.context.enable_boundscheck:
                cgutils.do_boundscheck(self.context, builder, step, length)
            offset = builder.add(builder.mul(offset, length), step)
        return builder.gep(fields.data, [offset], inbounds=True)

    def _scalar_field(self, record: Any, name: str) -> tuple[Any, Any, str] | None:
        kind = self.typeof(record.name)
        if not isinstance(kind, types.Record) or not _is_scalar(field := kind.typeof(name)):
            return None
        stored = self.context.get_data_type(field)
        pointer = cgutils.get_record_member(
            self.builder, self.loadvar(record.name), kind.offset(name), stored
        )
        return pointer, field, f"{name} at {kind.offset(name)} of {kind.size}"

    def _read(self, pointer: Any, stored: Any, kind: str, wanted: Any) -> Any:
        data = tag(self.builder.load(pointer), kind)
        value = self.context.data_model_manager[stored].from_data(self.builder, data)
        return self.context.cast(self.builder, value, stored, wanted)

    def _write(self, pointer: Any, stored: Any, kind: str, variable: Any) -> None:
        value = self.context.cast(
            self.builder, self.loadvar(variable.name), self.typeof(variable.name), stored
        )
        data = self.context.data_model_manager[stored].as_data(self.builder, value)
        tag(self.builder.store(data, pointer), kind)


@register_pass(mutates_CFG=True, analysis_only=False)
class DirectLowering(NativeLowering):
    _name = "sayagain_lowering"
    lowering_class = _Lower
