"""Kernels: the functions that a live call runs as plain Python, and that the simulator compiles.

The marks here change nothing about a function. They only list it for `sayagain.compiler`. A kernel works
on numbers, arrays, records and named tuples of those, and never allocates: its caller passes what to fill.
"""

import math
from collections.abc import Callable
from operator import itemgetter
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Literal,
    Self,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray
if TYPE_CHECKING:  # kernels mix these freely with Python's numbers
    Int64 = int
    Float32 = float
else:
    Int64, Float32 = np.int64, np.float32
_ALIGNMENT = 128
"""In bytes. It is a whole number of cache lines on common processors."""
_SCALARS = {int: np.int64, float: np.float64, bool: np.bool_}
_ELEMENTS = _SCALARS | {int: np.int32}
"""Arrays hold 32-bit integers, to stay small. Single fields keep 64 bits, since Numba checks the sign of
every index in a loop whose bound is narrower."""

KERNELS: dict[Callable[..., Any], Literal["inlined", "called", "pasted"]] = {}
"""Every kernel, and how it is compiled."""


def kernel(function: Function) -> Function:
    """Mark a function that the simulator compiles into each of its callers."""
    KERNELS[function] = "inlined"
    return function


def subroutine(function: Function) -> Function:
    """Mark a kernel that is large or seldom run, so that it is compiled once and called."""
    KERNELS[function] = "called"
    return function


def pasted(function: Function) -> Function:
    """Mark a kernel that returns records in a tuple, which Numba can only paste into its caller."""
    KERNELS[function] = "pasted"
    return function


@kernel
def fill(field: Array, value: float) -> None:
    for position in range(len(field)):
        field[position] = value


def dot(weights: Array, inputs: Array) -> float:
    """Sum the products of two rows of float32, in any order."""
    return weights @ inputs


def _field(name: str) -> property:
    def write(row: Any, value: Any) -> None:
        row[name] = value

    return property(itemgetter(name), write)


class Record:
    """Declares a NumPy record as a class, so that kernels name their fields and mypy checks them.

    Fields are `int`, `float`, `bool`, a NumPy scalar type, or `Annotated[Array, type, length]`.
    """

    dtype: ClassVar[np.dtype]
    Row: ClassVar[type]

    def __init_subclass__(cls) -> None:
        fields: list[Any] = []
        for name, hint in get_type_hints(cls, include_extras=True).items():
            if get_origin(hint) is Annotated:
                _, element, *shape = get_args(hint)
                fields.append((name, _ELEMENTS.get(element, element), tuple(shape)))
            elif get_origin(hint) is not ClassVar:
                fields.append((name, _SCALARS.get(hint, hint)))
        if shadowed := [name for name, *_ in fields if hasattr(np.void, name)]:
            raise TypeError(f"uncompiled, NumPy's own attributes would hide the fields {shadowed}")
        # From Python, NumPy's own `record` takes several times as long to reach a field.
        home = {"__module__": cls.__module__, "__qualname__": f"{cls.__qualname__}.Row"}  # for pickle
        cls.Row = type("Row", (np.void,), home | {name: _field(name) for name, *_ in fields})
        cls.dtype = np.dtype((cls.Row, np.dtype(fields, align=True)))

    @classmethod
    def zeros(cls, *shape: int) -> Array:
        """Make an array of zeroed records."""
        # On cache lines of their own, since two threads that write to one line run several times slower.
        size = math.prod(shape) * cls.dtype.itemsize
        memory = np.zeros(size + 2 * _ALIGNMENT, np.uint8)
        start = -memory.ctypes.data % _ALIGNMENT
        return np.ndarray(shape, cls.dtype, memory, start)

    @classmethod
    def new(cls, **fields: Any) -> Self:
        """Make one record, which kernels change in place."""
        row = cls.zeros(1)
        for name, value in fields.items():
            row[name] = value
        return row[0]
