"""The packages of the `speech` extra."""

from importlib import import_module
from typing import Any

from sayagain.errors import InputError
from sayagain.extras import missing_extra


def require(module: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise InputError(missing_extra(purpose, "speech")) from None
