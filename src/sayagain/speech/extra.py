"""The packages of the `speech` extra."""

from importlib import import_module
from typing import Any

from sayagain.errors import InputError


def require(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        cause = f"{purpose} needs {error.name}; install it with: pip install 'sayagain[speech]'"
        raise InputError(cause) from None
