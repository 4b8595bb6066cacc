"""Faults in data, each with the keys that lead to it, and pydantic's errors put in a user's words."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from sayagain.errors import InputError
from sayagain.inputs.text import quoted, suggestion

Keys = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "string_type": "text",
    "float_type": "a number",
    "float_parsing": "a number such as 0.15",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "tuple_type": "a list in [ ]",
    "dict_type": "keys with values",
    "model_type": "keys with values",
    "greater_than": "a number above {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than": "a number below {lt:g}",
    "less_than_equal": "at most {le:g}",
}


class Problem(ValueError):
    """A fault in some data, with the keys that lead to it, by which a reader finds the line to name."""

    def __init__(self, cause: str, *keys: str | int) -> None:
        self.cause, self.keys = cause, keys
        place = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key[:60]}" for key in keys)
        super().__init__(f"{' '.join(place[1:].split())}: {cause}" if keys else cause)


@contextmanager
def under(*keys: str | int) -> Iterator[None]:
    """Put these keys in front of those of any `Problem` or `InputError` that is raised inside."""
    try:
        yield
    except Problem as problem:
        raise Problem(problem.cause, *keys, *problem.keys) from None
    except InputError as error:
        error.keys = (*keys, *error.keys)
        raise


def validated(model: type[Model], data: Any) -> Model:
    """Validate data, or raise its most telling fault as a `Problem`."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
    # A misspelled key explains a missing one.
    error = next((error for error in errors if error["type"] == "extra_forbidden"), errors[0])
    keys, _ = _follow(model, error["loc"])
    # A union fails once for each alternative. The one of the right shape has the real cause.
    error = next(
        (
            other
            for other in errors
            if _follow(model, other["loc"])[0][: len(keys)] == keys and not other["type"].endswith("_type")
        ),
        error,
    )
    raise _problem(model, error)


def _follow(annotation: Any, location: Keys) -> tuple[Keys, Any]:
    """Return the keys that lead to an error, without a union's alternatives, and the last model passed."""
    keys: list[str | int] = []
    model = annotation
    for position, key in enumerate(location):
        annotation = _bare(annotation)
        if get_origin(annotation) in (Union, UnionType):
            keys += [key for key in location[position:] if isinstance(key, int)]
            break
        if key == "[key]":
            break
        keys.append(key)
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            model, field = annotation, annotation.model_fields.get(str(key))
            annotation = field and field.annotation
        elif arguments := get_args(annotation):
            annotation = arguments[1 if get_origin(annotation) is dict else 0]
    return tuple(keys), model


def _bare(annotation: Any) -> Any:
    """Strip an annotation of its constraints and of `| None`."""
    alternatives = [argument for argument in get_args(annotation) if argument is not type(None)]
    origin = get_origin(annotation)
    if origin is Annotated or (origin in (Union, UnionType) and len(alternatives) == 1):
        return _bare(alternatives[0])
    return annotation


def _problem(root: type[BaseModel], error: Any) -> Problem:
    keys, model = _follow(root, error["loc"])
    kind, context, given = error["type"], error.get("ctx", {}), error["input"]
    shown = {dict: "keys with values", list: "a list", type(None): "nothing"}.get(type(given))
    match kind:
        case "value_error" if isinstance(context["error"], Problem):
            return Problem(context["error"].cause, *keys, *context["error"].keys)
        case "value_error":
            cause = str(context["error"])
        case "extra_forbidden" if given is None and " " in str(keys[-1]):
            cause = "unknown key; inside { }, put text that has a comma in quotation marks"
        case "extra_forbidden":
            cause = f"unknown key; {suggestion(str(keys[-1]), model.model_fields, 'keys')}"
        case "missing":
            cause = "the list is too short" if isinstance(keys[-1], int) else "this key is required"
        case "literal_error":
            choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            hint = suggestion(str(shown or given), choices, "choices")
            cause = f"{shown or quoted(given)} is not known; {hint}"
        case "too_long":
            cause = f"more items than the limit of {context['max_length']:,}"
        case "string_too_long":
            cause = f"{quoted(given)} is longer than the limit of {context['max_length']:,} characters"
        case "too_short" | "string_too_short":
            cause = "this is empty"
        case _ if kind in _EXPECTED:
            cause = f"expected {_EXPECTED[kind].format(**context)}, not {shown or quoted(given)}"
        case _:
            cause = error["msg"]
    return Problem(cause, *keys)
