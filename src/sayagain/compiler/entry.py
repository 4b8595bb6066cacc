"""Compiling a kernel, and all that it calls, for Python to call.

`NUMBA_DISABLE_JIT=1` leaves every kernel as plain Python, and `NUMBA_BOUNDSCHECK=1` checks every index.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import overload, register_jitable

from sayagain.compiler.cache import CheckedCache
from sayagain.compiler.linking import EntryCompiler, KernelCompiler, SubroutineCompiler
from sayagain.kernels import KERNELS, Function, dot
from sayagain.sets import lowest

# Counting references to each array in a named tuple costs more than the kernels' own work.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_KERNEL = _OPTIONS | {"pipeline_class": KernelCompiler}
_MARKS = {
    "inlined": _KERNEL,
    "called": _OPTIONS | {"pipeline_class": SubroutineCompiler},
    "pasted": _KERNEL | {"inline": "always"},
}
_declared: set[Callable[..., Any]] = set()


def entry(function: Function) -> Function:
    """Compile a function on its first call, or load it from the cache. It runs without the GIL."""
    if numba.config.DISABLE_JIT:
        return cast(Function, np.errstate(all="ignore")(function))  # random streams overflow on purpose
    compiled = numba.njit(function, pipeline_class=_DeclaringCompiler, nogil=True, **_OPTIONS)
    compiled._cache = CheckedCache(function)
    return cast(Function, compiled)


class _DeclaringCompiler(EntryCompiler):
    """Declares the kernels when compiling starts, since an entry may stand above those that it calls."""

    def __init__(self, *arguments: Any) -> None:
        for function in KERNELS.keys() - _declared:
            register_jitable(**_MARKS[KERNELS[function]])(function)
            _declared.add(function)
        super().__init__(*arguments)


@overload(lowest, jit_options=_KERNEL)
def _lowest_by_instruction(bits):  # type: ignore[no-untyped-def]
    """Compile `lowest` to one instruction, since Numba's integers have no `bit_length`."""
    return lambda bits: trailing_zeros(bits)


@overload(dot, jit_options=_KERNEL | {"fastmath": {"reassoc", "contract"}})
def _dot_as_a_loop(weights, inputs):  # type: ignore[no-untyped-def]
    """Compile `dot` to a loop. Numba's `@` calls BLAS, which is slow to start for rows this short."""

    def loop(weights, inputs):  # type: ignore[no-untyped-def]
        total = np.float32(0.0)
        for position in range(len(weights)):
            total += weights[position] * inputs[position]
        return total

    return loop
