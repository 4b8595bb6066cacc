"""The one place that holds Numba's options.

`@kernel` marks a function that compiled code calls; from Python it runs uncompiled. `@entry` marks
one that Python calls; it is compiled, cached on disk and releases the GIL. Neither may allocate,
since reference counting is off: the caller passes the arrays to fill. `NUMBA_DISABLE_JIT=1` runs
the same code in the interpreter.
"""

import hashlib
import math
import re
from collections.abc import Callable
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Self,
    TypeVar,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

import numba
import numpy as np
from numba.core import caching, config
from numba.extending import register_jitable
from platformdirs import user_cache_path

from sayagain.compiler.linking import EntryCompiler, KernelCompiler, SubroutineCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Counting references to each array in a named tuple costs more than the kernels' own work.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_KERNEL = _OPTIONS | {"pipeline_class": KernelCompiler}
_ENTRY = _OPTIONS | {"pipeline_class": EntryCompiler, "nogil": True}
_IMPORT = re.compile(r"^from sayagain\.([\w.]+) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile into each caller."""
    return register_jitable(**_KERNEL)(function)


def subroutine(function: Function) -> Function:
    """A kernel that is large or seldom run, so that copying it into callers would only slow compiling."""
    return register_jitable(pipeline_class=SubroutineCompiler, **_OPTIONS)(function)


def in_callers_frame(function: Function) -> Function:
    """A kernel that is pasted into its caller before typing, so that it may return a reference."""
    return register_jitable(inline="always", **_KERNEL)(function)


def entry(function: Function) -> Function:
    """Compile for calling from Python."""
    if config.DISABLE_JIT:
        return cast(Function, np.errstate(all="ignore")(function))  # random streams overflow on purpose
    locators = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.{SourceHashLocator.__name__}"
    try:
        return cast(Function, numba.njit(cache=True, **_ENTRY)(function))
    except RuntimeError:  # Numba found no writable cache folder, as in a read-only container
        return cast(Function, numba.njit(**_ENTRY)(function))
    finally:
        config.CACHE_LOCATOR_CLASSES = locators


class SourceHashLocator(caching._CacheLocator):
    """Keys the cache by all the source a kernel can reach. Numba alone misses an edit in another file."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file
        self._line = function.__code__.co_firstlineno
        self._digest = source_digest(Path(file))

    def get_cache_path(self) -> str:
        checks = "-checked" if config.BOUNDSCHECK else ""
        return str(user_cache_path("sayagain") / "kernels" / f"{self._digest}{checks}")

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return str(self._line)

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> Self | None:
        locator = cls(py_func, py_file)
        try:
            locator.ensure_cache_path()
        except OSError:
            return None
        return locator


@cache
def source_digest(file: Path) -> str:
    """A hash of a module and of the modules it draws kernels, records and constants from."""
    package, sources, waiting = Path(__file__).parent, {}, [file]
    while waiting:
        path = waiting.pop()
        if path in sources or not path.is_file():
            continue
        sources[path] = text = path.read_text(encoding="utf-8")
        if "sayagain.kernels" in text or "from numba" in text:
            waiting += [package / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(text)]
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()[:20]


Array = np.ndarray
if TYPE_CHECKING:  # kernels mix these freely with Python's numbers
    Int64 = int
    Float32 = float
else:
    Int64, Float32 = np.int64, np.float32
_CACHE_LINES = 128
_SCALARS = {int: np.int32, float: np.float64, bool: np.bool_}


def _field(name: str) -> property:
    return property(itemgetter(name), lambda row, value: row.__setitem__(name, value))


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
                fields.append((name, _SCALARS.get(element, element), tuple(shape)))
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
        """On cache lines of their own: two threads that write to one line run several times slower."""
        size = math.prod(shape) * cls.dtype.itemsize
        memory = np.zeros(size + 2 * _CACHE_LINES, np.uint8)
        start = -memory.ctypes.data % _CACHE_LINES
        return np.ndarray(shape, cls.dtype, memory, start)

    @classmethod
    def new(cls, **fields: Any) -> Self:
        """One record, which kernels change in place."""
        row = cls.zeros(1)
        for name, value in fields.items():
            row[name] = value
        return row[0]
