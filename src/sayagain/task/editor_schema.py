"""A JSON Schema for editors, with the task file's shorthands. Run this module to print it."""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from sayagain.inputs import limits
from sayagain.inputs.fields import Section
from sayagain.slots.kinds import KINDS, kind_named
from sayagain.task.database import DatabaseFile
from sayagain.task.pronunciations import Corrections
from sayagain.task.schema import Task
from sayagain.task.values import ValuesFile

# An editor reads 007 as a number and true as a boolean. The loader takes both as text.
_TEXT = {"type": ["string", "number", "boolean"]}


class _Generator(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> dict[str, Any]:
        return super().str_schema(schema) | _TEXT

    def model_schema(self, schema: Any) -> dict[str, Any]:
        """Describe each key by its docstring. Pydantic can, but then parses the source in every process."""
        described = super().model_schema(schema)
        for section in schema["cls"].__mro__:
            for key, docstring in _docstrings(section) if issubclass(section, Section) else ():
                described["properties"].get(key, {}).setdefault("description", docstring)
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _docstrings(section: type[Section]) -> Iterator[tuple[str, str]]:
    [definition] = ast.parse(inspect.getsource(section)).body
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(target=ast.Name(key)), ast.Expr(ast.Constant(str(docstring))):
                yield key, inspect.cleandoc(docstring)


def editor_schema() -> dict[str, Any]:
    kinds = [kind_named(name) for name in KINDS]
    models: list[type[Section]] = [Task, Corrections, ValuesFile, DatabaseFile, *kinds]
    _, schema = models_json_schema([(model, "validation") for model in models], schema_generator=_Generator)
    sections = schema["$defs"]
    _add_kinds(sections["Slot"], [sections.pop(kind.__name__)["properties"] for kind in kinds])
    value, slot = sections["Value"]["properties"], sections["Slot"]["properties"]
    value["pronunciation"] = value["pronunciations"]
    _allow(slot["values"], "items", _TEXT)
    _allow(slot, "values", {"$ref": "#/$defs/ValuesFile"})
    task = sections.pop("Task")
    task["properties"] |= sections.pop("Corrections")["properties"]
    task["properties"]["slots"]["maxProperties"] = limits.SLOTS
    _allow(task["properties"]["slots"], "additionalProperties", {"type": "null"})
    _allow(task["properties"], "slots", {"type": "array", "items": _TEXT, "maxItems": limits.SLOTS})
    _allow(task["properties"], "word_lists", {"type": "string"})
    _allow(task["properties"], "database", {"$ref": "#/$defs/DatabaseFile"})
    return {"$schema": _Generator.schema_dialect, **task, "title": "sayagain task", "$defs": sections}


def _add_kinds(slot: dict[str, Any], kinds: list[dict[str, Any]]) -> None:
    """Give the slot's schema the keys of every kind. The loader checks which of them go with a `type`."""
    del slot["required"]
    slot["properties"]["type"] = {"default": "list", "enum": list(KINDS), "type": "string"}
    for key in dict.fromkeys(key for keys in kinds for key in keys if key not in slot["properties"]):
        meanings = [keys[key] for keys in kinds if key in keys]
        slot["properties"][key] = meanings[0] if len(meanings) == 1 else {"anyOf": meanings}


def _allow(parent: dict[str, Any], key: str, shorthand: dict[str, Any]) -> None:
    parent[key] = {"anyOf": [parent[key], shorthand]}


if __name__ == "__main__":
    print(json.dumps(editor_schema(), indent=2))
