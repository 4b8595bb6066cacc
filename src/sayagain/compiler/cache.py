"""Compiled code on disk. A cache that is missing, read-only or damaged only means compiling again.

Numba's own cache misses an edit to a kernel in another file, and runs whatever bytes it finds.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numba
from numba.core import caching, compiler, serialize
from platformdirs import user_cache_path

_IMPORT = re.compile(r"^(?:from|import) sayagain\.([\w.]+)", re.MULTILINE)
_PACKAGE = Path(__file__).parents[1]
_CHECKSUM_BYTES = 32


class CheckedCache(caching.NullCache):
    """Keeps a file for each signature of one entry: a checksum, and then the code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name, self._source = function.__name__, source_digest(Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError, RuntimeError):  # the second is for a user who has no home folder
            content = self._path(signature, context.codegen()).read_bytes()
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(code).digest():
                return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        code = serialize.dumps(compiled._reduce())
        with suppress(OSError, RuntimeError):
            path = self._path(signature, compiled.codegen)
            path.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=path.parent) as folder:
                draft = Path(folder, path.name)
                draft.write_bytes(hashlib.sha256(code).digest() + code)
                draft.replace(path)

    def _path(self, signature: Any, codegen: Any) -> Path:
        machine = sys.version, numba.__version__, codegen.magic_tuple(), numba.config.BOUNDSCHECK
        key = hashlib.sha256(f"{self._source} {machine} {signature}".encode()).hexdigest()[:24]
        return user_cache_path("sayagain") / "kernels" / f"{self._name}-{key}"


@cache
def source_digest(file: Path) -> str:
    """Hash a module together with those that it draws kernels, records and constants from."""
    sources, waiting = {}, [file]
    while waiting:
        path = waiting.pop()
        if path in sources or not path.is_file():
            continue
        sources[path] = text = path.read_text(encoding="utf-8")
        if "sayagain.kernels" in text or "sayagain.compiler" in text:
            waiting += [_PACKAGE / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(text)]
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()
