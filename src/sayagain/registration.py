"""Registering `sayagain/Dialog-v0` without importing Gymnasium, which has no entry points for plugins."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

ENVIRONMENT = "sayagain/Dialog-v0"
_HOME = "sayagain.integrations.environment"


def register_with_gymnasium() -> None:
    """Register the environment now if Gymnasium is imported, and otherwise as soon as it is."""
    if hasattr(sys.modules.get("gymnasium"), "register"):
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _Watcher())


def _register(gymnasium: ModuleType) -> None:
    if ENVIRONMENT not in gymnasium.registry:
        gymnasium.register(ENVIRONMENT, f"{_HOME}:DialogEnv", vector_entry_point=f"{_HOME}:DialogVectorEnv")


class _Watcher:
    """A finder that lets the others find Gymnasium, and has its loader register us afterwards."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is not None and spec.loader is not None:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    _register(module)

            loader.exec_module = execute_and_register
        return spec
